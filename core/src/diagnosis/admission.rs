//! Weighs a lead against the chance that admission refuses the write which would end it.

use super::{Case, Lead};
use crate::api_failure::Blocker;
use crate::cause::{Cause, Confidence};
use crate::context::Coverage;
use crate::lookup::{Probe, ProbeResult};
use crate::view::{Kind, Webhook};

const CONFIGURATIONS: [Kind; 2] = [Kind::ValidatingWebhookConfiguration, Kind::MutatingWebhookConfiguration];

/// A webhook that the write would be sent to. It may well be innocent.
#[derive(Clone, Copy)]
struct Suspect<'a> {
    kind: Kind,
    configuration: &'a str,
    webhook: &'a Webhook,
}

pub(super) fn weigh(case: Case<'_>, probe: &Probe, lead: &mut Lead<'_>) {
    let suspects = suspects(case, probe);
    for suspect in &suspects {
        let fact = format!("{} matches {}", suspect.webhook.name, probe.request());
        lead.saw(format!("{} {}", suspect.kind, suspect.configuration), "webhooks[].rules", fact);
    }
    let some_unseen = CONFIGURATIONS.iter().any(|kind| case.context.coverage_of_all(*kind) == Coverage::Unknown);
    let is_possible = some_unseen || !suspects.is_empty();
    let leads = lead.cause == Cause::AdmissionBlocked;
    let dry_run = format!("a dry run of the {}", probe.request());

    match case.probe_result(probe) {
        Some(ProbeResult::Refused(blocker)) => {
            lead.saw(&probe.object, "", format!("{dry_run} was refused: {blocker}"));
            take_lead(lead, Confidence::Confirmed, named_by(blocker, &suspects));
            lead.alternatives.clear();
        }
        // It speaks for the prober's identity alone, and a controller may be treated differently.
        Some(ProbeResult::Accepted) => {
            lead.saw(&probe.object, "", format!("{dry_run} was accepted"));
            stand_back(lead, is_possible || leads);
        }
        Some(ProbeResult::Inconclusive) | None => match unreachable(case, &suspects, lead) {
            Some((confidence, dead)) => take_lead(lead, confidence, culprit(&dead)),
            None if leads && !suspects.is_empty() => lead.culprit = culprit(&suspects),
            None if leads && some_unseen => take_lead(lead, Confidence::Possible, None),
            None => stand_back(lead, is_possible || leads),
        },
    }
}

fn take_lead(lead: &mut Lead<'_>, confidence: Confidence, culprit: Option<String>) {
    let before = std::mem::replace(&mut lead.cause, Cause::AdmissionBlocked);
    lead.doubt(before);
    lead.confidence = confidence;
    lead.culprit = culprit;
    // Its write is the one that is being refused.
    lead.remedy = None;
}

fn stand_back(lead: &mut Lead<'_>, stays_possible: bool) {
    if lead.cause == Cause::AdmissionBlocked {
        lead.cause = Cause::Unexplained;
        lead.confidence = Confidence::Possible;
    }
    if stays_possible {
        lead.doubt(Cause::AdmissionBlocked);
    }
}

fn suspects<'a>(case: Case<'a>, probe: &Probe) -> Vec<Suspect<'a>> {
    let Some(metadata) = case.metadata(&probe.object.uid) else { return Vec::new() };
    let namespace = case.context.namespace(&metadata.namespace);
    let webhooks = case.context.webhooks().filter(|(_, _, webhook)| {
        let in_namespace = match namespace {
            Some(namespace) => webhook.namespace_selector.selects(&namespace.metadata.labels),
            None => webhook.namespace_selector.may_select("kubernetes.io/metadata.name", &metadata.namespace),
        };
        in_namespace
            && webhook.object_selector.selects(&metadata.labels)
            && webhook.rules.iter().any(|rule| rule.covers(probe.request()))
    });
    webhooks.map(|(kind, configuration, webhook)| Suspect { kind, configuration, webhook }).collect()
}

/// The suspects that fail closed and have nothing to answer for them.
fn unreachable<'a>(
    case: Case<'_>,
    suspects: &[Suspect<'a>],
    lead: &mut Lead<'_>,
) -> Option<(Confidence, Vec<Suspect<'a>>)> {
    let coverage = case.context.coverage_of_all(Kind::EndpointSlice);
    let mut confidence = None;
    let mut dead = Vec::new();
    for suspect in suspects.iter().filter(|suspect| suspect.webhook.fails_closed()) {
        let Some(service) = &suspect.webhook.client_config.service else { continue };
        let certainty = match (case.context.has_ready_endpoint(service), coverage) {
            (Some(false), Coverage::Complete | Coverage::Dump) => Confidence::Likely,
            // The Service is gone, or is an ExternalName, which never has endpoints.
            (None, Coverage::Complete) => Confidence::Possible,
            _ => continue,
        };
        let fact = format!("has no ready endpoint, and {} fails closed", suspect.webhook.name);
        lead.saw(format!("Service {}/{}", service.namespace, service.name), "", fact);
        confidence = confidence.max(Some(certainty));
        dead.push(*suspect);
    }
    Some((confidence?, dead))
}

fn named_by(blocker: &Blocker, suspects: &[Suspect<'_>]) -> Option<String> {
    match blocker {
        Blocker::WebhookDenied(name) | Blocker::WebhookUnreachable(name) => Some(format!("webhook/{name}")),
        Blocker::PolicyDenied(name) => Some(format!("policy/{name}")),
        Blocker::ImmutableFieldChanged | Blocker::FinalizerPutBack => {
            let mutating = suspects.iter().filter(|suspect| suspect.kind == Kind::MutatingWebhookConfiguration);
            culprit(&mutating.copied().collect::<Vec<_>>())
        }
    }
}

/// Where the evidence cannot choose among several, it names them all.
fn culprit(suspects: &[Suspect<'_>]) -> Option<String> {
    let mut names: Vec<String> = suspects.iter().map(|suspect| format!("webhook/{}", suspect.webhook.name)).collect();
    names.sort();
    names.dedup();
    (!names.is_empty()).then(|| names.join(" or "))
}
