//! The `unstick` command's parts: a reader for saved `kubectl` output, and a client for the server's REST API.

pub mod client;
pub mod explain;
pub mod files;
pub mod known_issues;
pub mod output;
pub mod policy;
pub mod scan;
mod source;
