//! The remedies of a finding. The same guards run before a write, so an offer carries the risk that the collector will find.

use std::collections::BTreeMap;

use super::{Case, Lead, Root, finalizer};
use crate::finding::{ObjectRef, Offer};
use crate::guard::{self, Clearance, Order, Ruling};
use crate::lookup::ProbeResult;
use crate::remedy::Remedy;
use crate::view::{Job, Pod};

pub(super) fn offers(case: Case<'_>, lead: &Lead<'_>) -> Vec<Offer> {
    Remedy::for_cause(&lead.cause).iter().flat_map(|remedy| offers_of(case, lead, remedy)).collect()
}

fn offers_of(case: Case<'_>, lead: &Lead<'_>, remedy: &Remedy) -> Vec<Offer> {
    let finalizer = lead.finalizer().filter(|_| matches!(remedy, Remedy::RemoveFinalizer | Remedy::ReleaseViaStatus));
    let mut alike: BTreeMap<_, Vec<ObjectRef>> = BTreeMap::new();
    for target in targets(case, lead, remedy) {
        if let Ruling::Allowed(Clearance { write, risk, reason }) =
            guard::check(case, Order { remedy, uid: &target.uid, finalizer })
        {
            alike.entry((risk, write, reason)).or_default().push(target);
        }
    }
    let refuser = lead.culprit.as_ref().filter(|_| *remedy == Remedy::ReleaseViaStatus);
    let refuser =
        refuser.map(|culprit| format!("{culprit} is taken to refuse the plain write, and ")).unwrap_or_default();
    let offers = alike.into_iter().map(|((risk, write, reason), targets)| Offer {
        remedy: remedy.clone(),
        risk,
        risk_reason: format!("{refuser}{reason}"),
        write: write.to_string(),
        finalizer: finalizer.map(str::to_owned),
        targets,
    });
    offers.collect()
}

fn targets(case: Case<'_>, lead: &Lead<'_>, remedy: &Remedy) -> Vec<ObjectRef> {
    let is_let_through =
        || lead.probes.first().is_some_and(|probe| case.probe_result(probe) == Some(&ProbeResult::Accepted));
    match (remedy, lead.root) {
        (Remedy::Nudge | Remedy::DeleteJob, _) => case.family.job().map(Job::reference).into_iter().collect(),
        (Remedy::ReleaseViaStatus, _) if is_let_through() => Vec::new(),
        // A live Job is held by the Pods that have flipped, and by no finalizer of its own.
        (Remedy::ReleaseFinalizer | Remedy::ReleaseViaStatus, Root::Job(job)) if job.is_live() => {
            case.family.pods().filter(|pod| finalizer::flip(case, job, pod).is_some()).map(Pod::reference).collect()
        }
        (_, root) => vec![root.reference()],
    }
}
