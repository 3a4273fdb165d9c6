//! The narrowest change to admission that lets a freeing write through.

use crate::api_failure::{Blocker, EnginePolicy};
use crate::diagnosis::Case;
use crate::lookup::{FreeingWrite, Probe};

/// Nothing else may change in the same write, or the exception would be a way round the policy.
const ONLY_FINALIZERS_REMOVED: &str = "request.operation == 'UPDATE' && object.spec == oldObject.spec \
    && object.metadata.?labels.orValue({}) == oldObject.metadata.?labels.orValue({}) \
    && object.metadata.?annotations.orValue({}) == oldObject.metadata.?annotations.orValue({}) \
    && size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([]))";
const ALREADY_DELETED: &str = "request.operation == 'DELETE' && has(oldObject.metadata.deletionTimestamp)";
const CONTROLLERS: [&str; 4] =
    ["job-controller", "generic-garbage-collector", "namespace-controller", "ttl-after-finished-controller"];

pub(super) fn of(case: Case<'_>, probe: &Probe, blocker: Option<&Blocker>) -> String {
    let operation = probe.request().operation;
    if let Some(Blocker::WebhookDenied(_, Some(EnginePolicy::Kyverno { policy, rule }))) = blocker {
        let subjects: String = CONTROLLERS
            .map(|name| format!("\n          - {{kind: ServiceAccount, namespace: kube-system, name: {name}}}"))
            .concat();
        return format!(
            "# Kyverno rewrites its webhook configurations, so the exception goes to the policy.\n\
             apiVersion: kyverno.io/v2\nkind: PolicyException\nmetadata:\n  name: let-controllers-finish\n  namespace: {namespace}\n\
             spec:\n  background: false\n  exceptions:\n    - policyName: {policy}\n      ruleNames: [{rule}]\n  match:\n    any:\n      \
             - resources:\n          kinds: [{kind}]\n          namespaces: [{namespace}]\n          operations: [{operation}]\n        subjects:{subjects}\n",
            namespace = probe.object.namespace,
            kind = probe.kind,
        );
    }
    let is_deleting = case.metadata(&probe.object.uid).is_some_and(|object| object.is_deleting());
    let exempt = match probe.write {
        FreeingWrite::RemoveFinalizer(_) => ONLY_FINALIZERS_REMOVED.to_owned(),
        FreeingWrite::Delete if is_deleting => ALREADY_DELETED.to_owned(),
        FreeingWrite::Delete | FreeingWrite::UpdateStatus => {
            let accounts = CONTROLLERS.map(|name| format!(", 'system:serviceaccount:kube-system:{name}'")).concat();
            format!(
                "request.operation == '{operation}' && request.userInfo.username in ['system:kube-controller-manager'{accounts}]"
            )
        }
    };
    format!(
        "# Add this to the webhook's entry, or to the policy's spec. Before Kubernetes 1.29, take {operation} out of its rules instead.\n\
         matchConditions:\n  - name: let-stuck-objects-go\n    expression: \"!({exempt})\"\n"
    )
}
