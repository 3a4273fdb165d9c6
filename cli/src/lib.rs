//! The `unstick` command's parts: a reader for saved `kubectl` output, and a client for the server's REST API.

pub mod client;
pub mod files;
pub mod output;
pub mod scan;
