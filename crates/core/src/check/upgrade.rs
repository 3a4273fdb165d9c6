//! The known defects that an upgrade would bring or end, and what would hold up the drains that it takes.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::admission::cleanup_writes;
use super::cluster::Cluster;
use super::controllers::Controllers;
use super::draft::{Draft, Drafts, some};
use super::writes::Admission;
use super::{Forecast, drain};
use crate::api::{Regression, catalogue_warning};
use crate::catalogue::{Catalogue, Certainty, Feature, KnownIssue, tracks_by_default};
use crate::cause::{Cause, Confidence};
use crate::finding::ObjectRef;
use crate::risk::{Prediction, RiskKind};
use crate::version::{NotAVersion, Version};
use crate::view::{Job, Kind, Node, Pod, Verb};

#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Defects {
    pub from: String,
    pub to: String,
    /// Each is a risk too.
    pub entered: Vec<KnownIssue>,
    pub left: Vec<KnownIssue>,
    pub kept: Vec<KnownIssue>,
    /// Those of the new version that need something which the cluster does not run.
    pub not_applicable: Vec<KnownIssue>,
}

type ById = BTreeMap<String, (KnownIssue, Option<Feature>)>;

/// Both versions are as an API server gives them. Kubelets are taken to follow, and runtimes to stay.
pub fn upgrade(cluster: &Cluster<'_>, catalogue: &Catalogue, from: &str, to: &str) -> Result<Forecast, NotAVersion> {
    let (old, new): (Version, Version) = (from.parse()?, to.parse()?);
    let jobs = Vec::from_iter(cluster.objects.iter().filter_map(|item| cluster.index.job(&item.metadata.uid)));
    // A gate that someone has turned on stays on, as does a distribution's default.
    let is_forced =
        !tracks_by_default(old, "") && (tracks_by_default(old, from) || jobs.iter().any(|job| job.tracks_pods()));
    let nodes = || cluster.context.nodes();
    let exposure = |control_plane: &str, kubelet: &dyn Fn(&Node) -> Option<String>, tracks: bool| -> ById {
        let mut sets = BTreeSet::from_iter(nodes().map(|node| (kubelet(node), node.runtime_version())));
        sets.extend(sets.is_empty().then(|| (Some(control_plane.to_owned()), None)));
        let of_set = |(kubelet, runtime): &(Option<String>, Option<String>)| {
            catalogue.exposing_with([Some(control_plane), kubelet.as_deref(), runtime.as_deref()], tracks)
        };
        sets.iter().flat_map(of_set).map(|found| (found.0.id.clone(), found)).collect()
    };
    let old_kubelet = |node: &Node| node.kubelet_version().or_else(|| Some(from.to_owned()));
    let before = exposure(from, &old_kubelet, is_forced || tracks_by_default(old, from));
    let after = exposure(to, &|_| Some(to.to_owned()), is_forced || tracks_by_default(new, to));

    let mut drafts = Drafts::default();
    let mut defects = Defects { from: from.to_owned(), to: to.to_owned(), ..Defects::default() };
    let applies = |feature: &Option<Feature>| feature.is_none_or(|feature| runs(cluster, &jobs, feature));
    for (id, (issue, feature)) in &after {
        if !applies(feature) {
            defects.not_applicable.push(issue.clone());
            let lacking = feature.filter(|_| !before.contains_key(id));
            drafts.notes.extend(lacking.map(|it| format!("{to} also has {id}, and no {it} was seen, which it needs.")));
        } else if before.contains_key(id) {
            defects.kept.push(issue.clone());
        } else {
            drafts.add(entered(issue, *feature, to));
            defects.entered.push(issue.clone());
        }
    }
    let left = before.into_iter().filter(|(id, (_, feature))| !after.contains_key(id) && applies(feature));
    defects.left.extend(left.map(|(_, (issue, _))| issue));
    if new.minor < old.minor {
        drafts.notes.push(format!("{to} is older than {from}, and Kubernetes supports no downgrade of a minor."));
    } else if new.minor > old.minor + 1 {
        drafts.not_judged.insert("The minors in between, which a control plane cannot skip; check each".to_owned());
    }
    drafts.not_judged.extend(catalogue_warning(catalogue, to));
    drafts.not_judged.insert("Removed APIs, and any defect that is not in the catalogue".to_owned());

    let (mut admission, mut controllers) = (Admission::new(cluster, &mut drafts), Controllers::of(cluster));
    drafts.needs(cluster, &["Pod"], "What runs on the Node");
    let mut by_node = cluster.pods_by_node();
    by_node.remove("");
    for (node, pods) in &by_node {
        drain::of_node(cluster, node, pods, &mut admission, &mut controllers, &mut drafts);
    }
    drain::deadlocks(cluster, None, &mut drafts);
    Ok(Forecast { known_issues: Some(defects), ..admission.finish(drafts, None) })
}

/// True also where that cannot be told.
fn runs(cluster: &Cluster<'_>, jobs: &[&Job], feature: Feature) -> bool {
    let any_job = |fits: fn(&Job) -> bool| jobs.iter().any(|job| fits(job));
    let any_pod = |fits: fn(&Pod) -> bool| cluster.pods().any(fits);
    let has_cron_job = || cluster.objects.iter().any(|item| item.is("CronJob"));
    let is_blind = match cluster.context.listed.began {
        Some(_) => ["Pod", "Job", "CronJob"].iter().any(|kind| !cluster.has_seen(kind)),
        None => jobs.is_empty() && cluster.pods().next().is_none(),
    };
    is_blind
        || match feature {
            Feature::Jobs => !jobs.is_empty() || has_cron_job() || any_pod(|pod| pod.job().is_some()),
            Feature::Cronjobs => has_cron_job() || any_job(Job::is_run_of_cron_job),
            Feature::LargeJobs => any_job(|job| job.spec.parallelism.max(job.status.succeeded) > Some(500)),
            Feature::IndexedJobs => any_pod(|pod| pod.metadata.annotations.completion_index.is_some()),
            Feature::SuspendedJobs => {
                any_job(|job| job.spec.suspend || job.status.conditions.iter().any(|it| it.kind == "Suspended"))
            }
            Feature::JobDeadlines => any_job(|job| job.spec.active_deadline_seconds.is_some()),
            Feature::JobPolicies => any_job(Job::waits_for_terminal_phase),
            Feature::InitContainers => any_pod(|pod| !pod.spec.init_containers.is_empty()),
            Feature::NativeSidecars => any_pod(|pod| pod.spec.init_containers.iter().any(|it| it.always_restarts())),
            Feature::Volumes => any_pod(|pod| pod.spec.volumes.iter().any(|volume| volume.is_external())),
            Feature::StaticPods => any_pod(|pod| pod.metadata.controller().is_some_and(|owner| owner.is(Kind::Node))),
            Feature::Windows => cluster.context.nodes().any(|it| it.status.node_info.operating_system == "windows"),
            Feature::PodUpdateAdmission => cleanup_writes(cluster, &|_| true).iter().any(|write| {
                let call = &write.call;
                (call.operation, &*call.api.kind, call.subresource) == (Verb::Update, "Pod", "")
                    && !write.receivers(cluster).is_empty()
            }),
        }
}

fn version(name: &str) -> ObjectRef {
    ObjectRef { kind: "Version".to_owned(), name: name.to_owned(), ..ObjectRef::default() }
}

fn entered(issue: &KnownIssue, feature: Option<Feature>, to: &str) -> Draft {
    let is_verified = issue.certainty == Some(Certainty::Verified);
    let confidence = if is_verified { Confidence::Likely } else { Confidence::Possible };
    let way_out = match &issue.upgrade_to {
        Some(fix) => format!("Go to {fix} or a later patch instead, which fixes it."),
        None => "No release is known to fix it. Read the upstream issue, and upgrade a small cluster first.".to_owned(),
    };
    let culprit = format!("issue/{}", issue.id);
    let mut draft = Draft::new(RiskKind::KnownIssue, version(to), Cause::Unexplained, confidence, culprit)
        .saw(format!("{} {to}", issue.component), "", &issue.note)
        .says("title", &issue.title)
        .says("way_out", way_out);
    if let Some(feature) = feature {
        draft = draft.saw("The cluster", "", format!("can meet it through any {feature}"));
    }
    if !issue.upstream.is_empty() {
        draft = draft.saw("Upstream", "", some(&issue.upstream));
    }
    (draft.risk.cause, draft.risk.advice.runbook) =
        (issue.causes.first().cloned(), issue.upstream.first().cloned().unwrap_or_default());
    draft
}

/// What a server has found in the clusters that went first.
pub fn regression(found: &Regression) -> Prediction {
    let (object, culprit) = (version(&found.version), format!("version/{}", found.version));
    let draft = Draft::new(RiskKind::Regression, object, found.cause.clone(), Confidence::Likely, culprit);
    draft.saw("The fleet", "", &found.explanation).says("detail", &found.summary).finish().0
}
