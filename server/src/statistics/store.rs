mod cache;
pub mod history;
pub mod packing;
mod parts;
mod reading;
pub mod regressions;
pub mod stats;

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::error::{Error, Result};

/// Keeps a long calculation off the threads that serve requests.
pub async fn work_out<T: Send + 'static>(calculation: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(calculation).await.map_err(Error::unexpected)
}

/// A question holds memory, a core and a connection, so the others wait.
pub async fn take_turn() -> SemaphorePermit<'static> {
    static TURNS: Semaphore = Semaphore::const_new(3);
    TURNS.acquire().await.expect("it is never closed")
}
