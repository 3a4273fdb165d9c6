//! Builds the `kubectl` commands that Unstick prints. Each names its context where that is known, and one that writes
//! fails unless the object has the UID that was diagnosed.

use serde_json::{Value, json};

use crate::finding::ObjectRef;
use crate::redaction::is_object_name;
use crate::view::{AnyObject, ApiResource};

/// How kubectl reaches the cluster that was read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Kubectl {
    pub context: Option<String>,
    pub kubeconfig: Option<String>,
    /// The path in the API server's URL, as behind Rancher. `--raw` does not add it by itself.
    pub path_prefix: String,
}

impl Kubectl {
    fn program(&self) -> String {
        let flags = [("kubeconfig", &self.kubeconfig), ("context", &self.context)];
        let flags =
            flags.into_iter().filter_map(|(flag, value)| Some(format!(" --{flag} {}", shell_word(value.as_ref()?))));
        ["kubectl".to_owned()].into_iter().chain(flags).collect()
    }

    /// For a verb that changes nothing.
    pub(crate) fn read(&self, verb: &str, object: &ObjectRef, rest: &str) -> String {
        let resource = shell_word(&format!("{}/{}", object.kind.to_lowercase(), object.name));
        let namespace = match object.namespace.as_str() {
            "" => String::new(),
            name => format!(" -n {}", shell_word(name)),
        };
        format!("{} {verb} {resource}{namespace} {rest}", self.program()).trim_end().to_owned()
    }

    /// Like those below, it is `None` for an object whose identity a file has hidden.
    pub(crate) fn json_patch(&self, object: &ObjectRef, flags: &str, steps: Vec<Value>) -> Option<String> {
        Some(self.guarded_patch(object, flags, [vec![test("/metadata/uid", uid_of(object)?)], steps].concat()))
    }

    /// The first step must test a UID that only the right object has.
    pub(crate) fn guarded_patch(&self, object: &ObjectRef, flags: &str, steps: Vec<Value>) -> String {
        self.read("patch", object, &format!("--type=json -p {} {flags}", shell_word(&Value::from(steps).to_string())))
    }

    /// The UID cannot be changed, so the API server refuses this patch on any other object.
    pub(crate) fn merge_patch(&self, object: &ObjectRef, kind: &str, mut change: Value) -> Option<String> {
        change["metadata"]["uid"] = json!(uid_of(object)?);
        Some(self.read("patch", object, &format!("--type={kind} -p {}", shell_word(&change.to_string()))))
    }

    /// Leaves its dependents to the garbage collector. Only `--raw` can send a precondition.
    pub(crate) fn delete(&self, object: AnyObject<'_>, options: Value) -> Option<String> {
        self.delete_at(&object.api(), &object.reference(), options)
    }

    pub(crate) fn delete_at(&self, api: &ApiResource, object: &ObjectRef, mut options: Value) -> Option<String> {
        [&api.plural, &api.version].into_iter().all(|part| is_object_name(part)).then_some(())?;
        (api.group.is_empty() || is_object_name(&api.group)).then_some(())?;
        options["preconditions"] = json!({"uid": uid_of(object)?});
        options["propagationPolicy"] = json!("Background");
        let path = format!("{}{}/{}", self.path_prefix, api.path(&object.namespace), object.name);
        let (options, path) = (shell_word(&options.to_string()), shell_word(&path));
        Some(format!("echo {options} | {} delete --raw {path} -f - > /dev/null", self.program()))
    }

    pub(crate) fn exec(&self, pod: &ObjectRef, rest: &str) -> Option<String> {
        self.if_same(pod, &self.read("exec", pod, rest))
    }

    /// `witness` is an object that only the right cluster has.
    pub(crate) fn apply(&self, witness: &ObjectRef, manifest: &Value) -> Option<String> {
        self.if_same(witness, &format!("echo {} | {} apply -f -", shell_word(&manifest.to_string()), self.program()))
    }

    /// For a command that takes no precondition.
    fn if_same(&self, object: &ObjectRef, command: &str) -> Option<String> {
        let read = self.read("get", object, "-o jsonpath='{.metadata.uid}'");
        Some(format!("{read} | grep -x {} && {command}", uid_of(object)?))
    }
}

/// A step of a JSON patch that fails it unless the field has this value.
pub(crate) fn test(path: &str, value: &str) -> Value {
    json!({"op": "test", "path": path, "value": value})
}

/// Names from a file are not checked by any API server, and must not steer a request to another path.
fn uid_of(object: &ObjectRef) -> Option<&str> {
    let is_namespaced = !object.namespace.is_empty() || matches!(object.kind.as_str(), "Pod" | "Job" | "CronJob");
    let is_known = is_object_name(&object.uid)
        // Roles and their bindings can have colons in their names.
        && is_object_name(&object.name.replace(':', "-"))
        && is_object_name(&object.kind.to_ascii_lowercase())
        && (!is_namespaced || is_object_name(&object.namespace));
    is_known.then_some(&object.uid)
}

pub(crate) fn shell_word(text: &str) -> String {
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./-_:@".contains(&byte)) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_write_is_printed_for_a_kind_that_only_looks_like_a_known_one() {
        let patch = |kind: &str| {
            let object = ObjectRef { kind: kind.into(), namespace: "a".into(), name: "b".into(), uid: "c".into() };
            Kubectl::default().json_patch(&object, "", Vec::new())
        };
        assert!(patch("Kafka").is_some());
        // The Kelvin sign, whose lower case is an ASCII k.
        assert_eq!(patch("\u{212a}afka"), None);
    }
}
