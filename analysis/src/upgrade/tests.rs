use unstick_core::api::UpgradeTarget;
use unstick_core::cause::Sign;

use super::*;
use crate::testing::{LEAK, STALL, as_is, blaming};

fn advice(history: &History, subject: Subject, today: &str) -> Vec<UpgradeAdvice> {
    advise(history, subject, &Catalogue::default(), today.parse().unwrap())
}

fn version(target: &Option<UpgradeTarget>) -> Option<&str> {
    target.as_ref().map(|target| target.version.as_str())
}

fn hit(advice: &UpgradeAdvice) -> Vec<&str> {
    advice.exposed_to.iter().filter(|exposed| exposed.findings > 0).map(|exposed| exposed.issue.id.as_str()).collect()
}

#[test]
fn it_names_the_lowest_patch_and_the_lowest_supported_minor_with_what_they_bring() {
    let mut history = History::default();
    let site = history.cluster("v1.28.5-gke.1200");
    history.find(site, LEAK, [1], |leak| leak.signs = vec![Sign::JobFinished]);
    history.find(site, Cause::AdmissionBlocked, [1], blaming("webhook/vault.hashicorp.com"));
    let advice = advice(&history, Subject::Cluster, "2026-12-25").remove(0);
    assert_eq!(
        (hit(&advice), advice.support.end_of_life),
        (vec!["finalizer-no-second-pass"], "2024-10-28".parse().ok())
    );
    assert_eq!(
        (version(&advice.lowest_patch), version(&advice.lowest_supported_minor)),
        (Some("1.28.14"), Some("1.35.8"))
    );
    let (patch, minor) = (advice.lowest_patch.unwrap(), advice.lowest_supported_minor.unwrap());
    assert!(
        patch.leaves.contains(&"finalizer-no-second-pass".to_owned())
            && patch.fixes.contains(&"succeeded-flips-to-failed".to_owned())
    );
    assert_eq!(Vec::from_iter(minor.brings.iter().map(|issue| &issue.id)), ["orphan-finalizer-no-retry"]);
    assert!(advice.summary.ends_with("No upgrade helps against webhook/vault.hashicorp.com."), "{}", advice.summary);
}

#[test]
fn what_was_hit_decides_the_minor_and_support_follows_the_date() {
    let mut history = History::default();
    let site = history.cluster("v1.34.3");
    assert_eq!(version(&advice(&history, Subject::Cluster, "2026-10-27")[0].lowest_supported_minor), None);
    assert_eq!(version(&advice(&history, Subject::Cluster, "2026-10-28")[0].lowest_supported_minor), Some("1.35.8"));
    history.find(site, LEAK, [1], |leak| leak.signs = vec![Sign::JobGone]);
    assert_eq!(version(&advice(&history, Subject::Cluster, "2026-10-27")[0].lowest_supported_minor), Some("1.35.9"));
    history.sites[site].version = Some("v1.99.0".to_owned());
    assert_eq!(advice(&history, Subject::Cluster, "2026-10-27")[0].support.supported, None);
}

#[test]
fn lagging_nodes_have_their_own_issues_and_those_that_are_gone_have_none() {
    let mut history = History::default();
    let site = history.unwatched_cluster("v1.28.15");
    history.watch(site, ["v1.28.15", "v1.25.0"], 0..30, 10);
    history.watch(site, ["v1.28.15", "v1.27.1"], 0..90, 10);
    history.find(site, STALL, [1], as_is);
    let of_cluster = advice(&history, Subject::Cluster, "2026-12-25").remove(0);
    assert!(hit(&of_cluster).contains(&"rejected-pod-not-deleted"));
    assert_eq!(version(&of_cluster.lowest_patch), Some("1.28.15"), "the Nodes need only catch up");
    let by_minor = advice(&history, Subject::Minor, "2026-12-25");
    let seen = Vec::from_iter(
        by_minor.iter().map(|advice| (&*advice.version, hit(advice).len(), version(&advice.lowest_patch))),
    );
    assert_eq!(seen, [("1.27", 3, Some("1.27.5")), ("1.28", 0, None)]);
}

#[test]
fn a_runtimes_fault_is_not_mended_by_kubernetes() {
    let mut history = History::default();
    let (site, runtime) = (history.cluster("v1.35.8"), Some("containerd://1.7.14".to_owned()));
    history.exposure[0].runtime_version = runtime.clone();
    history.find(site, Cause::ContainerKillFailing, [1], |kill| kill.runtime_version = runtime.clone());
    let advice = advice(&history, Subject::Cluster, "2026-12-25").remove(0);
    assert!(
        advice.no_upgrade_helps[0].reason.ends_with("upgrade containerd to 1.7.34")
            && advice.lowest_supported_minor.is_none()
    );
}
