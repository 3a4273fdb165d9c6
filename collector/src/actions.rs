//! Waits for the server's signal, claims targets, and reports what came of each.

use std::convert::Infallible;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{Mutex, Notify, RwLock, mpsc};
use tokio::time::{Instant, sleep, timeout};
use unstick_cluster::Tracker;
use unstick_core::protocol::{Action, ActionTarget, TARGETS_AT_A_TIME, TargetResult, WriteResult};
use unstick_core::remedy::Remedy;
use uuid::Uuid;

use crate::execute::{Executor, Postponed};
use crate::lease::Lease;
use crate::link::{Error, Link, with_retries};
use crate::link_health::LinkHealth;
use crate::metrics::METRICS;

const PAUSE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_secs(10);
/// The results of this long share a report.
const GATHER: Duration = Duration::from_millis(150);
/// An action holds as much work as the write rate allows in this long, or the usual number of targets.
const SECONDS_OF_WORK: usize = 2;

pub async fn run(
    link: &Link,
    session: Uuid,
    tracker: &Tracker,
    executor: Executor<'_>,
    writing: &RwLock<()>,
    health: &LinkHealth,
) -> Result<Infallible, Error> {
    let work = Notify::new();
    let hear = |is_work| {
        health.note_stream_heard();
        if is_work {
            work.notify_one();
        }
    };
    let listen = async {
        loop {
            with_retries(|| link.listen(session, hear)).await?;
            sleep(PAUSE).await;
        }
    };
    let act = async {
        loop {
            // Some proxies hold a stream back until it ends.
            while timeout(POLL, work.notified()).await.is_err() && !health.status().is_stream_silent {}
            while take_action(link, session, tracker, &executor, writing).await? {}
        }
    };
    tokio::select! {
        ended = listen => ended,
        ended = act => ended,
    }
}

fn action_size(executor: &Executor<'_>) -> usize {
    executor.write_rate().saturating_mul(SECONDS_OF_WORK).max(TARGETS_AT_A_TIME)
}

/// Targets overlap only if the write rate is above what one achieves.
fn at_once(executor: &Executor<'_>) -> usize {
    (action_size(executor) / 2).min(TARGETS_AT_A_TIME)
}

/// Returns whether there was any work.
async fn take_action(
    link: &Link,
    session: Uuid,
    tracker: &Tracker,
    executor: &Executor<'_>,
    writing: &RwLock<()>,
) -> Result<bool, Error> {
    // A target can be claimed only so many times, and none should be spent while the API server is away.
    while !tracker.is_connected() {
        sleep(PAUSE).await;
    }
    let claim = || async {
        let asked_at = Instant::now();
        link.claim(session, action_size(executor)).await.map(|action| (asked_at, action))
    };
    let (asked_at, action) = with_retries(claim).await?;
    let lease = &Lease::of(&action, asked_at);
    tokio::select! {
        written = write_all(link, executor, &action, lease, writing) => written?,
        never = lease.keep(link, session) => match never {},
    }
    let dry_runs =
        stream::iter(&action.previews).map(|target| attempt(executor, target, None)).buffered(at_once(executor));
    let dry_runs: Vec<TargetResult> = dry_runs.try_filter_map(async |result| Ok(result)).try_collect().await?;
    if !dry_runs.is_empty() {
        with_retries(|| link.report_dry_runs(&dry_runs)).await?;
    }
    Ok(!action.targets.is_empty() || !action.previews.is_empty())
}

async fn write_all(
    link: &Link,
    executor: &Executor<'_>,
    action: &Action,
    lease: &Lease,
    writing: &RwLock<()>,
) -> Result<(), Error> {
    let report = async |results: &[TargetResult]| with_retries(|| link.report(action.id, results)).await;
    let (succeeded, mut unreported) = mpsc::unbounded_channel();
    let write = async move {
        let failure_report = Mutex::new(());
        let write = async |target| {
            // A failure may halt the plan, so no target starts while the server has yet to hear of one.
            drop(failure_report.lock().await);
            if succeeded.is_closed() {
                return Ok(());
            }
            let writing = writing.read().await;
            match attempt(executor, target, Some(lease)).await? {
                Some(result) if result.result == WriteResult::Failed => {
                    let _reporting = failure_report.lock().await;
                    report(&[result]).await?;
                }
                Some(result) => drop(succeeded.send((result, writing))),
                None => {}
            }
            Ok::<_, Error>(())
        };
        // Different remedies may bear on each other's guards, so they never overlap.
        for alike in action.targets.chunk_by(|one, next| one["remediation_id"] == next["remediation_id"]) {
            stream::iter(alike).map(Ok).try_for_each_concurrent(at_once(executor), write).await?;
        }
        Ok::<_, Error>(())
    };
    let report_together = async {
        let mut gathered = Vec::new();
        while unreported.recv_many(&mut gathered, usize::MAX).await > 0 {
            let more = async { while unreported.recv_many(&mut gathered, usize::MAX).await > 0 {} };
            drop(timeout(GATHER, more).await);
            let (results, _writing): (Vec<_>, Vec<_>) = gathered.drain(..).unzip();
            for some in results.chunks(TARGETS_AT_A_TIME) {
                report(some).await.inspect_err(|_| unreported.close())?;
            }
        }
        Ok(())
    };
    let (written, reported) = tokio::join!(write, report_together);
    written.and(reported)
}

/// `None` leaves the target to be offered again.
async fn attempt(
    executor: &Executor<'_>,
    target: &Value,
    lease: Option<&Lease>,
) -> Result<Option<TargetResult>, Error> {
    let Ok(target) = ActionTarget::deserialize(target) else {
        let detail = "this collector does not understand the target; upgrade it".to_owned();
        let target_id = Uuid::deserialize(&target["id"]).ok();
        return Ok(target_id.map(|target_id| TargetResult { target_id, result: WriteResult::Refused, detail }));
    };
    let dry = if lease.is_some() { "" } else { "dry run of " };
    let what = format!("{dry}{} on {:?}", target.remedy.as_str().escape_debug(), target.object.to_string());
    let ending = executor.execute(&target, lease).await;
    if lease.is_some() {
        let remedy = if matches!(target.remedy, Remedy::Unknown(_)) { "other" } else { target.remedy.as_str() };
        let result = ending.as_ref().map_or("postponed".to_owned(), |(result, _)| format!("{result:?}").to_lowercase());
        METRICS.targets.with_label_values(&[remedy, &result]).inc();
    }
    match ending {
        Ok((result, detail)) => {
            match (lease, result) {
                (None, WriteResult::Written) => tracing::info!("{what}: nothing was written; {detail}"),
                _ => tracing::info!("{what}: {result:?}, {detail}"),
            }
            Ok(Some(TargetResult { target_id: target.id, result, detail }))
        }
        Err(Postponed::Server(error)) => Err(error),
        Err(postponed) => {
            tracing::warn!("{what} is put off: {postponed}");
            Ok(None)
        }
    }
}
