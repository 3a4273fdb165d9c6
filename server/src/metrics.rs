//! The server's metrics. No label names a cluster, a namespace or a person.

use std::sync::LazyLock;

use actix_web::web::Data;
use actix_web::{HttpResponse, get};
use prometheus::{HistogramVec, IntCounter, IntCounterVec, IntGaugeVec, histogram_opts, opts};
use sqlx::PgPool;
use unstick_core::cause::Cause;
use unstick_process::metrics::{TEXT_FORMAT, register, text};

use crate::http::{Error, Result};

pub struct Metrics {
    pub requests: IntCounterVec,
    pub durations: HistogramVec,
    pub observations: IntCounter,
    pub background_failures: IntCounterVec,
    clusters: IntGaugeVec,
    findings: IntGaugeVec,
    remediations: IntGaugeVec,
    freezes: IntGaugeVec,
    notices: IntGaugeVec,
}

pub static METRICS: LazyLock<Metrics> = LazyLock::new(|| {
    let counter = |name: &str, help: &str, labels: &[&str]| register(IntCounterVec::new(opts!(name, help), labels));
    let gauge = |name: &str, help: &str, labels: &[&str]| register(IntGaugeVec::new(opts!(name, help), labels));
    let buckets = vec![0.005, 0.025, 0.1, 0.5, 2.5, 10.0];
    let durations = histogram_opts!("unstick_http_request_duration_seconds", "Time to answer.", buckets);
    Metrics {
        requests: counter("unstick_http_requests_total", "Requests answered.", &["method", "route", "status"]),
        durations: register(HistogramVec::new(durations, &["route"])),
        observations: register(IntCounter::new("unstick_observations_total", "Observations stored.")),
        background_failures: counter("unstick_background_failures_total", "Failed runs of background work.", &["task"]),
        clusters: gauge("unstick_clusters", "Clusters, less simulated ones.", &["state"]),
        findings: gauge(
            "unstick_open_findings",
            "Stuck objects, by their incident's severity.",
            &["cause", "severity"],
        ),
        remediations: gauge(
            "unstick_remediations",
            "Live remediations, and those halted in the last hour.",
            &["state"],
        ),
        freezes: gauge("unstick_freezes", "Freezes in force. The server makes one after a restore.", &["by"]),
        notices: gauge("unstick_undelivered_notices", "Notices that have not been delivered.", &["state"]),
    }
});

/// Whether `/metrics` is served beside the API.
pub struct AreOpen(pub bool);

/// Metrics for Prometheus, unless `UNSTICK_METRICS_LISTEN` moves them to a port of their own
#[utoipa::path(tag = "health", responses((status = OK, description = "The metrics.", body = String)))]
#[get("/metrics")]
pub async fn get_metrics(are_open: Data<AreOpen>) -> Result<HttpResponse> {
    match are_open.0 {
        true => Ok(HttpResponse::Ok().content_type(TEXT_FORMAT).body(text())),
        false => Err(Error::not_found("the metrics are at UNSTICK_METRICS_LISTEN")),
    }
}

/// Read in the background, so that a scrape costs the database nothing.
pub async fn read_gauges(pool: &PgPool) -> sqlx::Result<()> {
    let rows: Vec<(String, Vec<String>, i64)> = sqlx::query_as(
        "SELECT gauge, string_to_array(labels, ' '), 0 FROM (VALUES
             ('clusters', 'live'), ('clusters', 'stale'), ('clusters', 'blind'), ('findings', 'other low'), ('remediations', 'pending'),
             ('freezes', 'server'), ('freezes', 'person')) zeros (gauge, labels)
         UNION ALL SELECT 'clusters', ARRAY[state_of(c)], count(*) FROM clusters c WHERE NOT simulated GROUP BY 2
         UNION ALL SELECT 'findings', ARRAY[CASE WHEN cause = ANY ($1) THEN cause ELSE 'other' END, severity::text], sum(open_findings)::bigint
                   FROM incidents i JOIN clusters c ON c.id = i.cluster_id WHERE state = 'open' AND NOT simulated GROUP BY 2
         UNION ALL SELECT 'remediations', ARRAY[state], count(*) FROM remediations WHERE state IN ('pending', 'approved', 'running') GROUP BY 2
         UNION ALL SELECT 'remediations', '{halted}', count(*) FROM remediations WHERE halted_at > now() - interval '1 hour'
         UNION ALL SELECT 'freezes', ARRAY[CASE WHEN created_by IS NULL THEN 'server' ELSE 'person' END], count(*)
                   FROM active_freezes GROUP BY 2
         UNION ALL SELECT 'notices', '{waiting}', count(*) FROM outbox WHERE state = 'waiting'
         UNION ALL SELECT 'notices', '{refused}', count(*) FROM retriable",
    )
    .bind(Cause::choices().split(", ").collect::<Vec<_>>())
    .fetch_all(pool)
    .await?;
    let Metrics { clusters, findings, remediations, freezes, notices, .. } = &*METRICS;
    let gauges = [
        ("clusters", clusters),
        ("findings", findings),
        ("remediations", remediations),
        ("freezes", freezes),
        ("notices", notices),
    ];
    for (name, gauge) in gauges {
        gauge.reset();
        rows.iter()
            .filter(|row| row.0 == name)
            .for_each(|(_, labels, value)| gauge.with_label_values(labels).add(*value));
    }
    Ok(())
}
