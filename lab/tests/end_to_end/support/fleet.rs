//! A fleet of one real cluster.

use unstick_core::api::FleetFinding;
use unstick_core::cause::{Cause, Confidence};
use unstick_lab::control_plane::ControlPlane;
use unstick_lab::product::{Collector, EVERY_REMEDY, Server, Settings};
use unstick_lab::stage::{self, Scene};
use unstick_lab::wait::{until, until_true};

use super::scenes::leak_pod;
use super::shell::paste_ok;
use super::{OPEN, People};

pub const QUICK: Settings = &[
    ("UNSTICK_STUCK_AFTER", "3s"),
    ("UNSTICK_HEARTBEAT", "1s"),
    ("UNSTICK_ALLOW", EVERY_REMEDY),
    ("UNSTICK_RETENTION_MIN_AGE", "immediately"),
];

pub struct Fleet {
    pub collector: Collector,
    pub server: Server,
    pub plane: ControlPlane,
    pub people: People,
}

impl Fleet {
    pub async fn start(version: &'static str, settings: Settings<'_>) -> Self {
        let log: Vec<_> = settings.iter().copied().filter(|(name, _)| *name == "UNSTICK_LOG").collect();
        let (server, plane) = tokio::try_join!(Server::start(&log), ControlPlane::start(version)).unwrap();
        let collector = server.enrol(&plane, &[QUICK, settings].concat()).await.unwrap();
        Self { people: People::of(&server).await, collector, server, plane }
    }

    pub async fn found(&self, scene: &Scene, cause: Cause) -> FleetFinding {
        self.server.until_found(&self.collector, scene, &cause).await.unwrap()
    }

    /// Leaks this many Pods in a new namespace, and returns all open findings once they are as many.
    pub async fn leak(&self, namespace: &str, pods: usize) -> Vec<FleetFinding> {
        stage::namespace(&self.plane.api, namespace).await.unwrap();
        futures::future::join_all((0..pods).map(|number| leak_pod(&self.plane.api, namespace, number))).await;
        let all = async || Ok(Some(self.server.admin.findings(OPEN).await?).filter(|found| found.len() == pods));
        until("all are found", all).await.unwrap()
    }

    pub async fn confirmed(&self, scene: &Scene, cause: Cause) -> FleetFinding {
        let is_confirmed = |found: &FleetFinding| found.finding.confidence == Confidence::Confirmed;
        until("it is confirmed", async || Ok(Some(self.found(scene, cause.clone()).await).filter(is_confirmed)))
            .await
            .unwrap()
    }

    pub async fn until_cleared(&self, finding: &FleetFinding) {
        let what = format!("{} has cleared", finding.finding.object);
        until_true(&what, async || {
            Ok(self.server.admin.findings(OPEN).await?.iter().all(|open| open.id != finding.id))
        })
        .await
        .unwrap();
    }

    /// Pastes the advice's commands into a shell.
    pub async fn follow_advice(&self, finding: &FleetFinding) {
        let advice = &finding.finding.advice;
        assert!(advice.fix.ends_with(&format!("for the cluster {}.", finding.cluster)), "{advice:?}");
        super::until_page_has(&advice.runbook, &format!("<h2 id=\"{}\">", finding.finding.cause)).await;
        paste_ok(&self.plane.admin_kubeconfig(), &advice.commands.join("\n")).await;
        self.until_cleared(finding).await;
    }

    pub fn writes(&self) -> Vec<String> {
        self.plane.audit_log().unwrap().collector_writes()
    }

    pub fn changes(&self, scene: &Scene) -> Vec<String> {
        self.plane.audit_log().unwrap().collector_changes(&scene.namespace)
    }

    pub fn runs(&self, scene: &Scene) -> usize {
        self.plane.audit_log().unwrap().runs(&scene.namespace)
    }
}
