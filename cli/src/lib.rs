//! The `unstick` command's parts: the commands that need no server, the [`fleet`] commands, and their REST [`client`].

pub mod client;
mod commands;
pub mod explain;
pub mod files;
pub mod fleet;
pub mod known_issues;
pub mod output;
pub mod policy;
pub mod scan;
mod source;

pub use commands::run;
