//! `remove-finalizer`. Whatever clean-up the finalizer stands for is skipped.

use super::{Ruling, TOO_EARLY, Write, allowed, refused};
use crate::diagnosis::finalizer::{FOREGROUND, ORPHAN};
use crate::diagnosis::{Case, Reading, read_member};
use crate::remedy::Remedy;
use crate::view::{Meta, TRACKING_FINALIZER};

pub(super) fn check(case: Case<'_>, object: &Meta, name: &str) -> Ruling {
    match name {
        ORPHAN => return refused("without orphan, the dependents that were meant to be kept would be deleted"),
        TRACKING_FINALIZER if case.family.pod(&object.uid).is_none_or(|pod| pod.job().is_some()) => {
            return refused(
                "the Job's tracking finalizer is for release-finalizer, whose guard keeps work from running twice",
            );
        }
        _ if !object.is_deleting() => return refused("the object is not being deleted"),
        _ if !object.holds(name) => return Ruling::Unneeded,
        FOREGROUND if !case.sees_every_pod() || case.dependents(&object.uid).next().is_some() => {
            return refused("a Pod that it waits for is left, or may be");
        }
        _ => {}
    }
    let Reading::Suspect(lead) = read_member(case, &object.uid) else { return refused(NOT_THE_HOLDER) };
    if Remedy::for_cause(&lead.cause) != [Remedy::RemoveFinalizer] || lead.finalizer() != Some(name) {
        return refused(NOT_THE_HOLDER);
    }
    if !case.is_due_or_blocked(&lead) {
        return refused(TOO_EARLY);
    }
    let danger = match name {
        FOREGROUND => "the object goes before any dependent of another kind that it still waits for".to_owned(),
        _ => format!("the clean-up that {name} stands for is skipped"),
    };
    allowed(Write::RemoveFinalizer(name.to_owned()), "", [Some(danger)])
}

const NOT_THE_HOLDER: &str = "the diagnosis is not that this finalizer holds the object";
