//! What does not get through to the server, or from it. Heartbeats tell of both.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::Bound;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use tokio::time::{Instant, sleep};
use unstick_cluster::Tracker;
use unstick_core::protocol::{LinkStatus, MAX_BATCH_OBSERVATIONS};

/// The server writes to an idle stream every 15 s.
const SILENT_AFTER: Duration = Duration::from_secs(20);
const TIME_TO_REPORT: Duration = Duration::from_secs(1);
const LONGEST_REASON: usize = 500;

/// Of one session.
pub struct LinkHealth(Mutex<State>);

struct State {
    heard_at: Instant,
    /// The UIDs whose last report was not stored.
    refused: BTreeSet<String>,
    reason: String,
}

impl Default for LinkHealth {
    fn default() -> Self {
        Self(Mutex::new(State { heard_at: Instant::now(), refused: BTreeSet::new(), reason: String::new() }))
    }
}

impl LinkHealth {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no holder panics")
    }

    pub fn status(&self) -> LinkStatus {
        let (state, mut status) = (self.state(), LinkStatus::default());
        status.is_stream_silent = state.heard_at.elapsed() > SILENT_AFTER;
        status.refused_findings = u32::try_from(state.refused.len()).unwrap_or(u32::MAX);
        status.refusal = (!state.refused.is_empty()).then(|| state.reason.clone());
        status
    }

    pub fn note_stream_heard(&self) {
        self.state().heard_at = Instant::now();
    }

    pub fn note_stored(&self, uid: &str) {
        self.state().refused.remove(uid);
    }

    pub fn note_refused(&self, uid: String, reason: &str) {
        let (mut state, reason) = (self.state(), String::from_iter(reason.chars().take(LONGEST_REASON)));
        // A cluster that is over its limit has thousands.
        if !state.refused.contains(&uid) && (state.refused.is_empty() || state.reason != reason) {
            tracing::warn!("the server does not store the finding on the object with UID {uid}: {reason}");
        }
        state.refused.insert(uid);
        state.reason = reason;
    }

    /// Offers the refused findings again, a batch in each period, and more for as long as the server takes them.
    pub async fn offer_again(&self, tracker: &Tracker, period: Duration) -> Infallible {
        let mut last = String::new();
        loop {
            let (count, uids) = {
                let refused = &self.state().refused;
                let in_turn = refused.range::<String, _>((Bound::Excluded(&last), Bound::Unbounded)).chain(refused);
                (refused.len(), Vec::from_iter(in_turn.take(refused.len().min(MAX_BATCH_OBSERVATIONS)).cloned()))
            };
            if let Some(uid) = uids.last() {
                last = uid.clone();
                tracker.report_again(&uids);
            }
            sleep(TIME_TO_REPORT).await;
            if self.state().refused.len() >= count {
                sleep(period).await;
            }
        }
    }
}
