//! What every route shares: errors, reading a request, and paging.

mod error;
mod idempotency;
mod input;
mod paging;

pub use error::{Error, PROBLEM_JSON, Result};
pub use idempotency::{IdempotencyKey, digest};
pub use input::{Body, CollectorBody, Filters, check_ahead, check_line, check_range, check_text};
pub use paging::{Listing, Paging};
