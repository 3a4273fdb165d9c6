//! `unstick-collector`: reports one cluster's stuck objects, and applies the remedies that its settings allow.

mod actions;
mod batches;
mod credential;
mod execute;
mod fresh;
mod identity;
mod link;
mod metrics;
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
    let (settings, logging) = Settings::load()?;
    logging.start();
    unstick_process::install_tls_provider();
    let mut shutdown = Box::pin(unstick_process::shutdown_signal()?);
    if let Some(address) = settings.metrics_listen {
        metrics::serve(address, &settings.permissions).await?;
    }
    let reader = Reader::connect(settings.context.clone()).await?;
    match settings.permissions.names().as_slice() {
        [] => tracing::info!("read-only: UNSTICK_ALLOW names no remedy"),
        names => tracing::info!("allowed: {}", names.join(", ")),
    }
    let cluster_uid = tokio::select! {
        uid = identity::cluster_uid(&reader) => uid,
        () = &mut shutdown => return Ok(()),
    };
    session::run(&settings, reader, cluster_uid, shutdown).await
}
