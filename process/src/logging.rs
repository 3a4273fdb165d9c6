//! Logs go to standard error.

use std::io::IsTerminal;

pub use tracing_subscriber::filter::EnvFilter;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;

use crate::settings::Setting;

pub const LOG: Setting =
    Setting::new("UNSTICK_LOG", "a log filter, such as info or unstick_cluster=debug").or("warn,unstick=info");

/// `EnvFilter` takes any bare word for a module's name, so a mistyped level would silence the log.
pub fn parse_filter(text: &str) -> Result<EnvFilter, String> {
    let is_typo = |part: &&str| !part.contains('=') && part.trim().parse::<tracing::metadata::LevelFilter>().is_err();
    match text.split(',').find(is_typo) {
        Some(word) => Err(format!("{word:?} is not one of error, warn, info, debug, trace")),
        None => EnvFilter::try_new(text).map_err(|error| error.to_string()),
    }
}

pub fn init(filter: EnvFilter) {
    // kube logs whole responses, env values included, and actix logs requests with their headers.
    // No setting may turn those on.
    let is_safe = filter_fn(|event| !["kube", "actix_http"].iter().any(|name| event.target().starts_with(name)));
    let output =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_ansi(std::io::stderr().is_terminal());
    tracing_subscriber::registry().with(filter).with(output.with_filter(is_safe)).init();
}
