//! Waits for the server's signal, claims targets, and reports what came of each.

use std::convert::Infallible;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{Mutex, Notify};
use tokio::time::{Instant, sleep};
use unstick_cluster::Tracker;
use unstick_core::protocol::{ActionTarget, TargetResult, WriteResult};
use unstick_core::remedy::Remedy;
use uuid::Uuid;

use crate::execute::{Executor, Lease, Postponed};
use crate::link::{Error, Link, patiently};
use crate::metrics::METRICS;

const PAUSE: Duration = Duration::from_secs(1);

pub async fn run(
    link: &Link,
    session: Uuid,
    tracker: &Tracker,
    mut executor: Executor<'_>,
    writing: &Mutex<()>,
) -> Result<Infallible, Error> {
    let work = Notify::new();
    let listen = async {
        loop {
            patiently(|| link.listen(session, || work.notify_one())).await?;
            sleep(PAUSE).await;
        }
    };
    let act = async {
        loop {
            work.notified().await;
            while take_action(link, session, tracker, &mut executor, writing).await? {}
        }
    };
    tokio::select! {
        ended = listen => ended,
        ended = act => ended,
    }
}

/// Returns whether there was any work.
async fn take_action(
    link: &Link,
    session: Uuid,
    tracker: &Tracker,
    executor: &mut Executor<'_>,
    writing: &Mutex<()>,
) -> Result<bool, Error> {
    // A target can be claimed only so many times, and none should be spent while the API server is away.
    while !tracker.is_connected() {
        sleep(PAUSE).await;
    }
    let claim = || async {
        let asked_at = Instant::now();
        link.claim(session).await.map(|action| (asked_at, action))
    };
    let (asked_at, action) = patiently(claim).await?;
    let lease = Lease { action: action.id, end: asked_at + Duration::from_secs(action.lease_seconds.into()) };
    for target in &action.targets {
        let _writing = writing.lock().await;
        if let Some(result) = attempt(executor, target, Some(lease)).await? {
            let results = [result];
            patiently(|| link.report(action.id, &results)).await?;
        }
    }
    let mut dry_runs = Vec::new();
    for target in &action.previews {
        dry_runs.extend(attempt(executor, target, None).await?);
    }
    if !dry_runs.is_empty() {
        patiently(|| link.report_dry_runs(&dry_runs)).await?;
    }
    Ok(!action.targets.is_empty() || !action.previews.is_empty())
}

/// `None` leaves the target to be offered again.
async fn attempt(
    executor: &mut Executor<'_>,
    target: &Value,
    lease: Option<Lease>,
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
            tracing::info!("{what}: {result:?}, {detail}");
            Ok(Some(TargetResult { target_id: target.id, result, detail }))
        }
        Err(Postponed::Server(error)) => Err(error),
        Err(postponed) => {
            tracing::warn!("{what} is put off: {postponed}");
            Ok(None)
        }
    }
}
