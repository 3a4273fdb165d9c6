//! Work that runs on a timer. All of it is idempotent, so any number of replicas may run it.

use std::convert::Infallible;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};

use crate::metrics::METRICS;

pub const OFTEN: Duration = Duration::from_secs(2);
pub const SELDOM: Duration = Duration::from_secs(3600);
/// A query on a connection that has gone silent would otherwise stop its task for good.
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(120);

/// A failure waits for the next run.
pub async fn repeat<E: Display>(what: &str, pause: Duration, task: impl AsyncFn() -> Result<(), E>) -> Infallible {
    repeat_within(what, pause..=pause, task).await
}

/// For work that grows with the fleet. It takes a twentieth of the time, as far as these pauses allow.
pub async fn repeat_within<E: Display>(
    what: &str,
    pauses: RangeInclusive<Duration>,
    task: impl AsyncFn() -> Result<(), E>,
) -> Infallible {
    let (pause, longest) = pauses.into_inner();
    // An alert on its increase needs a zero to start from.
    METRICS.background_failures.with_label_values(&[what]);
    loop {
        let began = Instant::now();
        let problem = match timeout(pause.max(SHORTEST_TIMEOUT), task()).await {
            Ok(done) => done.err().map(|error| error.to_string()),
            Err(_) => Some("it took too long".to_owned()),
        };
        if let Some(problem) = problem {
            failed(what, problem);
        }
        sleep((began.elapsed() * 20).clamp(pause, longest)).await;
    }
}

/// Also for one item of a task that goes on with the others.
pub fn failed(what: &str, problem: impl Display) {
    METRICS.background_failures.with_label_values(&[what]).inc();
    tracing::warn!("cannot {what}: {problem}");
}
