//! Weighs a lead against the chance that admission refuses a write which would end it.

use super::suspects::{self, Suspect, culprit};
use super::{Case, Lead};
use crate::api_failure::Blocker;
use crate::cause::{Cause, Confidence};
use crate::context::Coverage;
use crate::lookup::{Probe, ProbeResult};
use crate::view::Kind;

/// Where admission comes to lead, the write that it holds is left as the lead's only probe.
pub(super) fn weigh(case: Case<'_>, lead: &mut Lead<'_>) {
    let writes: Vec<(Probe, Vec<Suspect<'_>>)> =
        lead.probes.iter().map(|probe| (probe.clone(), suspects::of(case, probe))).collect();
    let Some((_, first_suspects)) = writes.first() else { return };
    lead.evidence.extend(writes.iter().flat_map(|(_, suspects)| suspects).map(|suspect| suspect.evidence.clone()));
    if writes.iter().any(|(probe, suspects)| was_refused(case, probe, suspects, lead)) {
        return;
    }
    let was_accepted = |probe| case.probe_result(probe) == Some(&ProbeResult::Accepted);
    for (probe, suspects) in &writes {
        if was_accepted(probe) {
            lead.saw(&probe.object, "", format!("a dry run of the {} was accepted", probe.request()));
        } else if has_dead_webhook(case, probe, suspects, lead) {
            return;
        }
    }
    // An accepted dry run speaks for the prober's identity alone, so it demotes a suspect and does not clear it.
    if lead.cause == Cause::AdmissionBlocked {
        lead.culprit = culprit(first_suspects);
        if first_suspects.is_empty() || was_accepted(&writes[0].0) {
            lead.cannot_tell_from([Cause::JobControllerStalled]);
        }
    } else if writes.iter().any(|(_, suspects)| !suspects.is_empty())
        || Kind::ADMISSION.iter().any(|kind| case.context.coverage_of_all(*kind) == Coverage::Unknown)
    {
        lead.doubt(Cause::AdmissionBlocked);
    }
}

fn take_lead(lead: &mut Lead<'_>, probe: &Probe, confidence: Confidence, culprit: Option<String>) {
    let before = std::mem::replace(&mut lead.cause, Cause::AdmissionBlocked);
    lead.doubt(before);
    (lead.confidence, lead.culprit, lead.probes) = (confidence, culprit, vec![probe.clone()]);
}

fn was_refused(case: Case<'_>, probe: &Probe, suspects: &[Suspect<'_>], lead: &mut Lead<'_>) -> bool {
    let Some(ProbeResult::Refused { blocker, audit_id }) = case.probe_result(probe) else { return false };
    let mut fact = format!("a dry run of the {} was refused: {blocker}", probe.request());
    let named = match blocker {
        Blocker::WebhookDenied(name, _) | Blocker::WebhookUnreachable(name) => Some(format!("webhook/{name}")),
        Blocker::PolicyDenied(name) => Some(format!("policy/{name}")),
        Blocker::ImmutableFieldChanged | Blocker::FinalizerPutBack => {
            let mutating: Vec<_> =
                suspects.iter().filter(|suspect| suspect.kind == Kind::MutatingWebhookConfiguration).collect();
            if let Some(id) = audit_id.filter(|_| mutating.len() != 1) {
                fact += &format!(". The API server's audit log names the webhook, under Audit-Id {id}");
            }
            culprit(mutating)
        }
    };
    lead.saw(&probe.object, "", fact);
    take_lead(lead, probe, Confidence::Confirmed, named);
    lead.alternatives.clear();
    lead.blocker = Some(blocker.clone());
    true
}

/// A suspect fails closed, and has nothing to answer for it.
fn has_dead_webhook(case: Case<'_>, probe: &Probe, suspects: &[Suspect<'_>], lead: &mut Lead<'_>) -> bool {
    let coverage = case.context.coverage_of_all(Kind::EndpointSlice);
    let mut confidence = None;
    let mut dead = Vec::new();
    for (suspect, service) in suspects.iter().filter_map(|suspect| Some((suspect, suspect.depends_on?))) {
        let certainty = match (case.context.gates.has_ready_endpoint(service), coverage) {
            (Some(false), Coverage::Complete | Coverage::Dump) => Confidence::Likely,
            // The Service is gone, or is an ExternalName, which never has endpoints.
            (None, Coverage::Complete) => Confidence::Possible,
            _ => continue,
        };
        let fact = format!("has no ready endpoint, and {} fails closed", suspect.name.replace('/', " "));
        lead.saw(format!("Service {}/{}", service.namespace, service.name), "", fact);
        confidence = confidence.max(Some(certainty));
        dead.push(suspect);
    }
    let Some(confidence) = confidence else { return false };
    let floor = if lead.cause == Cause::AdmissionBlocked { lead.confidence } else { Confidence::Possible };
    take_lead(lead, probe, confidence.max(floor), culprit(dead));
    true
}
