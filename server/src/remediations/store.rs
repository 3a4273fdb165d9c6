//! [`selection`] finds targets and [`plans`] stores them. [`decisions`] approves or withdraws a plan, [`claims`] hands
//! its targets to collectors, [`writes`] gives permission for each write, [`results`] takes what came of it, and
//! [`progress`] records how they end. [`transitions`] is the one place that changes a plan's state.

pub mod claims;
pub mod decisions;
pub mod outcomes;
pub mod plans;
pub mod progress;
pub mod quorum;
pub mod read;
pub mod request;
pub mod results;
pub mod selection;
pub mod signals;
pub mod sweep;
pub mod transitions;
pub mod writes;
