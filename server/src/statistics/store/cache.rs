//! Every open console asks the same few questions, so a replica keeps its answers to them if the fleet is large.

use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use crate::error::Result;

/// Of tallies and exposure. With fewer, every answer is worked out when it is asked for.
const LARGE: usize = 50_000;

pub struct Cache<T> {
    keep_for: Duration,
    answer: Mutex<Option<(Instant, T)>>,
}

impl<T: Clone> Cache<T> {
    pub const fn for_seconds(seconds: u64) -> Self {
        Self { keep_for: Duration::from_secs(seconds), answer: Mutex::const_new(None) }
    }

    /// `work_out` gives the answer, and the number of rows that it read.
    pub async fn get(&self, work_out: impl Future<Output = Result<(T, usize)>>) -> Result<T> {
        let mut kept = self.answer.lock().await;
        if let Some((_, answer)) = kept.as_ref().filter(|(since, _)| since.elapsed() < self.keep_for) {
            return Ok(answer.clone());
        }
        let (began, (answer, rows)) = (Instant::now(), work_out.await?);
        *kept = (rows >= LARGE).then(|| (began, answer.clone()));
        Ok(answer)
    }
}
