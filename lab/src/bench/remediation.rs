//! One remedy on many leaked Pods, beside a loop of `kubectl patch`.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use serde_json::json;
use unstick_core::api::{NewRemediation, Page, RemediationState, RemediationSummary, Role, Rollout};
use unstick_core::remedy::Remedy;

use super::measure::{cpu_seconds, judge, postgres_cpu_seconds, show};
use super::{Scale, pods};
use crate::api::{self, Api};
use crate::postgres::Postgres;
use crate::process::run as run_program;
use crate::wait::{allowing, until, until_true};
use crate::{kubelet, stage};

const NAMESPACE: &str = "leak";

pub async fn run(scale: Scale) -> Result<()> {
    let mut ratios = Vec::new();
    for _ in 0..3 {
        ratios.push(run_once(scale).await?);
    }
    judge("7 times faster than kubectl, in each run", ratios.iter().all(|ratio| *ratio >= 7.0));
    Ok(())
}

/// Returns how many times faster it was.
async fn run_once(scale: Scale) -> Result<f64> {
    let (count, plane) = (scale.of(1000), pods::plane_without_controllers([NAMESPACE]).await?);
    let leak = async || pods::for_each(count, async |number| add_leaked(&plane.api, number).await).await;
    let check_all_are_gone = async || {
        ensure!(plane.api.items(&api::pods(NAMESPACE)).await?.is_empty(), "some Pods are left");
        Ok(())
    };
    leak().await?;
    let began = Instant::now();
    for name in (0..count).map(pods::name) {
        let patch =
            ["patch", "pod", &name, "-n", NAMESPACE, "--type=merge", "-p", r#"{"metadata":{"finalizers":null}}"#];
        run_program(plane.kubectl().args(patch)).await?;
    }
    let by_hand = began.elapsed().as_secs_f64();
    check_all_are_gone().await?;
    show(&format!("kubectl patch, {count} times"), format!("{by_hand:.1} s"));

    leak().await?;
    let postgres = Postgres::start_large().await?;
    let server = postgres.start_server().await?;
    let settings =
        [("UNSTICK_ALLOW", "release-finalizer"), ("UNSTICK_STUCK_AFTER", "1s"), ("UNSTICK_WRITE_RATE", "1000000")];
    let collector = server.enrol(&plane, &settings).await?;
    let whole =
        async || Ok(server.admin.incidents(&[]).await?.pop().filter(|incident| incident.open_findings == count as i64));
    let request = NewRemediation::for_incidents(
        vec![until("every Pod is found", whole).await?.id],
        Remedy::ReleaseFinalizer,
        "A benchmark",
    );
    let rollout = Rollout { targets_per_minute: 1_000_000, ..Rollout::default() };
    let (plan, began) = (server.admin.request(&NewRemediation { rollout, ..request }).await?.summary, Instant::now());
    let is_previewed =
        async || Ok(server.admin.remediation(plan.id).await?.targets.iter().all(|target| target.dry_run.is_some()));
    until_true("every target has had its dry run", is_previewed).await?;
    show("From the request to the last dry run", format!("{:.1} s", began.elapsed().as_secs_f64()));

    let (approver, approved_at) = (server.add_principal("approver", Role::Approver).await?.0, Utc::now());
    let cpu = || {
        anyhow::Ok([
            ("the API server and etcd", plane.api_server_and_etcd().map(cpu_seconds).sum::<Result<f64>>()?),
            ("Postgres", postgres_cpu_seconds(&postgres)?),
            ("the server", cpu_seconds(&server.process)?),
            ("the collector", cpu_seconds(&collector.process)?),
        ])
    };
    let cpu_before = cpu()?;
    approver.approve(plan.id, &plan.plan_digest).await?;
    let has_succeeded = async || {
        Ok(approver.get::<Page<RemediationSummary>>("remediations").await?.items[0].state
            == RemediationState::Succeeded)
    };
    // The time is read from the audit log afterwards, so this need not ask often.
    allowing(Duration::from_secs(150), until_true("the remediation has succeeded", has_succeeded)).await?;
    for ((whose, after), (_, before)) in cpu()?.into_iter().zip(cpu_before) {
        show(&format!("CPU of {whose} for the writes"), format!("{:.1} s", after - before));
    }
    check_all_are_gone().await?;
    let seconds = (plane.audit_log()?.collector_last_changed_a_pod().context("nothing was written")? - approved_at)
        .as_seconds_f64();
    show("From the approval to the last write", format!("{seconds:.1} s, {:.1} times faster", by_hand / seconds));
    Ok(by_hand / seconds)
}

/// A deleted Pod that keeps the finalizer of a Job that is gone.
async fn add_leaked(api: &Api, number: usize) -> Result<()> {
    let name = pods::name(number);
    let job =
        json!({"metadata": {"name": name, "uid": uuid::Uuid::new_v4()}, "spec": {"template": stage::pod_template()}});
    pods::add_pod(api, NAMESPACE, &name, pods::pod_of(&job), kubelet::status("Succeeded", kubelet::ended(0))).await?;
    api.delete(&format!("{}/{name}", api::pods(NAMESPACE)), json!({})).await.map(drop)
}
