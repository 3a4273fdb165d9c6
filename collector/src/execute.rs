//! The only code that changes a cluster. It trusts nothing that the server says of a target:
//! it checks its own settings, reads the objects afresh, runs the guard, and writes conditionally.

use std::time::Duration;

use chrono::Utc;
use serde_json::json;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval};
use unstick_cluster::request::{self, Mode};
use unstick_cluster::{Error, Reader};
use unstick_core::api_failure::{ApiFailure, Blocker};
use unstick_core::diagnosis::Case;
use unstick_core::guard::{self, Ruling, Write};
use unstick_core::protocol::{ActionTarget, WriteResult};
use unstick_core::view::{Job, Kind, Meta, Object, TRACKING_FINALIZER};

use crate::fresh;
use crate::settings::Settings;

/// How often to read and rule again when the object changes under a write.
const ROUNDS: usize = 5;

/// Why a target has no result yet.
#[derive(Debug, thiserror::Error)]
pub enum Postponed {
    #[error("its lease ran out before the write")]
    LeaseEnded,
    #[error("it keeps changing")]
    Contended,
    #[error(transparent)]
    Cluster(#[from] Error),
}

type Ending = (WriteResult, String);

pub struct Executor<'a> {
    settings: &'a Settings,
    reader: &'a Reader,
    pace: Interval,
}

impl<'a> Executor<'a> {
    pub fn new(settings: &'a Settings, reader: &'a Reader) -> Self {
        let mut pace = interval((Duration::from_secs(1) / settings.write_rate.get()).max(Duration::from_micros(1)));
        pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self { settings, reader, pace }
    }

    pub async fn execute(&mut self, target: &ActionTarget, lease_end: Instant) -> Result<Ending, Postponed> {
        if !self.settings.permissions.remedies.contains(&target.remedy) {
            return Ok((WriteResult::Refused, "the collector's UNSTICK_ALLOW does not name this remedy".to_owned()));
        }
        let Some(kind) = target.object.kind.parse().ok().filter(|kind: &Kind| kind.is_workload()) else {
            return Ok((WriteResult::Refused, "only Pods and Jobs are ever changed".to_owned()));
        };
        for _ in 0..ROUNDS {
            self.pace.tick().await;
            match self.round(kind, target, lease_end).await {
                Ok(Some(ending)) => return Ok(ending),
                Ok(None) => {}
                Err(Postponed::Cluster(error)) if is_race(&error) => {}
                Err(Postponed::Cluster(error)) if !error.is_passing() => {
                    return Ok((WriteResult::Failed, error.to_string()));
                }
                Err(postponed) => return Err(postponed),
            }
        }
        Err(Postponed::Contended)
    }

    /// `None` where the write was a first step, and the guard must rule on the next.
    async fn round(&self, kind: Kind, target: &ActionTarget, lease_end: Instant) -> Result<Option<Ending>, Postponed> {
        let uid = &target.object.uid;
        let Some(index) = fresh::read(self.reader, kind, &target.object).await? else {
            return Ok(Some((WriteResult::Gone, "no object has that UID any more".to_owned())));
        };
        let refused = |reason: String| Ok(Some((WriteResult::Refused, reason)));
        let Some(case) = index.case(uid, &self.settings.criteria, Utc::now()) else {
            return refused("the object is not stuck".to_owned());
        };
        let clearance = match guard::check(case, &target.remedy, uid) {
            Ruling::Allowed(clearance) => clearance,
            Ruling::Unneeded => return Ok(Some((WriteResult::Written, "nothing was left to write".to_owned()))),
            Ruling::Refused(reason) => return refused(reason),
        };
        if clearance.risk > target.risk {
            return refused(format!("the risk has risen to {} since approval: {}", clearance.risk, clearance.reason));
        }
        // After the lease, the approval may have been withdrawn.
        if Instant::now() >= lease_end {
            return Err(Postponed::LeaseEnded);
        }
        let object = case.metadata(uid).ok_or(Error::Garbled)?;
        let done = self.write(case, clearance.write, kind, object, target).await?;
        Ok(done.map(|detail| (WriteResult::Written, detail)))
    }

    async fn write(
        &self,
        case: Case<'_>,
        write: Write,
        kind: Kind,
        object: &Meta,
        target: &ActionTarget,
    ) -> Result<Option<String>, Error> {
        let live_job = case.family.job().filter(|job| job.is_live());
        Ok(Some(match write {
            Write::ReleaseFinalizer => {
                let reply =
                    self.reader.call(request::remove_finalizer(kind, object, TRACKING_FINALIZER, Mode::Real)?).await?;
                if matches!(Object::from_json(kind, &reply), Object::Pod(pod) if pod.is_tracked()) {
                    return Err(Error::Api(ApiFailure { code: 200, blocker: Some(Blocker::FinalizerPutBack) }));
                }
                format!("removed the finalizer{}", self.nudge(live_job, target).await)
            }
            Write::NudgeJob => format!("the finalizer was gone already{}", self.nudge(live_job, target).await),
            Write::MarkFailed => {
                let failed = json!({"status": {"phase": "Failed"}});
                self.reader.call(request::patch(kind, object, Some("status"), failed, Mode::Real)?).await?;
                return Ok(None);
            }
            Write::ForceDelete => {
                self.reader.call(request::delete(kind, object, Some(0), Mode::Real)?).await?;
                "deleted it with no grace period".to_owned()
            }
            Write::DeleteInBackground => {
                self.reader.call(request::delete(kind, object, None, Mode::Real)?).await?;
                "deleted it with background propagation".to_owned()
            }
        }))
    }

    /// Cuts short the controller's backoff, which grows with time stuck. It only saves time, so a
    /// failure is noted and no more. The value is the target's id, so a repeat changes nothing.
    async fn nudge(&self, job: Option<&Job>, target: &ActionTarget) -> String {
        let Some(job) = job else { return String::new() };
        let annotation = json!({"metadata": {"annotations": {"unstick.dev/nudge": target.id}}});
        let nudged =
            async { self.reader.call(request::patch(Kind::Job, &job.metadata, None, annotation, Mode::Real)?).await };
        match nudged.await {
            Ok(_) => ", and nudged the Job".to_owned(),
            // Any change to the Job makes the controller sync it.
            Err(error) if is_race(&error) => String::new(),
            Err(error) => format!(", but could not nudge the Job: {error}"),
        }
    }
}

/// The object changed or went between the read and the write. A webhook may answer with any code.
fn is_race(error: &Error) -> bool {
    matches!(error, Error::Api(ApiFailure { code: 404 | 409, blocker: None }))
}
