//! Why an object is stuck, or why it is not a finding.

use serde::Serialize;
use strum::Display;

use crate::case::Case;
use crate::causes::finished_not_cleaned;
pub use crate::compat::explain::Verdict;
use crate::diagnosis::{Undecided, diagnose};
use crate::finding::{Finding, ObjectRef};
use crate::graph;
use crate::problem::Assessment;
use crate::time::stamp;
use crate::unjudged::gap;
use crate::view::{AnyObject, Job, Pod, missed_runs_in_words};

const NOTHING_HOLDS_IT: &str =
    "it is not being deleted, and waits on nothing that is stuck. Whether it works is not judged";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ObjectStatus {
    Stuck,
    /// On another object, which is the finding.
    Waiting,
    UnderThreshold,
    Excluded,
    /// No rule covers it, or something that the judgement needs could not be read.
    Unknown,
    Healthy,
}

#[derive(Debug, Serialize)]
pub struct Explanation {
    pub object: ObjectRef,
    pub verdict: ObjectStatus,
    pub reason: String,
    /// Its own finding, or those that it waits on.
    pub findings: Vec<Finding>,
    /// For each of those, the objects from this one down to the stuck one, each waiting on the next.
    pub chains: Vec<Vec<ObjectRef>>,
}

impl Explanation {
    /// `case` is the object's family, if it is in one, and `findings` all of the cluster's.
    pub fn of(object: ObjectRef, case: Option<Case<'_>>, findings: Vec<Finding>) -> Self {
        let is_family_head = |finding: &Finding| case.is_some_and(|case| case.key == finding.object.uid);
        let holds_it = |finding: &Finding| {
            let is_held_by_its_job = is_family_head(finding)
                && case
                    .and_then(|case| case.family.pod(&object.uid))
                    .is_some_and(|pod| pod.is_finished() && pod.is_tracked());
            finding.waiting.iter().any(|waiting| is_same(waiting, &object)) || is_held_by_its_job
        };
        let (own, others): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|finding| finding.object.uid == object.uid);
        let holders: Vec<Finding> = others.into_iter().filter(holds_it).collect();
        let (verdict, reason, findings) = match (own.first(), holders.first(), case) {
            (Some(finding), ..) => {
                (ObjectStatus::Stuck, format!("{} since {}", finding.cause, stamp(finding.stuck_since)), own)
            }
            (None, Some(finding), _) => {
                (ObjectStatus::Waiting, format!("it waits on {}, which is stuck", finding.object), holders)
            }
            (None, None, Some(case)) => {
                let (verdict, reason) = not_a_finding(case, &object.uid);
                (verdict, reason, Vec::new())
            }
            (None, None, None) => (ObjectStatus::Healthy, NOTHING_HOLDS_IT.to_owned(), Vec::new()),
        };
        let chain = |finding: &Finding| match finding.waiting.iter().find(|waiting| is_same(waiting, &object)) {
            Some(waiting) => finding.chain_from(waiting),
            None if finding.object == object => vec![object.clone()],
            None => vec![object.clone(), finding.object.clone()],
        };
        Self { chains: findings.iter().map(chain).collect(), object, verdict, reason, findings }
    }
}

/// A Deployment is known to its Pods by name alone.
fn is_same(waiting: &ObjectRef, object: &ObjectRef) -> bool {
    waiting.uid == object.uid
        || (waiting.uid.is_empty() && *waiting == ObjectRef { uid: String::new(), ..object.clone() })
}

fn not_a_finding(case: Case<'_>, uid: &str) -> (ObjectStatus, String) {
    if let Some(why) = case.metadata(uid).and_then(|object| case.exclusion(object)) {
        return (ObjectStatus::Excluded, why);
    }
    if let Some(answer) = case.family.member(uid).and_then(|object| waiting_on_no_finding(case, object)) {
        return answer;
    }
    let diagnosis = diagnose(case);
    let job = case.family.job().filter(|_| uid == case.key);
    let of_a_pod = || {
        case.family
            .pods()
            .find_map(|pod| Some((pod.reference().to_string(), diagnosis.undecided.get(&pod.metadata.uid)?)))
    };
    let own = diagnosis.undecided.get(uid).map(|undecided| ("it".to_owned(), undecided));
    let note = case.metadata(uid).and_then(|object| case.faulty_annotation(object));
    let note = note
        .map(|name| format!(". The unstick.dev/stuck-after of {name} is not a duration, and was not used"))
        .unwrap_or_default();
    match own.or_else(|| job.and_then(|_| of_a_pod())) {
        Some((who, Undecided::UnderThreshold(cause, due))) => (
            ObjectStatus::UnderThreshold,
            format!("if nothing changes, {who} will be reported as {cause} at {}{note}", stamp(*due)),
        ),
        Some((_, Undecided::Unseen(why))) => (ObjectStatus::Unknown, (*why).to_owned()),
        None => {
            let of_pod = |pod: &Pod| Some(format!("{}: {}", pod.reference(), gap(case, &pod.metadata.uid)?));
            match (
                gap(case, uid).or_else(|| job.and_then(|_| case.family.pods().find_map(of_pod))),
                job,
                case.family.pod(uid),
            ) {
                (Some(why), ..) => (ObjectStatus::Unknown, why),
                (None, Some(job), _) => (ObjectStatus::Healthy, healthy_job(case, job)),
                (None, _, Some(pod)) => (ObjectStatus::Healthy, healthy_pod(case, pod)),
                (None, ..) if case.family.other().is_some() => (ObjectStatus::Healthy, NOTHING_HOLDS_IT.to_owned()),
                (None, ..) => (ObjectStatus::Healthy, healthy_cron_job(case)),
            }
        }
    }
}

/// It is no better or worse off than what it waits on, in the end.
fn waiting_on_no_finding<'a>(case: Case<'a>, object: AnyObject<'a>) -> Option<(ObjectStatus, String)> {
    let next = |it: &AnyObject<'a>| graph::holders(case, *it).first().copied().filter(|_| graph::is_waiting(case, *it));
    let holder = std::iter::successors(next(&object), next).take(100).last().filter(|holder| next(holder).is_none())?;
    let (status, reason) = not_a_finding(case.of(holder), holder.uid());
    Some((status, format!("it waits on {holder}, which is no finding: {reason}")))
}

fn healthy_job(case: Case<'_>, job: &Job) -> String {
    match (finished_not_cleaned::assess(case, job), job.metadata.gitops_tool()) {
        (Assessment::HealthyUntil(time), _) => {
            format!("it has finished, and will be reported if it is still there at {}", stamp(time))
        }
        (_, Some(tool)) if job.ending().is_some() => {
            format!("it has finished, and {tool} would run it again if it were deleted")
        }
        _ if job.ending().is_some() => "it has finished, and its owner answers for deleting it".to_owned(),
        _ if job.spec.suspend => "it is suspended on purpose".to_owned(),
        _ => "none of its Pods is stuck, and age alone never makes a running Job stuck".to_owned(),
    }
}

fn healthy_cron_job(case: Case<'_>) -> String {
    let waits =
        case.family.cron_job().and_then(|cron_job| Some((cron_job.awaited().next()?, cron_job.missed_runs(case.now))));
    match waits {
        Some((job, Some((runs @ 1.., _)))) => {
            format!("it has skipped {} while waiting for {job}, which is no finding", missed_runs_in_words(runs))
        }
        _ => "it has missed no run, and does not wait for a Job that is over".to_owned(),
    }
}

fn healthy_pod(case: Case<'_>, pod: &Pod) -> String {
    let state = if pod.is_finished() {
        "it has finished, and holds nothing up"
    } else if pod.is_gated() {
        "it is queued behind a scheduling gate"
    } else {
        "it is at work, or retrying within its limits, and age alone never makes a running Pod stuck"
    };
    let may_be_stale = !pod.is_finished() && case.is_blind_to_node_of(pod);
    format!(
        "{state}{}",
        if may_be_stale { ". Its Node was not seen, and if that is down this status is old" } else { "" }
    )
}
