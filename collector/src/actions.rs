//! Waits for the server's signal, claims targets, and reports what came of each.

use std::convert::Infallible;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};
use unstick_cluster::Tracker;
use unstick_core::protocol::{ActionTarget, TargetResult, WriteResult};
use uuid::Uuid;

use crate::execute::Executor;
use crate::link::{Error, Link, patiently};

const PAUSE: Duration = Duration::from_secs(1);

pub async fn run(
    link: &Link,
    session: Uuid,
    tracker: &Tracker,
    mut executor: Executor<'_>,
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
            while take_action(link, session, tracker, &mut executor).await? {}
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
    let lease_end = asked_at + Duration::from_secs(action.lease_seconds.into());
    for target in &action.targets {
        if let Some(result) = attempt(executor, target, lease_end).await {
            let results = [result];
            patiently(|| link.report(action.id, &results)).await?;
        }
    }
    Ok(!action.targets.is_empty())
}

/// `None` leaves the target to be offered again when its lease ends.
async fn attempt(executor: &mut Executor<'_>, target: &Value, lease_end: Instant) -> Option<TargetResult> {
    let Ok(target) = ActionTarget::deserialize(target) else {
        let detail = "this collector does not understand the target; upgrade it".to_owned();
        return Some(TargetResult {
            target_id: Uuid::deserialize(&target["id"]).ok()?,
            result: WriteResult::Refused,
            detail,
        });
    };
    match executor.execute(&target, lease_end).await {
        Ok((result, detail)) => {
            tracing::info!(
                "{} on {:?}: {result:?}, {detail}",
                target.remedy.as_str().escape_debug(),
                target.object.to_string()
            );
            Some(TargetResult { target_id: target.id, result, detail })
        }
        Err(postponed) => {
            tracing::warn!("{} on {:?} is put off: {postponed}", target.remedy, target.object.to_string());
            None
        }
    }
}
