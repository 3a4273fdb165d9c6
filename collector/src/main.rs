//! `unstick-collector`: reports one cluster's stuck objects, and applies the remedies that its settings allow.

mod actions;
mod batches;
mod credential;
mod execute;
mod fresh;
mod heartbeat;
mod identity;
mod lease;
mod link;
mod link_health;
mod metrics;
mod retention;
mod risks;
mod session;
mod settings;

use std::process::ExitCode;

use tokio::runtime::{Builder, Handle};
use unstick_cluster::Reader;

use crate::settings::Settings;

// One thread keeps up with any cluster's watches, and keeps the allocator's arenas to one.
#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let vitals = Builder::new_multi_thread().worker_threads(1).thread_name("vitals").enable_all().build();
    let vitals = vitals.expect("a thread can be started");
    let ended = run(vitals.handle()).await;
    vitals.shutdown_background();
    match ended {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("unstick-collector: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// `vitals` runs the health checks and the heartbeats, which must go on while this thread judges.
async fn run(vitals: &Handle) -> anyhow::Result<()> {
    let (settings, logging) = Settings::load()?;
    logging.start();
    unstick_process::install_tls_provider();
    let mut shutdown = Box::pin(unstick_process::shutdown_signal()?);
    if let Some(address) = settings.metrics_listen {
        vitals.spawn(metrics::serve(address, settings.permissions.clone())).await??;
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
    session::run(&settings, reader, cluster_uid, vitals, shutdown).await
}
