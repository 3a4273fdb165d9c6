use std::convert::Infallible;
use std::fmt::Display;
use std::net::TcpListener;
use std::time::Duration;

use actix_web::HttpServer;
use actix_web::web::Data;
use anyhow::Context;
use unstick_core::api::SERVER_KEEP_ALIVE;

use crate::collectors::signals::Signals;
use crate::database::Database;
use crate::settings::Settings;
use crate::{delivery, history, policies, principals, remediations, reports, routes};

const OFTEN: Duration = Duration::from_secs(2);
const SELDOM: Duration = Duration::from_secs(3600);

/// Serves until Ctrl-C or SIGTERM.
pub async fn run() -> anyhow::Result<()> {
    let (settings, log_filter) = Settings::load()?;
    let Settings { listen, database, admin_token, access, rules, catalogue, history, severities, stale_alert_after } =
        settings;
    unstick_process::logging::init(log_filter);
    unstick_process::install_tls_provider();
    let mut shutdown = Box::pin(unstick_process::shutdown_signal()?);
    let listener = TcpListener::bind(listen)
        .with_context(|| format!("UNSTICK_LISTEN is {listen}; expected an address of this machine and a free port"))?;
    let address = listener.local_addr()?;

    let mut database = tokio::select! {
        database = Database::open(database) => database?,
        () = &mut shutdown => return Ok(()),
    };
    let pool = database.pool().clone();
    principals::ensure_admin(&pool, admin_token).await.context("cannot set up the principal admin")?;

    let signals = Data::new(Signals::default());
    let (catalogue, sender) = (Data::new(catalogue), delivery::Sender::new(pool.clone(), access.public_url.clone())?);
    let shared = (
        Data::new(pool.clone()),
        Data::new(access),
        Data::new(rules),
        catalogue.clone(),
        Data::new(severities),
        signals.clone(),
    );
    let closing = signals.clone();
    let server = HttpServer::new(move || {
        let (pool, access, rules, catalogue, severities, signals) = shared.clone();
        routes::app()
            .app_data(pool)
            .app_data(access)
            .app_data(rules)
            .app_data(catalogue)
            .app_data(severities)
            .app_data(signals)
    })
    // A collector's death is then noticed at once, and its standby can take over.
    .h1_allow_half_closed(false)
    .keep_alive(SERVER_KEEP_ALIVE)
    .shutdown_timeout(10)
    .shutdown_signal(async move {
        shutdown.await;
        closing.close();
    })
    .listen(listener)?
    .run();
    tracing::info!("listening on http://{address}, with the console there and the API's documentation at /docs/");
    tokio::select! {
        served = server => served?,
        never = signals.relay(&pool) => match never {},
        never = repeat("sweep remediations", OFTEN, async || remediations::sweep(&pool, rules.verify_within).await) => match never {},
        never = repeat("run policies", OFTEN, async || policies::sweep(&pool, &rules).await) => match never {},
        never = repeat("make reports", OFTEN, async || reports::run_due(&pool, &catalogue).await) => match never {},
        never = repeat("raise alerts", OFTEN, async || delivery::raise_alerts(&pool, stale_alert_after).await) => match never {},
        never = repeat("deliver notices", OFTEN / 2, async || sender.send_due().await) => match never {},
        never = repeat("prune history", SELDOM, async || history::prune(&pool, history).await) => match never {},
        never = database.supervise() => match never {},
    }
    database.close().await;
    Ok(())
}

/// Background work is idempotent, so any number of replicas may run it, and a failure waits for the next run.
async fn repeat<E: Display>(what: &str, pause: Duration, task: impl AsyncFn() -> Result<(), E>) -> Infallible {
    loop {
        if let Err(error) = task().await {
            tracing::warn!("cannot {what}: {error}");
        }
        tokio::time::sleep(pause).await;
    }
}
