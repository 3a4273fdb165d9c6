//! Decides whether a remedy may touch an object, with which write, and at what risk.
//!
//! A collector runs this on objects that it has just read, whatever the server asked for.

mod delete_finished;
mod force_delete;
mod release;

#[cfg(test)]
mod tests;

use crate::diagnosis::Case;
use crate::diagnosis::finalizer::GARBAGE_COLLECTORS;
use crate::remedy::{Remedy, Risk};
use crate::view::Meta;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    Allowed(Clearance),
    /// The write has been made already, by an earlier attempt or by someone else.
    Unneeded,
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clearance {
    pub write: Write,
    pub risk: Risk,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    /// Remove the tracking finalizer, then nudge the Job if it is live.
    ReleaseFinalizer,
    /// The finalizer is gone, and the Job has yet to notice.
    NudgeJob,
    /// Set the phase that the Job waits for. The guard then allows [`Self::ForceDelete`].
    MarkFailed,
    ForceDelete,
    DeleteInBackground,
}

/// Rules on the member of the family that has this UID.
pub fn check(case: Case<'_>, remedy: &Remedy, uid: &str) -> Ruling {
    let job = case.family.job().filter(|job| job.metadata.uid == uid);
    if let Some(why) = case.metadata(uid).and_then(|object| case.exclusion(object)) {
        return Ruling::Refused(why);
    }
    // A delete with another propagation policy would drop it, and so delete what was meant to be kept.
    let names_propagation = |object: &Meta| GARBAGE_COLLECTORS.iter().any(|name| object.holds(name));
    if *remedy != Remedy::ReleaseFinalizer && case.metadata(uid).is_some_and(names_propagation) {
        return refused("it holds orphan or foregroundDeletion, which a delete would override");
    }
    match (remedy, case.family.pod(uid), job) {
        (Remedy::ReleaseFinalizer, Some(pod), _) => release::check(case, pod),
        (Remedy::ForceDeletePod, Some(pod), _) => force_delete::check(case, pod),
        (Remedy::DeleteFinished, _, Some(job)) => delete_finished::check_job(case, job),
        (Remedy::DeleteFinished, Some(pod), _) => delete_finished::check_pod(case, pod),
        (Remedy::Unknown(_), ..) => refused("this collector does not know the remedy"),
        (_, None, None) => refused("the object is not stuck, or could not be read"),
        _ => refused("the remedy does not apply to this kind of object"),
    }
}

const TOO_EARLY: &str = "it has not been stuck for as long as the collector's threshold";

fn refused(reason: &str) -> Ruling {
    Ruling::Refused(reason.to_owned())
}

/// Low risk for the reason `safe`, unless there is a danger.
fn allowed(write: Write, safe: &str, dangers: impl IntoIterator<Item = Option<String>>) -> Ruling {
    let dangers: Vec<String> = dangers.into_iter().flatten().collect();
    Ruling::Allowed(match dangers.as_slice() {
        [] => Clearance { write, risk: Risk::Low, reason: safe.to_owned() },
        dangers => Clearance { write, risk: Risk::High, reason: dangers.join("; ") },
    })
}
