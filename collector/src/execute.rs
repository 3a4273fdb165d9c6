//! The only code that changes an object. It trusts nothing that the server says of a target:
//! it checks its own settings, reads the objects afresh, runs the guard, and writes conditionally.

mod event;
mod permits;
mod write;

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval, sleep};
use unstick_cluster::request::Mode;
use unstick_cluster::{Error, Reader, Tracker};
use unstick_core::diagnosis::Case;
use unstick_core::guard::{self, Clearance, NUDGE, Order, Ruling, Write};
use unstick_core::hazard::{self, HazardKind};
use unstick_core::protocol::{ActionTarget, WriteIntent, WriteResult};
use unstick_core::redaction::redacted_copy;
use unstick_core::remedy::Remedy;
use unstick_core::retention::Terms;
use unstick_core::view::{ApiResource, Kind};
use uuid::Uuid;

use self::permits::Permits;
use self::write::{Refusal, Writer, is_race};
use crate::fresh;
use crate::lease::Lease;
use crate::link::{self, Link};
use crate::settings::Settings;

/// How often to read and rule again when the object changes under a write.
const ROUNDS: usize = 5;
/// The precondition covers the target alone, so a ruling that has waited longer than this is made again.
const RULING_HOLDS: Duration = Duration::from_secs(5);
/// How long an object that retention has deleted may take to go, in steps that double.
const FIRST_LOOK: Duration = Duration::from_millis(40);
const LOOKS: u32 = 7;

/// Why a target has no result yet.
#[derive(Debug, thiserror::Error)]
pub enum Postponed {
    #[error("the server has not given permission to write, or the lease ran out first")]
    NotPermitted,
    #[error("it keeps changing")]
    Contended,
    #[error(transparent)]
    Cluster(#[from] Error),
    #[error(transparent)]
    Server(#[from] link::Error),
}

type Ending = (WriteResult, String);

pub struct Executor<'a> {
    settings: &'a Settings,
    reader: &'a Reader,
    tracker: &'a Tracker,
    permits: Permits<'a>,
    pace: Mutex<Interval>,
}

/// One try at one target, which may take several rounds.
struct Attempt<'t> {
    target: &'t ActionTarget,
    api: Arc<ApiResource>,
    /// `None` for a dry run.
    lease: Option<&'t Lease>,
    /// What refused the normal write, once dry runs have shown that one through the status subresource is needed.
    refusal: Option<String>,
    has_marked_failed: bool,
}

impl<'a> Executor<'a> {
    pub fn new(
        settings: &'a Settings,
        reader: &'a Reader,
        tracker: &'a Tracker,
        link: &'a Link,
        session: Uuid,
    ) -> Self {
        let mut pace = interval((Duration::from_secs(1) / settings.write_rate.get()).max(Duration::from_micros(1)));
        pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self { settings, reader, tracker, permits: Permits::new(link, session), pace: pace.into() }
    }

    pub fn write_rate(&self) -> usize {
        self.settings.write_rate.get() as usize
    }

    /// With no lease, every write is a dry run.
    pub async fn execute(&self, target: &ActionTarget, lease: Option<&Lease>) -> Result<Ending, Postponed> {
        if !self.settings.permissions.remedies.contains(&target.remedy) {
            return Ok((WriteResult::Refused, "the collector's UNSTICK_ALLOW does not name this remedy".to_owned()));
        }
        if workload_kind(target).is_none() && (target.retention.is_some() || !target.remedy.takes_other_kinds()) {
            return Ok((WriteResult::Refused, "this remedy changes only Pods and Jobs".to_owned()));
        }
        let api = match fresh::api_of(self.reader, &target.object.kind).await {
            Ok(Some(api)) => api,
            Ok(None) => return Ok((WriteResult::Refused, "the cluster does not serve this kind".to_owned())),
            Err(error) if error.is_passing() => return Err(error.into()),
            Err(error) => return Ok((WriteResult::Failed, error.to_string())),
        };
        let mut attempt = Attempt { target, api, lease, refusal: None, has_marked_failed: false };
        for _ in 0..ROUNDS {
            self.pace.lock().await.tick().await;
            match self.round(&mut attempt).await {
                Ok(Some(ending)) => return Ok(attempt.with_history(ending)),
                Ok(None) => {}
                Err(Postponed::Cluster(error)) if is_race(&error) => {}
                Err(Postponed::Cluster(error)) if !error.is_passing() => {
                    return Ok(attempt.with_history((WriteResult::Failed, error.to_string())));
                }
                Err(postponed) => return Err(postponed),
            }
        }
        Err(Postponed::Contended)
    }

    /// `None` where the guard must rule again.
    async fn round(&self, attempt: &mut Attempt<'_>) -> Result<Option<Ending>, Postponed> {
        let (target, api, lease) = (attempt.target, attempt.api.clone(), attempt.lease);
        let refused = |reason: String| Ok(Some((WriteResult::Refused, reason)));
        let fresh = match workload_kind(target) {
            Some(kind) => fresh::read(self.reader, kind, target).await?,
            None => fresh::other::read(self.reader, self.settings, &api, target).await?,
        };
        let Some((mut index, whole)) = fresh else {
            self.tracker.note_gone(&target.object.uid);
            return Ok(Some((WriteResult::Gone, "no object has that UID any more".to_owned())));
        };
        index.context.kubernetes_version = self.tracker.status().kubernetes_version;
        index.context.finalizers = self.settings.finalizers.clone();
        let Some(case) = index.case(&target.object.uid, &self.settings.criteria, self.reader.cautious_now()) else {
            return refused("the object is not stuck".to_owned());
        };
        let ruling = self.rule(case, target, &whole);
        let ruled_at = Instant::now();
        let clearance = match ruling {
            Ruling::Allowed(clearance) => clearance,
            Ruling::Unneeded => return Ok(Some((self.look(attempt).await, "nothing was left to write".to_owned()))),
            Ruling::Refused(reason) => return refused(reason),
        };
        if let Some(reason) = beyond_approval(target, &clearance) {
            return refused(reason);
        }
        // What an object in no namespace waits on can be anywhere, and only the watches see all the Pods and Jobs.
        if workload_kind(target).is_none() && !self.tracker.is_root(&target.object.uid) {
            return refused("the collector has no finding on it".to_owned());
        }
        // A dry run names only the first to refuse, and the write goes past all of them.
        if let Write::RemoveViaStatus(name) = &clearance.write
            && let Some(new) = self.tracker.bypassed(&target.object, name).iter().find(|it| !may_bypass(target, it))
        {
            return refused(format!("the approvers did not see this, so request it again: it goes past {new}"));
        }
        if lease.is_none() && !self.reader.honours_dry_runs(&api).await? {
            let untried = "the guard holds; no dry run was sent, since this kind's API might make the write";
            return Ok(Some((WriteResult::Written, untried.to_owned())));
        }
        let writer = Writer::new(self.reader, case, api, &whole, target)?;
        match &clearance.write {
            Write::RemoveViaStatus(name) if attempt.refusal.is_none() => {
                let Some(Refusal { by, reason }) = writer.refusal_of_plain_removal(name).await? else {
                    return refused(
                        "admission does not refuse the normal write, so there is no need to go past it".to_owned(),
                    );
                };
                if by.is_some_and(|name| !may_bypass(target, &name)) {
                    return refused(format!("the plan does not name what refuses the normal write now: {reason}"));
                }
                writer.send(&clearance.write, Mode::DryRun).await?;
                // Kept for the next round, since a webhook that hangs makes this ruling too old to write on.
                attempt.refusal = Some(reason);
            }
            _ if lease.is_none() => drop(writer.send(&clearance.write, Mode::DryRun).await?),
            _ => {}
        }
        let bypassed = attempt.refusal.as_ref().map(|reason| format!("; the normal write was refused: {reason}"));
        let bypassed = bypassed.unwrap_or_default();
        let Some(lease) = lease else {
            return Ok(Some((
                WriteResult::Written,
                format!("the guard holds, and the API server would accept the write{bypassed}"),
            )));
        };

        let is_stale = || ruled_at.elapsed() > RULING_HOLDS;
        if !is_stale() {
            self.ask_permission(lease, target, &whole).await?;
        }
        if is_stale() {
            return Ok(None);
        }
        let done = writer.send(&clearance.write, Mode::Real).await? + &bypassed;
        if clearance.write != Write::NudgeJob {
            self.tracker.note_write(&target.object.uid);
        }
        if clearance.write == Write::MarkFailed {
            attempt.has_marked_failed = true;
            return Ok(None);
        }
        let done = self.record_event(attempt, done).await;
        Ok(Some((self.look(attempt).await, done)))
    }

    fn rule(&self, case: Case<'_>, target: &ActionTarget, whole: &Value) -> Ruling {
        let ActionTarget { remedy, object, finalizer, .. } = target;
        let order = Order { remedy, uid: &object.uid, finalizer: finalizer.as_deref() };
        match (&target.retention, self.settings.retention_min_age.duration()) {
            (Some(retention), Some(min_age)) => Terms { retention, min_age }.check(case, order),
            (Some(_), None) => Ruling::Refused("the collector's UNSTICK_RETENTION_MIN_AGE is never".to_owned()),
            (None, _)
                if *remedy == Remedy::Nudge && whole["metadata"]["annotations"][NUDGE] == target.id.to_string() =>
            {
                Ruling::Unneeded
            }
            (None, _) => guard::check(case, order),
        }
    }

    /// The server saves the copy, and looks once more for a freeze or a withdrawal.
    async fn ask_permission(&self, lease: &Lease, target: &ActionTarget, whole: &Value) -> Result<(), Postponed> {
        let intent = WriteIntent { action_id: lease.action, target_id: target.id, copy: redacted_copy(whole) };
        if self.permits.is_granted(intent).await? && lease.holds() { Ok(()) } else { Err(Postponed::NotPermitted) }
    }

    /// A failure cannot undo the write, so it is only added to the account of it.
    async fn record_event(&self, attempt: &Attempt<'_>, done: String) -> String {
        match event::record(self.reader, &attempt.api, attempt.target, &done).await {
            Ok(()) => done,
            Err(error) if error.code() == Some(403) => {
                format!("{done}; no Event was recorded, since the Namespace is terminating or RBAC forbids it")
            }
            Err(error) => format!("{done}; no Event was recorded: {error}"),
        }
    }

    /// What retention deletes has no finding whose clearing would show success, so it is read until it has gone.
    async fn look(&self, Attempt { target, api, lease, .. }: &Attempt<'_>) -> WriteResult {
        let is_gone = async || matches!(self.reader.find_resource(api, &target.object).await, Ok(None));
        // Its kind may not be watched.
        if api.kind.parse::<Kind>().is_err() && lease.is_some() && is_gone().await {
            self.tracker.note_gone(&target.object.uid);
        }
        for look in (0..LOOKS).take_while(|_| target.retention.is_some() && lease.is_some()) {
            if is_gone().await {
                return WriteResult::Deleted;
            }
            sleep(FIRST_LOOK * 2_u32.pow(look)).await;
        }
        WriteResult::Written
    }
}

fn workload_kind(target: &ActionTarget) -> Option<Kind> {
    target.object.kind.parse().ok().filter(|kind: &Kind| kind.is_workload())
}

/// Why the write is not the one that was approved, if it is not.
fn beyond_approval(target: &ActionTarget, clearance: &Clearance) -> Option<String> {
    if clearance.risk > target.risk {
        return Some(format!("the risk has risen to {} since the request: {}", clearance.risk, clearance.reason));
    }
    let approved = target.hazards.as_ref()?;
    let new: Vec<_> = clearance.hazards.iter().filter(|hazard| !approved.contains(hazard)).collect();
    (!new.is_empty()).then(|| format!("the approvers did not see this, so request it again: {}", hazard::in_words(new)))
}

/// A plan that names no webhook or policy was approved for whichever refuses.
fn may_bypass(target: &ActionTarget, culprit: &str) -> bool {
    let approved = target.hazards.iter().flatten().filter(|hazard| hazard.kind == HazardKind::BypassesAdmission);
    let named: Vec<&str> = approved.filter_map(|hazard| hazard.subject.as_deref()).collect();
    named.is_empty() || named.contains(&culprit)
}

impl Attempt<'_> {
    /// `refused` promises that nothing was written, which an earlier step or attempt may have made untrue.
    fn with_history(&self, (result, detail): Ending) -> Ending {
        let history = match result {
            _ if self.has_marked_failed => "marked it Failed; then",
            WriteResult::Written | WriteResult::Deleted | WriteResult::Gone if self.target.was_begun => {
                "an earlier attempt was cut short; now"
            }
            _ if self.target.was_begun => "an earlier attempt may have written; now",
            _ => return (result, detail),
        };
        (if result == WriteResult::Refused { WriteResult::Failed } else { result }, format!("{history} {detail}"))
    }
}
