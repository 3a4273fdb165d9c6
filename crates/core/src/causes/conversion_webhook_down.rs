//! Conversion webhook down
//!
//! A Namespace or a CRD is being deleted, and custom objects in it cannot be listed or deleted, because their CRD's
//! conversion webhook fails. Get the webhook running again. Only for a CRD that is itself being deleted, and whose webhook
//! is gone for good, a command turns conversion off.

use serde_json::json;

use super::prelude::*;
use super::shared::{content, conversion};
use crate::api_failure::Blocker;
use crate::inventory::Unlisted;

pub(super) const CAUSE: Definition = Definition {
    rules: &[Rule::Deleting(rule)],
    needs: &[Kind::EndpointSlice],
    commands,
    advice: Advice {
        summary: "{object} is being deleted, and its objects cannot be read while the conversion webhook of {culprit} \
                  fails.",
        fix: "Get that webhook running again, with a certificate that the CRD trusts, and the deletion goes on by \
              itself. If it is gone for good, and no object of the CRD is needed any more in any namespace, set \
              spec.conversion.strategy to None.",
        avoid: "Do not turn conversion off on a CRD that is still in use: its objects would be read in the wrong \
                schema, and lose fields when they are next written.",
        lasting_fix: "Delete custom objects and their CRDs before the operator that converts them.",
        runbook: "https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/",
    },
    ..Definition::ANY_OBJECT
};

fn rule<'a>(case: Case<'a>, object: AnyObject<'a>) -> Option<Assessment<'a>> {
    let named = content::holdups(object).and_then(|holdups| match holdups.blocker.as_ref()? {
        Blocker::ConversionFailed(kind) => Some(kind),
        _ => None,
    });
    // A CRD's own condition can lag, or say only that it timed out.
    let own = object.resource().and_then(|definition| Some((definition, definition.defines()?)));
    let (kind, confidence) = match (named, own) {
        (Some(kind), _) => (kind, Confidence::Confirmed),
        (None, Some((definition, api))) => {
            let is_dead = conversion::dead_converter(case, definition).is_some();
            match case.context.listed.unlisted.get(&api.kind) {
                Some((_, Unlisted::ConversionFailed)) => (&api.kind, Confidence::Likely),
                _ if !is_dead || case.context.listed.covers(&api.kind) => return None,
                // The operator that converts them is gone, and their finalizers may be what holds them.
                Some(_) => (&api.kind, Confidence::Possible),
                None if !conversion::is_surely_dead(case, definition) => (&api.kind, Confidence::Possible),
                None => (&api.kind, Confidence::Likely),
            }
        }
        (None, None) => return None,
    };
    let mut problem = content::problem(case, object, Cause::ConversionWebhookDown, confidence)?;
    conversion::blame(case, &mut problem, conversion::definition_name(case, kind));
    Some(problem.into())
}

fn commands(case: Case<'_>, problem: &Problem<'_>) -> Vec<Step> {
    let turn_off = || {
        let change = json!({"spec": {"conversion": {"strategy": "None", "webhook": null}}});
        let command = case.context.kubectl.merge_patch(&problem.root.reference(), "merge", change);
        let condition = "only if the webhook is gone for good; every object of this CRD is then deleted";
        (problem.confidence > Confidence::Possible).then_some(Step::RunIf(command, condition))
    };
    [Step::Describe].into_iter().chain(conversion::blamed(problem).map(Step::DescribeOther).or_else(turn_off)).collect()
}
