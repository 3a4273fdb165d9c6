//! A Job whose Pods are all stuck in the same way, for each way that there is.

use std::ops::Range;

use serde_json::{Value, json};
use unstick_core::cause::Cause;
use unstick_core::time::Time;
use unstick_core::view::TRACKING_FINALIZER;
use uuid::Uuid;

use crate::bench::specimen::PODS_PER_NODE;
use crate::json::Edit;

const CREATED: &str = "2025-01-01T00:00:00Z";
const ENDED: &str = "2025-01-01T06:00:00Z";

pub fn now() -> Time {
    "2025-03-01T12:00:00Z".parse().expect("it is a time")
}

pub struct State {
    pub name: &'static str,
    pub cause: Cause,
    /// The finding is on the Job, and not on each Pod.
    pub is_on_job: bool,
    pod: Value,
    /// For the Job of the Pods with these numbers. Null for a Job that is gone.
    job: fn(Range<usize>) -> Value,
    /// `Ready` of every Node, or `None` for no Nodes.
    nodes: Option<&'static str>,
    more: Vec<Value>,
}

/// In no order, as real ones are.
fn uid(kind: u64, number: usize) -> Uuid {
    Uuid::from_u64_pair((number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15), kind)
}

fn object(kind: &str, name: &str, uid: Uuid) -> Value {
    let metadata =
        json!({"name": name, "namespace": "train", "uid": uid, "resourceVersion": "1", "creationTimestamp": CREATED});
    json!({"kind": kind, "metadata": metadata})
}

impl State {
    fn new(name: &'static str, cause: Cause, pod: Value) -> Self {
        Self { name, cause, is_on_job: false, pod, job: |_| json!({}), nodes: Some("True"), more: Vec::new() }
    }

    fn of_job(self, job: fn(Range<usize>) -> Value) -> Self {
        Self { job, ..self }
    }

    fn on_job(self) -> Self {
        Self { is_on_job: true, ..self }
    }

    fn beside(self, more: impl Into<Vec<Value>>) -> Self {
        Self { more: more.into(), ..self }
    }

    /// The surroundings, the Jobs, and then the Pods.
    pub fn objects(&self, pods: usize, per_job: usize) -> impl Iterator<Item = Value> {
        let job_name = move |number: usize| format!("job-{}", number / per_job);
        let node_name = |number: usize| format!("node-{}", number / PODS_PER_NODE);
        let nodes = (0..pods).step_by(PODS_PER_NODE).filter_map(move |number| {
            let ready = json!({"type": "Ready", "status": self.nodes?, "lastTransitionTime": CREATED});
            Some(object("Node", &node_name(number), uid(0, number)).with(json!({"status": {"conditions": [ready]}})))
        });
        let jobs = (0..pods).step_by(per_job).filter_map(move |first| {
            let own = Some((self.job)(first..first + per_job)).filter(|own| !own.is_null())?;
            let job = object("Job", &job_name(first), uid(1, first / per_job));
            Some(job.with(json!({"spec": {"backoffLimit": 1000}, "status": {"uncountedTerminatedPods": {}}})).with(own))
        });
        let pods = (0..pods).map(move |number| {
            let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": job_name(number), "uid": uid(1, number / per_job), "controller": true});
            let annotations = json!({"batch.kubernetes.io/job-completion-index": (2 * number).to_string()});
            let usual = json!({
                "metadata": {"ownerReferences": [owner], "finalizers": [TRACKING_FINALIZER], "annotations": annotations},
                "spec": {"nodeName": node_name(number), "restartPolicy": "Never", "containers": [{"name": "main", "image": "work:1"}]},
            });
            object("Pod", &format!("pod-{number}"), uid(2, number)).with(usual).with(self.pod.clone())
        });
        self.more.iter().cloned().chain(nodes).chain(jobs).chain(pods)
    }
}

fn in_state(phase: &str, state: Value) -> Value {
    json!({"status": {"phase": phase, "startTime": CREATED, "containerStatuses": [{"name": "main", "state": state}]}})
}

fn terminated(exit_code: i32) -> Value {
    json!({"terminated": {"exitCode": exit_code, "startedAt": ENDED, "finishedAt": ENDED}})
}

fn deleted(grace: i64, finalizers: &[&str]) -> Value {
    json!({"metadata": {"deletionTimestamp": ENDED, "deletionGracePeriodSeconds": grace, "finalizers": finalizers}})
}

fn complete(_: Range<usize>) -> Value {
    json!({"status": {"conditions": [{"type": "Complete", "status": "True", "lastTransitionTime": ENDED}]}})
}

fn recorded(pods: Range<usize>) -> Value {
    json!({"status": {"uncountedTerminatedPods": {"succeeded": Vec::from_iter(pods.map(|number| uid(2, number)))}}})
}

pub fn unschedulable() -> State {
    let refusal = json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "Insufficient nvidia.com/gpu"});
    let pod = json!({"spec": {"nodeName": ""}, "status": {"phase": "Pending", "conditions": [refusal]}});
    State { nodes: None, ..State::new("Unschedulable", Cause::PodUnschedulable, pod) }
}

pub fn all() -> Vec<State> {
    let running = || in_state("Running", json!({"running": {"startedAt": CREATED}}));
    let (succeeded, failed) = (|| in_state("Succeeded", terminated(0)), || in_state("Failed", terminated(1)));
    let released = || succeeded().with(json!({"metadata": {"finalizers": []}}));
    let crashing = json!({"name": "main", "restartCount": 50, "state": {"waiting": {}}, "lastState": terminated(1)});
    let beside_proxy = json!({
        "spec": {"containers": [{"name": "main"}, {"name": "istio-proxy"}]},
        "status": {"containerStatuses": [{"name": "main", "state": terminated(0)}, {"name": "istio-proxy", "state": {"running": {}}}]},
    });
    let mounts = || json!({"spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}});
    let claim = || object("PersistentVolumeClaim", "data", uid(3, 0));
    let provisioned =
        json!({"metadata": {"annotations": {"volume.kubernetes.io/storage-provisioner": "disk.csi.example.com"}}});
    let daemon_set =
        json!({"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "disk-csi", "uid": uid(4, 0), "controller": true});
    let driver = object("Pod", "driver", uid(5, 0))
        .with(json!({"metadata": {"ownerReferences": [daemon_set]}, "spec": {"nodeName": "other"}}))
        .with(json!({"status": {"phase": "Running"}}));
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["pods"]});
    let webhook = || {
        [object("ValidatingWebhookConfiguration", "policy", uid(6, 0))
            .with(json!({"webhooks": [{"name": "a.example.com", "rules": [rule]}]}))]
    };
    let namespace = object("Namespace", "train", uid(7, 0)).with(deleted(0, &[]));
    let every_other_index = |pods: Range<usize>| {
        let indexes: Vec<String> = pods.map(|number| (2 * number).to_string()).collect();
        json!({"status": {"completedIndexes": indexes.join(",")}})
    };
    let per_index = |pods: Range<usize>| json!({"spec": {"backoffLimitPerIndex": 1}, "status": {"failedIndexes": (2 * pods.start).to_string()}});
    vec![
        unschedulable(),
        State::new(
            "Cannot pull",
            Cause::PodCannotStart,
            in_state("Pending", json!({"waiting": {"reason": "ImagePullBackOff"}})),
        ),
        State::new(
            "Crash loop",
            Cause::PodCrashLooping,
            running()
                .with(json!({"spec": {"restartPolicy": "OnFailure"}, "status": {"containerStatuses": [crashing]}})),
        ),
        State::new("Held by a sidecar", Cause::SidecarBlocksCompletion, running().with(beside_proxy)),
        State::new("Leaked, Job finished", Cause::JobFinalizerLeaked, succeeded()).of_job(complete),
        State::new("Leaked, Job gone", Cause::JobFinalizerLeaked, succeeded()).of_job(|_| Value::Null),
        State::new("Behind a webhook, uncounted", Cause::AdmissionBlocked, succeeded())
            .of_job(recorded)
            .beside(webhook()),
        State::new("Behind a webhook, indexed", Cause::AdmissionBlocked, succeeded())
            .of_job(every_other_index)
            .beside(webhook()),
        State::new("Phase flip", Cause::PodPhaseFlip, failed()).of_job(recorded).on_job(),
        State::new("Not recorded", Cause::JobControllerStalled, succeeded()).on_job(),
        State::new("Not recorded, with a limit per index", Cause::JobControllerStalled, failed())
            .of_job(per_index)
            .on_job(),
        State::new("Kubelet stalled", Cause::KubeletTerminationStalled, succeeded().with(deleted(30, &[])))
            .of_job(complete),
        State::new("Kill failing", Cause::ContainerKillFailing, running().with(deleted(30, &[]))),
        State::new(
            "One volume not released",
            Cause::VolumeTeardownStalled,
            succeeded().with(deleted(30, &[])).with(mounts()),
        )
        .of_job(complete)
        .beside([claim().with(provisioned), driver]),
        State {
            nodes: Some("Unknown"),
            ..State::new("Nodes unreachable", Cause::NodeUnreachable, running().with(deleted(30, &[])))
        },
        State {
            nodes: Some("Unknown"),
            ..State::new("Nodes unreachable, none evicted", Cause::NodeUnreachable, running())
        },
        State { nodes: None, ..State::new("Nodes gone", Cause::NodeGone, running().with(deleted(30, &[]))) },
        State::new("Foreign finalizer", Cause::ForeignFinalizer, succeeded().with(deleted(0, &["example.com/keep"])))
            .of_job(complete),
        State::new(
            "Foreground deletion",
            Cause::ForegroundDeletionStalled,
            succeeded().with(deleted(0, &["foregroundDeletion"])),
        )
        .of_job(complete),
        State::new("Holding one claim", Cause::FinishedPodHoldsClaim, released().with(mounts()))
            .of_job(complete)
            .beside([claim().with(deleted(0, &["kubernetes.io/pvc-protection"]))]),
        State::new("Not cleaned", Cause::FinishedNotCleaned, released()).of_job(complete).on_job(),
        State::new("In a Namespace that is being deleted", Cause::Unexplained, running()).beside([namespace]),
    ]
}
