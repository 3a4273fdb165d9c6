use std::sync::atomic::Ordering;

use actix_web::HttpServer;
use actix_web::web::{Data, ServiceConfig};
use anyhow::Context;
use unstick_core::api::SERVER_KEEP_ALIVE;

use crate::background::{OFTEN, SELDOM, repeat, repeat_within};
use crate::database::Database;
use crate::delivery::store::secrets;
use crate::delivery::store::sender::Sender;
use crate::freezes::store::restore;
use crate::http::health::{MetricsAreOpen, Readiness};
use crate::http::throttle::Throttle;
use crate::remediations::store::signals::Signals;
use crate::settings::Settings;
use crate::tls::Certificate;
use crate::{access, delivery, events, metrics, policies, pruning, remediations, reports, routes, statistics};

const FINISH_REQUESTS_SECONDS: u64 = 10;

/// Serves until Ctrl-C or SIGTERM.
pub async fn run() -> anyhow::Result<()> {
    let (settings, logging) = Settings::load()?;
    let Settings { listen, rules, stale_alert_after, drain, metrics_listen, .. } = settings;
    logging.start();
    unstick_process::install_tls_provider();
    let open_files = unstick_process::raise_file_limit()?;
    tracing::debug!("it may open {open_files} files");
    let mut shutdown = Box::pin(unstick_process::shutdown_signal()?);
    let certificate = settings.tls.map(Certificate::load).transpose()?;
    let listener = unstick_process::listen(listen)
        .with_context(|| format!("UNSTICK_LISTEN is {listen}; expected an address of this machine and a free port"))?;
    let url = format!("{}://{}", if certificate.is_some() { "https" } else { "http" }, listener.local_addr()?);
    if let Some(address) = metrics_listen {
        unstick_process::metrics::serve(address, None).await.map_err(anyhow::Error::msg)?;
    }

    let mut database = tokio::select! {
        database = Database::open(settings.database) => database?,
        () = &mut shutdown => return Ok(()),
    };
    let (pool, direct) = (database.pool.clone(), database.direct.clone());
    access::store::principals::ensure_admin(&pool, settings.admin_token)
        .await
        .context("cannot set up the principal admin")?;
    let (detector, keys, history) = (restore::Detector::default(), Data::new(settings.keys), settings.history);
    detector.look(&pool, settings.start_frozen.as_deref()).await.context("cannot look for a restore")?;
    secrets::encrypt_all(&pool, &keys).await.context("cannot encrypt destinations' secrets")?;
    for warning in [restore::warning(&pool).await?, secrets::warning(&pool, &keys).await?].into_iter().flatten() {
        tracing::warn!("{warning}");
    }

    let sender = Sender::new(pool.clone(), keys.clone().into_inner(), settings.access.public_url.clone())?;
    let (signals, catalogue) = (Data::new(Signals::default()), Data::new(settings.catalogue));
    let releases = Data::new(settings.releases);
    let throttle = Data::new(Throttle::new(settings.rate_limit));
    let readiness = Data::new(Readiness { pool: database.spare.clone(), is_stopping: false.into() });
    let shared = (
        (
            Data::new(pool.clone()),
            Data::new(settings.access),
            Data::new(rules),
            Data::new(settings.ingest),
            keys.clone(),
        ),
        (signals.clone(), catalogue.clone(), releases.clone(), throttle.clone(), readiness.clone()),
    );
    let share = move |config: &mut ServiceConfig| {
        let ((pool, access, rules, ingest, keys), (signals, catalogue, releases, throttle, readiness)) = shared.clone();
        config.app_data(pool).app_data(access).app_data(rules).app_data(ingest).app_data(keys);
        config.app_data(signals).app_data(catalogue).app_data(releases).app_data(throttle).app_data(readiness);
        config.app_data(Data::new(MetricsAreOpen(metrics_listen.is_none())));
    };
    let closing = signals.clone();
    let server = HttpServer::new(move || routes::app().configure(&share))
        // A collector's death is then noticed at once, and its standby can take over.
        .h1_allow_half_closed(false)
        .keep_alive(SERVER_KEEP_ALIVE)
        .shutdown_timeout(FINISH_REQUESTS_SECONDS)
        .shutdown_signal(async move {
            shutdown.await;
            // A load balancer goes on sending for a moment.
            readiness.is_stopping.store(true, Ordering::Relaxed);
            tokio::time::sleep(drain).await;
            closing.close();
        });
    let server = match &certificate {
        Some(certificate) => server.listen_rustls_0_23(listener, certificate.config())?.run(),
        None => server.listen(listener)?.run(),
    };
    tracing::info!("listening on {url}, with the console there and the API's documentation at /docs/");
    let renew = async || certificate.as_ref().map_or(Ok(()), |certificate| certificate.reload());
    let prune_audit = async || {
        let pruned = events::store::pruning::prune(&pool, history.audit, history.audit_archive.as_deref()).await;
        pruned.map_err(|error| format!("{error:#}"))
    };
    tokio::select! {
        served = server => served?,
        never = signals.relay(&pool, &direct) => match never {},
        never = repeat("look for a restore", OFTEN, async || detector.look(&pool, None).await) => match never {},
        never = repeat("sweep remediations", OFTEN, async || remediations::store::sweep::sweep(&pool, &rules).await) => match never {},
        never = repeat("run policies", OFTEN, async || policies::store::sweep::sweep(&pool, &rules).await) => match never {},
        never = repeat("make reports", OFTEN, async || reports::store::runs::run_due(&pool, &catalogue, &releases).await) => match never {},
        never = repeat("pack statistics", OFTEN * 5, async || statistics::store::packing::pack(&pool).await) => match never {},
        never = repeat_within("raise alerts", OFTEN..=OFTEN * 5, async || delivery::store::alerts::raise_alerts(&pool, stale_alert_after).await) => match never {},
        never = repeat("deliver notices", OFTEN / 2, async || sender.send_due().await) => match never {},
        never = repeat_within("read gauges", OFTEN * 2..=OFTEN * 8, async || metrics::store::read_gauges(&pool).await) => match never {},
        never = repeat("renew the certificate", OFTEN * 2, renew) => match never {},
        never = throttle.forget_idle_tokens() => match never {},
        never = repeat("prune history", SELDOM, async || pruning::store::prune(&pool, &history).await) => match never {},
        never = repeat("prune the audit log", SELDOM, prune_audit) => match never {},
        never = repeat("encrypt secrets", OFTEN * 30, async || secrets::encrypt_all(&pool, &keys).await) => match never {},
        never = database.supervise() => match never {},
    }
    database.close().await;
    Ok(())
}
