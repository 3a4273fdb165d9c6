//! The collector and `scan` on a real API server, beside a client-go cache and kubectl.

use std::time::{Duration, Instant};

use anyhow::Result;
use chrono::Utc;
use serde_json::json;
use tokio::time::{sleep, sleep_until};

use super::measure::{Cost, cpu_seconds, judge, peak_mib, show};
use super::{Scale, pods};
use crate::control_plane::ControlPlane;
use crate::product::{Programs, Server};
use crate::stage::Scene;
use crate::wait::until_true;

/// Longer than a watch lasts, so that each is seen to resume.
const IDLE_SECONDS: usize = 330;
/// The median is shown, since one run can be off by a fifth.
const SCANS: usize = 9;

pub async fn run(scale: Scale) -> Result<()> {
    let count = scale.of(16_000);
    let plane =
        pods::plane_without_controllers((0..pods::NAMESPACES).map(|number| pods::namespace(number * pods::ONE_JOB_IN)))
            .await?;
    let sizes = pods::for_each(count, async |number| pods::add_running(&plane.api, number).await).await?;
    show(
        "Pods",
        format!("{count}, of {:.1} kB on average", sizes.iter().sum::<usize>() as f64 / count as f64 / 1000.0),
    );
    let cache = job_controller_peak(&plane).await?;
    show("Job controller's peak memory", format!("{cache:.1} MiB"));

    let server = Server::start(&[]).await?;
    let began = Instant::now();
    let collector = server.enrol(&plane, &[("UNSTICK_ALLOW", "probe")]).await?;
    show("From the collector's start to a live cluster", format!("{:.1} s", began.elapsed().as_secs_f64()));
    let lists = plane.audit_log()?.collector_lists().len();
    show("List calls at start-up", lists);
    pods::add_held(&plane.api, "default", "held", 1).await?;
    until_true("the held Pod is found", async || Ok(!server.admin.findings(&[]).await?.is_empty())).await?;

    let (idle_since, cpu) = (Utc::now(), cpu_seconds(&collector.process)?);
    let idle = Duration::from_secs(scale.of(IDLE_SECONDS) as u64);
    let end = tokio::time::Instant::now() + idle;
    compare_scan(&plane).await?;
    sleep_until(end).await;
    let verbs = plane.audit_log()?.collector_verbs_since(idle_since);
    let seconds = (Utc::now() - idle_since).as_seconds_f64();
    show(&format!("Requests in {seconds:.0} s with no change"), format!("{verbs:?}"));
    show("Collector's CPU in that time", format!("{:.2} s", cpu_seconds(&collector.process)? - cpu));
    let is_listed_once = plane.audit_log()?.collector_lists().len() == lists;
    let is_expected = |(verb, count): (&String, &usize)| match verb.as_str() {
        "watch" | "version poll" | "probe" | "discovery" => true,
        "list" => is_listed_once,
        "get" => Some(count) <= verbs.get("probe"),
        _ => false,
    };
    judge("no watched kind is listed again, and a probe has one read", verbs.iter().all(is_expected));
    let peak = peak_mib(&collector.process)?;
    show("Collector's peak memory", format!("{peak:.1} MiB, {:.3} of the Job controller's", peak / cache));
    judge("a fifteenth of the Job controller's memory", peak * 15.0 <= cache);
    Ok(())
}

async fn job_controller_peak(plane: &ControlPlane) -> Result<f64> {
    let controller = plane.controller_manager("job")?;
    // It makes no Pod until its caches are full.
    Scene::running(&plane.api, "first", json!({})).await?;
    sleep(Duration::from_secs(15)).await;
    peak_mib(&controller)
}

async fn compare_scan(plane: &ControlPlane) -> Result<()> {
    let mut scan = Programs::get().await?.command("unstick");
    // The held Pod would make it exit with 1.
    scan.env("KUBECONFIG", plane.admin_kubeconfig()).args(["scan", "-o", "json", "--exclude-namespace", "default"]);
    let (mut runs, mut raw) = (Vec::new(), Vec::new());
    for _ in 0..SCANS {
        runs.push(Cost::of(&mut scan).await?);
        raw.push(0.0);
        // The other lists are all but empty, and would measure only kubectl's start.
        for list in ["/api/v1/pods", "/apis/batch/v1/jobs"] {
            *raw.last_mut().expect("just pushed") +=
                Cost::of(plane.kubectl().args(["get", "--raw", list])).await?.seconds;
        }
    }
    raw.sort_by(f64::total_cmp);
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let scan = runs.swap_remove(SCANS / 2);
    let ratio = scan.seconds / raw[SCANS / 2];
    show("kubectl get --raw, of Pods and of Jobs", format!("{:.2} s", raw[SCANS / 2]));
    judge(&format!("scan takes at most 1.3 times as long ({ratio:.2})"), ratio <= 1.3);
    let kubectl = Cost::of(plane.kubectl().args(["get", "pods,jobs", "-A", "-o", "json"])).await?;
    let (speed, memory) = (kubectl.seconds / scan.seconds, kubectl.mib / scan.mib);
    show("kubectl get pods,jobs -A -o json", kubectl);
    show("unstick scan", format!("{scan}: {speed:.1} times faster, in 1/{memory:.0} of the memory"));
    judge("5 times faster than kubectl, in a twentieth of its memory", speed >= 5.0 && memory >= 20.0);
    Ok(())
}
