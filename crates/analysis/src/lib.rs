//! Which versions hurt a fleet, whether that is real, and what to upgrade to.
//!
//! Everything here is a pure function of a [`History`].

mod compat;
mod culprit;
mod history;
pub mod records;
pub mod regressions;
mod releases;
pub mod report;
pub mod stats;
#[cfg(test)]
mod testing;
pub mod upgrade;
mod versions;
pub mod wording;

pub use compat::Site;
pub use history::{Cluster, Exposure, History, Tally};
pub use releases::Releases;
pub use versions::Level;
