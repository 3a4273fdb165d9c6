//! `unstick-collector`: reports one cluster's stuck objects, and applies the remedies that its settings allow.

mod actions;
mod execute;
mod fresh;
mod link;
mod retention;
mod session;
mod settings;

use std::process::ExitCode;

use unstick_cluster::Reader;

use crate::settings::Settings;

// One thread keeps up with any cluster's watches, and keeps the allocator's arenas to one.
#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("unstick-collector: {error:#}");
            ExitCode::from(2)
        }
    }
}

async fn run() -> anyhow::Result<()> {
    let (settings, log_filter) = Settings::load()?;
    unstick_process::logging::init(log_filter);
    unstick_process::install_tls_provider();
    let shutdown = unstick_process::shutdown_signal()?;
    let reader = Reader::connect(settings.context.clone()).await?;
    match settings.permissions.names().as_slice() {
        [] => tracing::info!("read-only: UNSTICK_ALLOW names no remedy"),
        names => tracing::info!("allowed: {}", names.join(", ")),
    }
    session::run(&settings, reader, shutdown).await
}
