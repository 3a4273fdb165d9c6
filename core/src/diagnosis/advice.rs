//! What to tell the person who reads a finding.

use serde_json::{Value, json};
use uuid::Uuid;

use super::Case;
use crate::cause::Cause;
use crate::finding::{Advice, Finding, ObjectRef};
use crate::guard::{self, Ruling, Write};
use crate::lookup::{FreeingWrite, Probe};
use crate::view::TRACKING_FINALIZER;

pub(super) fn advice(case: Case<'_>, finding: &Finding, probe: Option<&Probe>) -> Advice {
    let object = &finding.object;
    let mut commands = remedy_commands(case, finding);
    let [summary, fix, avoid, lasting_fix] = match finding.cause {
        Cause::JobFinalizerLeaked => [
            format!("{object} keeps the Job controller's finalizer although its Job is over, so it cannot be deleted."),
            "Remove that one finalizer from the Pod. Its Job starts no more Pods, so nothing runs again.".into(),
            "Do not edit the Job's finalizers: that leaves the Pod as it is.".into(),
            "Upgrade the control plane. Most such leaks were fixed by 1.25, and the later fixes also clear Pods leaked before.".into(),
        ],
        Cause::AdmissionBlocked => {
            commands.extend(probe.map(|probe| dry_run(case, probe)));
            admission(finding, probe)
        }
        Cause::PodPhaseFlip => [
            format!("{object} recorded a Pod under one outcome, and the Pod has since changed to the other. Every status update of the Job is now refused as a duplicate."),
            "Remove the tracking finalizer from that Pod, so that the Job keeps the outcome it first recorded.".into(),
            "Do not release the Job's other Pods: one that is not yet recorded would run again.".into(),
            "Upgrade the kubelets to 1.28.14, 1.29.9, 1.30.5, 1.31.1 or later, which keep a finished Pod's phase across a restart.".into(),
        ],
        Cause::KubeletTerminationStalled => [
            format!("{object} is being deleted and no container of it is running, but the kubelet has not sent the final delete."),
            "Check that the Node is ready and has released the Pod's volumes, then delete the Pod with no grace period.".into(),
            "Do not force-delete a Pod whose containers may still run: its replacement would run beside it.".into(),
            "Look for the Pod in the kubelet's log. If it recurs, upgrade that Node's kubelet.".into(),
        ],
        Cause::FinishedNotCleaned => [
            format!("{object} has finished, and nothing has deleted it."),
            "Delete it with background propagation, which takes its Pods along.".into(),
            "Do not delete it through the API with no propagation policy: its Pods would be orphaned.".into(),
            "Set spec.ttlSecondsAfterFinished on new Jobs. Where it is set, check that the TTL controller runs.".into(),
        ],
        Cause::Unexplained | Cause::Unknown(_) => {
            commands.push(kubectl("describe", object, ""));
            [
                format!("{object} is stuck, and no rule explains it."),
                "Start from the evidence, and from the object's events.".into(),
                "Do not clear its finalizers: that can run a Job's work twice, or skip a clean-up.".into(),
                String::new(),
            ]
        }
    };
    Advice { summary, fix, commands, avoid, lasting_fix }
}

fn admission(finding: &Finding, probe: Option<&Probe>) -> [String; 4] {
    let who =
        finding.culprit.as_ref().map_or("an admission webhook or policy".to_owned(), |name| name.replace('/', " "));
    let request = probe.map_or("write".to_owned(), |probe| probe.request().to_string());
    [
        format!("{} is held by admission: the {request} that would free it does not get past {who}.", finding.object),
        format!(
            "Mend {who}, or exempt this write from it. The controller then retries by itself. The dry run changes nothing, and shows the refusal."
        ),
        "Do not force-delete it or clear its finalizers: those writes pass through admission too.".into(),
        format!(
            "Have {who} admit writes that only remove a finalizer or finish a deletion. No upgrade of Kubernetes helps."
        ),
    ]
}

/// The writes of the offered remedies, for someone who makes them by hand.
fn remedy_commands(case: Case<'_>, finding: &Finding) -> Vec<String> {
    let mut commands = Vec::new();
    for offer in &finding.remedies {
        for target in &offer.targets {
            let Ruling::Allowed(clearance) = guard::check(case, &offer.remedy, &target.uid) else { continue };
            match clearance.write {
                Write::ReleaseFinalizer => commands.push(remove_finalizer(case, target, TRACKING_FINALIZER)),
                Write::NudgeJob => {
                    commands.push(kubectl("annotate", &finding.object, "--overwrite unstick.dev/nudge=\"$(date +%s)\""))
                }
                Write::MarkFailed => {
                    commands.push(kubectl(
                        "patch",
                        target,
                        r#"--subresource=status --type=merge -p '{"status":{"phase":"Failed"}}'"#,
                    ));
                    commands.push(kubectl("delete", target, "--grace-period=0 --force"));
                }
                Write::ForceDelete => commands.push(kubectl("delete", target, "--grace-period=0 --force")),
                Write::DeleteInBackground => commands.push(kubectl("delete", target, "--cascade=background")),
            }
        }
    }
    commands
}

fn dry_run(case: Case<'_>, probe: &Probe) -> String {
    match &probe.write {
        FreeingWrite::RemoveFinalizer(name) => {
            format!("{} --dry-run=server", remove_finalizer(case, &probe.object, name))
        }
        FreeingWrite::Delete => kubectl("delete", &probe.object, "--dry-run=server"),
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
