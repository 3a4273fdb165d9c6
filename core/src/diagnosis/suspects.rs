//! The webhooks and policies that a write would be sent to. Any of them may well be innocent.

use super::Case;
use crate::finding::Evidence;
use crate::lookup::Probe;
use crate::view::{Kind, ServiceRef, Subject};

pub(super) struct Suspect<'a> {
    pub kind: Kind,
    /// `webhook/NAME` or `policy/NAME`.
    pub name: String,
    /// The Service whose absence would make it refuse everything.
    pub depends_on: Option<&'a ServiceRef>,
    pub evidence: Evidence,
}

pub(super) fn of<'a>(case: Case<'a>, probe: &Probe) -> Vec<Suspect<'a>> {
    let Some(object) = case.metadata(&probe.object.uid) else { return Vec::new() };
    let subject = Subject { request: probe.request(), object, namespace: case.context.namespace(&object.namespace) };
    let gates = &case.context.gates;
    let matches = |has_conditions: bool| {
        format!(
            "matches {}{}",
            subject.request,
            if has_conditions { ", unless its matchConditions exempt this write" } else { "" }
        )
    };
    let webhooks =
        gates.webhooks().filter(|(_, _, webhook)| webhook.matches(subject)).map(|(kind, configuration, webhook)| {
            let has_conditions = !webhook.match_conditions.is_empty();
            Suspect {
                kind,
                name: format!("webhook/{}", webhook.name),
                depends_on: webhook.client_config.service.as_ref().filter(|_| webhook.fails_closed()),
                evidence: Evidence::new(
                    format!("{kind} {configuration}"),
                    "webhooks[].rules",
                    format!("{} {}", webhook.name, matches(has_conditions)),
                ),
            }
        });
    let enforced = gates
        .policies()
        .filter(|policy| policy.matches(subject) && gates.bindings().any(|binding| binding.enforces(policy, subject)));
    let policies = enforced.map(|policy| {
        let kind = Kind::ValidatingAdmissionPolicy;
        let evidence = Evidence::new(
            format!("{kind} {}", policy.metadata.name),
            "spec.matchConstraints",
            matches(!policy.spec.match_conditions.is_empty()),
        );
        Suspect { kind, name: format!("policy/{}", policy.metadata.name), depends_on: None, evidence }
    });
    webhooks.chain(policies).collect()
}

/// Where the evidence cannot choose among several, it names them all.
pub(super) fn culprit<'s>(suspects: impl IntoIterator<Item = &'s Suspect<'s>>) -> Option<String> {
    let names: std::collections::BTreeSet<&str> = suspects.into_iter().map(|suspect| suspect.name.as_str()).collect();
    // The server indexes a culprit, so its length is bounded.
    (!names.is_empty()).then(|| names.into_iter().take(7).collect::<Vec<_>>().join(" or "))
}
