//! Leaves word of a write in the cluster, for someone who has only kubectl.

use serde_json::json;
use unstick_cluster::{Error, Reader, request};
use unstick_core::finding::ObjectRef;
use unstick_core::protocol::ActionTarget;
use unstick_core::time::stamp;
use unstick_core::view::Kind;

/// The Event is named after the target, so there is never a second.
pub async fn record(reader: &Reader, kind: Kind, target: &ActionTarget, done: &str) -> Result<(), Error> {
    let ObjectRef { namespace, name, uid, .. } = &target.object;
    let (event_name, now) = (format!("unstick.{}", target.id), stamp(reader.now()));
    let api_version = if kind == Kind::Job { "batch/v1" } else { "v1" };
    let event = json!({
        "metadata": {"name": event_name},
        "involvedObject": {"apiVersion": api_version, "kind": kind.to_string(), "namespace": namespace, "name": name, "uid": uid},
        "type": "Normal",
        "reason": if target.retention.is_some() { "UnstickRetention" } else { "UnstickRemedy" },
        "message": format!("{} of remediation {}: {done}", target.remedy, target.remediation_id),
        "source": {"component": "unstick-collector"},
        "firstTimestamp": now, "lastTimestamp": now, "count": 1,
    });
    match reader.call(request::create_event(namespace, &event_name, &event)?).await {
        Err(error) if error.code() != Some(409) => Err(error),
        _ => Ok(()),
    }
}
