//! `delete-finished`. What a Job owns goes with it, and what applies it may apply it again.

use super::{Ruling, TOO_EARLY, Write, allowed, refused};
use crate::context::Coverage;
use crate::diagnosis::{Absence, Case, Owner, Reading, finished};
use crate::view::{Job, Kind, Pod};

pub(super) fn check_job(case: Case<'_>, job: &Job) -> Ruling {
    if job.ending().is_none() {
        return refused("the Job has not finished");
    }
    if job.metadata.is_deleting() {
        return Ruling::Unneeded;
    }
    match finished::read_job(case, job) {
        Reading::Suspect(_) => {
            let safe = "the Job has finished, no claim goes with it, and no tool is known to apply it again";
            allowed(Write::DeleteInBackground, safe, [lost_claim(case, job), applied_again(job)])
        }
        Reading::WellUntil(_) => refused("the Job is not past its age"),
        _ => refused("an owner or a GitOps tool keeps the Job"),
    }
}

pub(super) fn check_pod(case: Case<'_>, pod: &Pod) -> Ruling {
    if !pod.is_finished() {
        return refused("the Pod has not finished");
    }
    if pod.metadata.is_deleting() {
        return Ruling::Unneeded;
    }
    match case.owner() {
        Owner::Absent(_, Absence::Unknown | Absence::Unconfirmed) => return refused("its Job could not be read"),
        Owner::Job(job) if job.is_live() && !job.tracks_pods() => {
            return refused("its live Job counts the Pods that exist, so the work would run twice");
        }
        _ => {}
    }
    match finished::read_pod(case, pod) {
        Reading::Suspect(lead) if case.is_due(&lead) => {
            let claims = finished::held_claims(case, pod)
                .map(|claim| Some(format!("claim {} goes with it", claim.metadata.name)));
            allowed(Write::DeleteInBackground, "", claims)
        }
        Reading::Suspect(_) => refused(TOO_EARLY),
        _ => refused("the Pod holds no deleted claim"),
    }
}

pub(crate) fn lost_claim(case: Case<'_>, job: &Job) -> Option<String> {
    let mut owners = std::iter::once(&job.metadata).chain(case.family.pods().map(|pod| &pod.metadata));
    if let Some(claim) = owners.find_map(|owner| case.context.storage.owned_by(&owner.uid).next()) {
        return Some(format!("claim {claim} goes with it"));
    }
    let mounts_unseen_claim = job.volumes().iter().any(|volume| {
        let is_unseen = |name: &str| case.context.storage.claim(&job.metadata.namespace, name).is_none();
        volume.ephemeral || volume.persistent_volume_claim.as_ref().is_some_and(|source| is_unseen(&source.claim_name))
    });
    let is_ruled_out = match case.context.coverage_of_all(Kind::PersistentVolumeClaim) {
        Coverage::Complete => case.sees_every_pod(),
        Coverage::Dump => !mounts_unseen_claim,
        Coverage::Unknown => false,
    };
    (!is_ruled_out).then(|| "not every claim was seen, and one may go with it".to_owned())
}

pub(crate) fn applied_again(job: &Job) -> Option<String> {
    match job.metadata.controller().or(job.metadata.owner_references.first()) {
        // The labels of a CronJob's template say who applies the CronJob, which runs nothing again.
        Some(_) if job.is_run_of_cron_job() => None,
        Some(owner) => Some(format!("its owner, a {}, may create it again and run it again", owner.kind)),
        None => job.metadata.applier().map(|tool| format!("{tool} would apply it and run it again")),
    }
}
