//! Reads the history that statistics, regressions, advice and reports are worked out from, and prunes it.

mod extent;
mod load;
mod prune;
mod ready;

pub use extent::{Extent, Question};
pub use load::{Clusters, Detail, Grain};
pub use prune::prune;
pub use ready::Ready;

use crate::http::{Error, Result};

/// How far back regressions and upgrade advice look, unless asked otherwise.
pub const LOOKBACK_DAYS: i64 = 90;

/// Keeps a long calculation off the threads that serve requests.
pub async fn work_out<T: Send + 'static>(calculation: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(calculation).await.map_err(Error::unexpected)
}
