//! The collector's metrics, and its readiness. No label takes a value that the server or the cluster could choose.

use std::net::SocketAddr;
use std::sync::LazyLock;

use prometheus::{IntCounter, IntCounterVec, IntGauge, opts};
use unstick_core::remedy::Permissions;
use unstick_process::metrics::{self, register};

pub struct Metrics {
    pub connected: IntGauge,
    pub standing_by: IntGauge,
    pub observing: IntGauge,
    pub blind_spots: IntGauge,
    pub refused_findings: IntGauge,
    pub observations: IntCounter,
    pub targets: IntCounterVec,
}

pub static METRICS: LazyLock<Metrics> = LazyLock::new(|| {
    let gauge = |name, help| register(IntGauge::new(name, help));
    let targets = opts!("unstick_collector_targets_total", "Approved targets, by what came of them.");
    Metrics {
        connected: gauge("unstick_collector_connected", "1 while it holds a session and its heartbeats arrive."),
        standing_by: gauge("unstick_collector_standing_by", "1 while another collector holds the session."),
        observing: gauge("unstick_collector_observing", "1 while its lists of Pods and Jobs are current."),
        blind_spots: gauge("unstick_collector_blind_spots", "Kinds and objects that it cannot read."),
        refused_findings: gauge(
            "unstick_collector_refused_findings",
            "Stuck objects whose report the server did not store.",
        ),
        observations: register(IntCounter::new("unstick_collector_observations_total", "Observations delivered.")),
        targets: register(IntCounterVec::new(targets, &["remedy", "result"])),
    }
});

pub async fn serve(address: SocketAddr, allowed: Permissions) -> anyhow::Result<()> {
    LazyLock::force(&METRICS);
    // A counter must be seen at zero for its first rise to show.
    for remedy in &allowed.remedies {
        for result in ["written", "failed", "refused"] {
            METRICS.targets.with_label_values(&[remedy.as_str(), result]);
        }
    }
    metrics::serve(address, Some(readiness)).await.map_err(anyhow::Error::msg)
}

/// A standby is ready, or a rolling update would wait for ever on the Pod that it is to replace.
fn readiness() -> Result<(), &'static str> {
    match [&METRICS.standing_by, &METRICS.connected, &METRICS.observing].map(|gauge| gauge.get() == 1) {
        [true, ..] | [_, true, true] => Ok(()),
        [_, false, _] => Err("it has no session with the server"),
        _ => Err("it cannot list Pods and Jobs"),
    }
}
