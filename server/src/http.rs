//! What every route shares: errors, reading a request, and paging.

mod error;
mod input;
mod paging;

pub use error::{Error, PROBLEM_JSON, Result};
pub use input::{Body, CollectorBody, Filters, check_line, check_text};
pub use paging::{Listing, Paging};
