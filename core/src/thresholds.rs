//! How long an object may go without progress before it is a finding.

use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Thresholds {
    /// Time without progress.
    pub stuck_after: Duration,
    /// The age at which a finished Job that nothing will delete becomes clutter.
    pub finished_after: Duration,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { stuck_after: Duration::from_secs(10 * 60), finished_after: Duration::from_secs(7 * 86_400) }
    }
}
