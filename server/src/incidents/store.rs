pub mod findings;
pub mod ingest;
mod known;
pub mod overview;
pub mod read;
pub mod triage;
mod truncated;
