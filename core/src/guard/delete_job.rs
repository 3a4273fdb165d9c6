//! `delete-job`. It gives up a run that cannot finish.

use super::delete_finished::{applied_again, lost_claim};
use super::{Ruling, TOO_EARLY, Write, allowed, refused};
use crate::cause::Confidence;
use crate::diagnosis::{Case, Lead, Reading, read_member, read_pod};
use crate::remedy::Remedy;
use crate::version::Version;
use crate::view::{Job, Pod};

pub(super) fn check(case: Case<'_>, job: &Job) -> Ruling {
    if job.metadata.is_deleting() {
        return Ruling::Unneeded;
    }
    if !job.is_live() {
        return refused("the Job has finished");
    }
    if !case.sees_every_pod() {
        return refused("not all of its Pods could be read");
    }
    let mut leads: Vec<Lead<'_>> = hopeless(read_member(case, &job.metadata.uid)).into_iter().collect();
    for pod in case.family.pods() {
        match hopeless(read_pod(case, pod)) {
            Some(lead) => leads.push(lead),
            None if pod.running_containers().next().is_some() => return refused("a Pod of it is still at work"),
            None => {}
        }
    }
    if leads.is_empty() {
        return refused("the Job is not known to be unable to finish");
    }
    if !leads.iter().any(|lead| case.is_due(lead)) {
        return refused(TOO_EARLY);
    }
    let version = case.context.kubernetes_version.as_ref().and_then(|text| text.parse::<Version>().ok());
    let leaks = version.is_some_and(|version| version.minor <= 22) && case.family.pods().any(Pod::is_tracked);
    let dangers = [
        Some("the run is given up, and its Pods go with their logs".to_owned()),
        applied_again(job),
        lost_claim(case, job),
        leaks.then(|| {
            "this version can leave the Pods holding their finalizer, and release-finalizer must then follow".to_owned()
        }),
        job.is_run_of_cron_job()
            .then(|| "its CronJob starts a missed run at once, while the old Pods may still be terminating".to_owned()),
    ];
    allowed(Write::DeleteInBackground, "", dangers)
}

/// A Pod that may only be pulling a large image, or waiting in a queue, is no reason to give its Job up.
fn hopeless(reading: Reading<'_>) -> Option<Lead<'_>> {
    let Reading::Suspect(lead) = reading else { return None };
    (Remedy::for_cause(&lead.cause) == [Remedy::DeleteJob] && lead.confidence > Confidence::Possible).then_some(*lead)
}
