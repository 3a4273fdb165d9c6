//! What Unstick's programs share as processes: settings, logs, metrics, signals and children.

pub mod child;
mod compat;
mod listen;
pub mod logging;
pub mod metrics;
pub mod settings;
pub mod tls;

pub use compat::tether;
pub use listen::listen;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

/// Chooses the cryptography for every TLS client in this process. Call it before making one.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, and is the provider that kube defaults to")]
pub fn install_tls_provider() {
    // It fails only if one is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// Each collector holds a connection to the server, and the soft limit is often 1,024 files. Returns the new one.
pub fn raise_file_limit() -> std::io::Result<u64> {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE)?;
    Ok(setrlimit(Resource::RLIMIT_NOFILE, hard, hard).map_or(soft, |()| hard))
}

/// The last lines of a child's log, for an error message.
pub fn tail(log: &std::path::Path) -> String {
    let text = String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()).into_owned();
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(15)..].join("\n")
}

/// Resolves on Ctrl-C or SIGTERM. Signals are caught from this call on, not from the first poll.
pub fn shutdown_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
