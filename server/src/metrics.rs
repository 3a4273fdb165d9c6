//! The server's metrics. No label names a cluster, a namespace or a person.

pub mod store;

use std::sync::LazyLock;

use prometheus::{HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, histogram_opts, opts};
use unstick_process::metrics::register;

pub struct Metrics {
    pub requests: IntCounterVec,
    pub durations: HistogramVec,
    pub observations: IntCounter,
    pub refused_observations: IntCounter,
    pub truncated_findings: IntGauge,
    pub background_failures: IntCounterVec,
    pub clusters: IntGaugeVec,
    pub findings: IntGaugeVec,
    pub remediations: IntGaugeVec,
    pub freezes: IntGaugeVec,
    pub notices: IntGaugeVec,
    pub risks: IntGaugeVec,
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
        refused_observations: register(IntCounter::new(
            "unstick_refused_observations_total",
            "Observations that were invalid or over a limit.",
        )),
        truncated_findings: register(IntGauge::new(
            "unstick_truncated_findings",
            "Stuck objects whose findings were refused.",
        )),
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
        risks: gauge("unstick_standing_risks", "What would get stuck.", &["risk", "accepted"]),
        notices: gauge("unstick_undelivered_notices", "Notices that have not been delivered.", &["state"]),
    }
});
