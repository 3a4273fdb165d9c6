//! Counts, times and rates by group.
//!
//! - **When.** A finding counts at the time that it was found. Days are UTC. Exposure is kept by the hour, and each hour
//!   that the range touches counts whole.
//! - **Under which version.** The one that it got stuck under, even if its cluster is upgraded while the incident lasts.
//!   That is the kubelet's for `kubelet-termination-stalled`, `container-kill-failing`, `volume-teardown-stalled`,
//!   `pod-cannot-start` and a Pod that flips to Failed, and otherwise, or if the Node was not seen, the control plane's.
//! - **Rates.** The causes that hold up a deletion, and `unexplained`, count over the Pods that were deleted, and the
//!   others over the batch Pods that finished. A group of several causes adds their rates. Collectors count nothing else, so
//!   there is no rate for a long-running workload, for other kinds, or for `finished-not-cleaned`, `eviction-blocked`,
//!   `job-retrying-forever`, `init-container-hung`, `queue-stalled` and `container-not-restarted`.
//! - **Unwatched time.** It adds no exposure, and what got stuck in it, or before enrolment, is counted but is in no rate.
//!   A group that was not watched is absent, or has a null rate. One that was watched and had no finding shows zero, except
//!   that there is no row for each cause or known issue that did not occur.
//! - **Distribution.** It is read from the version's suffix. AKS and OpenShift have none that tells, so set the cluster
//!   label `distribution`. Labels are always a cluster's present ones.
//! - **Known issues.** A finding counts under each one that fits it, over the Pods that were exposed to it.

mod counter;
mod denominators;
mod dimension;
#[cfg(test)]
mod tests;

pub use counter::Counter;
pub use dimension::{Dimension, Grouping};
use unstick_core::api::Stat;
use unstick_core::catalogue::Catalogue;
use unstick_core::cause::Cause;

use crate::history::History;
pub use crate::history::Owner;
use crate::records::Records;

/// `cause` is the only one in the history, if that was asked for.
pub fn stats(history: &History, grouping: &Grouping, cause: Option<&Cause>, catalogue: &Catalogue) -> Vec<Stat> {
    stats_by_owner(history, &[], grouping, cause, catalogue)
}

/// As [`stats`], with each group split further. `owners` has one for each tally, or none at all.
pub fn stats_by_owner(
    history: &History,
    owners: &[Owner],
    grouping: &Grouping,
    cause: Option<&Cause>,
    catalogue: &Catalogue,
) -> Vec<Stat> {
    let mut counter = Counter::new(&history.sites, grouping, cause, catalogue);
    counter.add(&Records::of(history, owners));
    counter.finish()
}
