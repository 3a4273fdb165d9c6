//! The `unstick` command's parts: the commands that need no server, the fleet commands, and their REST [`client`].

mod api_groups;
mod census;
mod check;
pub mod client;
mod commands;
mod examples;
mod explain;
mod families;
mod files;
mod fleet;
mod known_issues;
mod mcp;
pub mod output;
mod policy;
mod scan;
mod source;
mod target;
mod wait;

pub use commands::run;
#[doc(hidden)]
pub use files::judge_file;
