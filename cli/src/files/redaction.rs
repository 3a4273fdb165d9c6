//! Makes up for values that were replaced by `<removed>` or the like before a file was shared.

use std::collections::HashMap;

use serde_json::Value;
use unstick_core::view::{Kind, Object};

/// Begins a UID that stands in for a missing one.
const STAND_IN: &str = "unknown:";

pub fn is_placeholder(text: &str) -> bool {
    let word = text.trim_matches(['<', '>', '[', ']', '*']);
    let is_marked = word.len() < text.len() || word.bytes().all(|byte| byte.is_ascii_uppercase());
    is_marked
        && !text.is_empty()
        && ["", "removed", "redacted", "hidden", "omitted"].contains(&word.to_lowercase().as_str())
        && text != "*"
}

/// Clears placeholders out of an object. Returns the field at fault if one hid what a diagnosis turns on.
pub fn mend(kind: Kind, object: &mut Value) -> Option<&'static str> {
    let decisive = [
        ("metadata.finalizers", "/metadata/finalizers"),
        ("metadata.deletionTimestamp", "/metadata/deletionTimestamp"),
        ("status.uncountedTerminatedPods", "/status/uncountedTerminatedPods"),
    ];
    let hidden = decisive
        .into_iter()
        .find(|(_, path)| kind.is_workload() && object.pointer(path).is_some_and(holds_placeholder));
    clear(object);
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        let text = |value: Option<&Value>| value.and_then(Value::as_str).unwrap_or_default().to_owned();
        let namespace = text(metadata.get("namespace"));
        let stand_in =
            |kind: &str, name: Option<&Value>| Value::from(format!("{STAND_IN}{kind}/{namespace}/{}", text(name)));
        let own = stand_in(&kind.to_string(), metadata.get("name"));
        metadata.entry("uid").or_insert(own);
        let owners = metadata.get_mut("ownerReferences").and_then(Value::as_array_mut);
        for owner in owners.into_iter().flatten().filter_map(Value::as_object_mut) {
            let uid = stand_in(&text(owner.get("kind")), owner.get("name"));
            owner.entry("uid").or_insert(uid);
        }
    }
    hidden.map(|(field, _)| field)
}

fn holds_placeholder(value: &Value) -> bool {
    match value {
        Value::String(text) => is_placeholder(text),
        Value::Array(items) => items.iter().any(holds_placeholder),
        Value::Object(fields) => fields.values().any(holds_placeholder),
        _ => false,
    }
}

/// A name is still a name, and a label or an annotation is still there, whatever its value became.
fn clear(value: &mut Value) {
    let is_blank = |value: &Value| value.as_str().is_some_and(is_placeholder);
    match value {
        Value::Array(items) => {
            items.retain(|item| !is_blank(item));
            items.iter_mut().for_each(clear);
        }
        Value::Object(fields) => fields.retain(|name, value| {
            if !matches!(name.as_str(), "labels" | "annotations") {
                clear(value);
            }
            !is_blank(value) || matches!(name.as_str(), "name" | "namespace" | "nodeName" | "claimName")
        }),
        _ => {}
    }
}

/// Where a UID is missing on either side, a Pod's Job is found by name, or it would seem to be gone.
pub fn reunite_families(objects: &mut [Object]) {
    let jobs = objects.iter().filter(|object| object.kind() == Kind::Job).map(Object::metadata);
    let jobs: HashMap<_, _> = jobs.map(|job| ((job.namespace.clone(), job.name.clone()), job.uid.clone())).collect();
    for object in objects {
        let Object::Pod(pod) = object else { continue };
        for owner in pod.metadata.owner_references.iter_mut().filter(|owner| owner.is(Kind::Job)) {
            let uid = jobs.get(&(pod.metadata.namespace.clone(), owner.name.clone()));
            if let Some(uid) = uid.filter(|uid| uid.starts_with(STAND_IN) || owner.uid.starts_with(STAND_IN)) {
                owner.uid.clone_from(uid);
            }
        }
    }
}

/// A Pod's Node then only seems to be missing from the file's Nodes.
pub fn hides_node_names(objects: &[Object]) -> bool {
    objects.iter().any(|object| match object {
        Object::Pod(pod) => is_placeholder(&pod.spec.node_name),
        Object::Node(node) => is_placeholder(&node.metadata.name),
        _ => false,
    })
}
