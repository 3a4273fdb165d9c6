//! The `kubectl` commands that go with a finding.

use serde_json::{Value, json};
use uuid::Uuid;

use crate::cause::Cause;
use crate::diagnosis::finalizer::ORPHAN;
use crate::diagnosis::{Absence, Case};
use crate::finding::{Finding, ObjectRef};
use crate::guard::{self, Order, Ruling, Write};
use crate::lookup::{FreeingWrite, Probe};
use crate::remedy::Remedy;
use crate::view::Kind;

const FORCE: &str = "--grace-period=0 --force";

/// In the order in which the advice speaks of them. Behind admission, the only one is a dry run.
pub(super) fn of(case: Case<'_>, finding: &Finding, write: Option<&Probe>) -> Vec<String> {
    let object = &finding.object;
    let describe = kubectl("describe", object, "");
    let node =
        case.family.pod(&object.uid).map(|pod| shell_word(&format!("node/{}", pod.spec.node_name))).unwrap_or_default();
    let give_up = give_up(case, object);
    let gone_jobs =
        case.family.cron_job().into_iter().flat_map(|cron_job| cron_job.awaited()).chain(case.family.named_job());
    let checks = gone_jobs
        .filter(|job| case.index.job(&job.uid).is_none() && case.absence(Kind::Job, job) == Absence::Assumed)
        .map(|job| format!("{}   # go on only if this finds no live Job", kubectl("get", &job, "")));
    let first = match finding.cause {
        Cause::AdmissionBlocked => {
            write.map(|write| format!("{} --dry-run=server", by_hand(case, write))).into_iter().collect()
        }
        Cause::JobFinalizerLeaked => checks.collect(),
        Cause::ContainerKillFailing | Cause::VolumeTeardownStalled | Cause::NodeUnreachable => {
            vec![format!("kubectl describe {node}")]
        }
        Cause::PodCrashLooping => {
            [kubectl("logs", object, "--all-containers --previous")].into_iter().chain(give_up).collect()
        }
        Cause::SidecarBlocksCompletion if finding.culprit.as_deref() == Some("sidecar/istio-proxy") => {
            vec![kubectl("exec", object, "-c istio-proxy -- pilot-agent request POST quitquitquit")]
        }
        Cause::SidecarBlocksCompletion
        | Cause::PodUnschedulable
        | Cause::PodCannotStart
        | Cause::PodCreationRefused => [describe].into_iter().chain(give_up).collect(),
        Cause::CronJobBlocked => checks
            .chain([kubectl("patch", object, r#"--subresource=status --type=merge -p '{"status":{"active":null}}'"#)])
            .collect(),
        Cause::ForeignFinalizer | Cause::ForegroundDeletionStalled | Cause::Unexplained => vec![describe],
        _ => Vec::new(),
    };
    first.into_iter().chain(remedies(case, finding)).collect()
}

/// Deletes the Job, or a Pod that nothing owns. `None` where that would stop other work, or is for an owner to do.
fn give_up(case: Case<'_>, root: &ObjectRef) -> Option<String> {
    let others_run =
        case.family.pods().any(|pod| pod.metadata.uid != root.uid && pod.running_containers().next().is_some());
    let is_unowned = case.metadata(&root.uid).is_some_and(|object| object.owner_references.is_empty());
    let top =
        case.family.job().map(|job| job.reference()).or(case.family.named_job()).or(is_unowned.then(|| root.clone()))?;
    let orphans = case.metadata(&top.uid).is_some_and(|top| top.holds(ORPHAN));
    (!others_run && !orphans)
        .then(|| format!("{}   # only to give it up", kubectl("delete", &top, "--cascade=background")))
}

/// The writes of the offered remedies, for someone who makes them by hand.
fn remedies(case: Case<'_>, finding: &Finding) -> Vec<String> {
    let mut commands = Vec::new();
    // Giving a Job up has its own command, with a caution. Behind admission, no real write is advised.
    let offers = finding
        .remedies
        .iter()
        .filter(|offer| offer.remedy != Remedy::DeleteJob && finding.cause != Cause::AdmissionBlocked);
    for (offer, target) in offers.flat_map(|offer| offer.targets.iter().map(move |target| (offer, target))) {
        let order = Order { remedy: &offer.remedy, uid: &target.uid, finalizer: offer.finalizer.as_deref() };
        let Ruling::Allowed(clearance) = guard::check(case, order) else { continue };
        if clearance.write == Write::MarkFailed {
            commands.push(kubectl(
                "patch",
                target,
                r#"--subresource=status --type=merge -p '{"status":{"phase":"Failed"}}'"#,
            ));
        }
        commands.push(match clearance.write {
            Write::RemoveFinalizer(name) => remove_finalizer(case, target, &name),
            Write::RemoveViaStatus(_) => continue,
            Write::NudgeJob => nudge(&finding.object),
            Write::MarkFailed | Write::ForceDelete => kubectl("delete", target, FORCE),
            Write::DeleteInBackground => kubectl("delete", target, "--cascade=background"),
        });
    }
    commands
}

fn nudge(job: &ObjectRef) -> String {
    kubectl("annotate", job, &format!("--overwrite {}=\"$(date +%s)\"", crate::guard::NUDGE))
}

fn by_hand(case: Case<'_>, probe: &Probe) -> String {
    match &probe.write {
        FreeingWrite::RemoveFinalizer(name) => remove_finalizer(case, &probe.object, name),
        FreeingWrite::UpdateStatus => {
            kubectl("patch", &probe.object, r#"--subresource=status --type=merge -p '{"status":{}}'"#)
        }
        FreeingWrite::Delete => kubectl("delete", &probe.object, ""),
    }
}

/// The tests make the patch fail if the object or its finalizers have changed.
fn remove_finalizer(case: Case<'_>, object: &ObjectRef, finalizer: &str) -> String {
    let position =
        case.metadata(&object.uid).and_then(|metadata| metadata.finalizers.iter().position(|name| name == finalizer));
    let path = format!("/metadata/finalizers/{}", position.unwrap_or(0));
    // A file's UIDs may have been redacted.
    let same_object = Uuid::try_parse(&object.uid)
        .is_ok()
        .then(|| json!({"op": "test", "path": "/metadata/uid", "value": object.uid}));
    let removal = [json!({"op": "test", "path": path, "value": finalizer}), json!({"op": "remove", "path": path})];
    let patch: Value = same_object.into_iter().chain(removal).collect();
    kubectl("patch", object, &format!("--type=json -p {}", shell_word(&patch.to_string())))
}

fn kubectl(verb: &str, object: &ObjectRef, rest: &str) -> String {
    let resource = shell_word(&format!("{}/{}", object.kind.to_lowercase(), object.name));
    let namespace = match object.namespace.as_str() {
        "" => String::new(),
        name => format!(" -n {}", shell_word(name)),
    };
    format!("kubectl {verb} {resource}{namespace} {rest}").trim_end().to_owned()
}

/// Names from a file are not checked by any API server.
fn shell_word(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./-".contains(&byte)) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
