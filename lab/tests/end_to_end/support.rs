//! A fleet of one cluster, and a hand-driven collector for what a real one would never send.

use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use unstick::client::{self, Client};
use unstick_core::api::{FleetFinding, NewRemediation, Outcome, Problem, Remediation, Role};
use unstick_core::cause::{Cause, Confidence};
use unstick_core::protocol::{Action, BatchReceipt};
use unstick_core::remedy::Remedy;
use unstick_lab::control_plane::{self, ControlPlane};
use unstick_lab::product::{Collector, EVERY_REMEDY, Server, Settings};
use unstick_lab::stage::Scene;
use unstick_lab::wait::{until, until_true};
use uuid::Uuid;

pub const OPEN: &[(&str, &str)] = &[("state", "open")];
pub const QUICK: Settings =
    &[("UNSTICK_STUCK_AFTER", "3s"), ("UNSTICK_HEARTBEAT", "1s"), ("UNSTICK_ALLOW", EVERY_REMEDY)];

pub struct People {
    pub requester: Client,
    pub approver: Client,
    pub second_approver: Client,
}

impl People {
    pub async fn of(server: &Server) -> Self {
        let approver = async |name| server.add_principal(name, Role::Approver).await.unwrap().0;
        Self {
            requester: approver("requester").await,
            approver: approver("first").await,
            second_approver: approver("second").await,
        }
    }

    pub async fn request(&self, remedy: Remedy, findings: &[&FleetFinding]) -> client::Result<Remediation> {
        let incident_ids = findings.iter().map(|finding| finding.incident_id).collect();
        self.requester.request(&NewRemediation::for_incidents(incident_ids, remedy, "test")).await
    }

    /// Gives the plan its quorum.
    pub async fn approve(&self, plan: &Remediation) {
        for approver in [&self.approver, &self.second_approver].into_iter().take(plan.summary.approvals_needed as usize)
        {
            approver.approve(plan.summary.id, &plan.summary.plan_digest).await.unwrap();
        }
    }

    pub async fn until_ended(&self, plan: &Remediation) -> Remediation {
        let has_ended = |now: &Remediation| {
            !now.summary.state.is_live() && now.targets.iter().all(|target| target.outcome.is_some())
        };
        until("the remediation has ended", async || {
            Ok(Some(self.requester.remediation(plan.summary.id).await?).filter(has_ended))
        })
        .await
        .unwrap()
    }

    pub async fn carry_out(&self, remedy: Remedy, findings: &[&FleetFinding]) -> Remediation {
        let plan = self.request(remedy, findings).await.unwrap();
        self.approve(&plan).await;
        self.until_ended(&plan).await
    }
}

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
        // `--subresource` came with kubectl 1.24.
        let (_, programs) = control_plane::install("1.30.3").await.unwrap();
        let home = tempfile::tempdir().unwrap();
        let mut shell = tokio::process::Command::new("/bin/sh");
        shell
            .env("PATH", format!("{}:/usr/bin:/bin", programs.display()))
            .env("HOME", home.path())
            .env("KUBECONFIG", self.plane.admin_kubeconfig());
        let output = shell.args(["-ec", &finding.finding.advice.commands.join("\n")]).output().await.unwrap();
        assert!(
            output.status.success(),
            "{:?}: {}",
            finding.finding.advice.commands,
            String::from_utf8_lossy(&output.stderr)
        );
        self.until_cleared(finding).await;
    }

    pub fn writes(&self) -> Vec<String> {
        self.plane.journal().unwrap().collector_writes()
    }

    pub fn runs(&self, scene: &Scene) -> usize {
        self.plane.journal().unwrap().runs(&scene.namespace)
    }
}

pub trait Edit {
    /// Lays the fields of `changes` over this value's, at any depth.
    fn with(self, changes: Value) -> Value;
}

impl Edit for Value {
    fn with(mut self, changes: Value) -> Value {
        let Value::Object(fields) = changes else { return changes };
        fields.into_iter().for_each(|(name, value)| self[&name] = self[&name].take().with(value));
        self
    }
}

pub fn outcomes(remediation: &Remediation) -> Vec<Outcome> {
    remediation.targets.iter().filter_map(|target| target.outcome).collect()
}

#[track_caller]
pub fn refusal<T>(result: client::Result<T>) -> Problem {
    match result {
        Err(client::Error::Refused(problem)) => problem,
        Err(other) => panic!("no problem document: {other:?}"),
        Ok(_) => panic!("it was accepted"),
    }
}

pub async fn database(server: &Server) -> PgConnection {
    PgConnection::connect(&server.database_url().unwrap()).await.unwrap()
}

pub async fn run_sql(server: &Server, statements: &'static str) {
    sqlx::raw_sql(statements).execute(&mut database(server).await).await.unwrap();
}

/// Every row of every table, as text.
pub async fn everything_stored(server: &Server) -> String {
    let mut database = database(server).await;
    let tables = sqlx::query_scalar("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' ORDER BY 1");
    let tables: Vec<String> = tables.fetch_all(&mut database).await.unwrap();
    let mut dump = Vec::new();
    for table in tables {
        let rows = sqlx::query_scalar::<_, String>(AssertSqlSafe(format!("SELECT t::text FROM {table} t ORDER BY 1")));
        dump.extend(rows.fetch_all(&mut database).await.unwrap());
    }
    dump.join("\n")
}

/// Speaks the collector protocol by hand.
pub struct Puppet {
    pub client: Client,
    pub session: Uuid,
    pub instance: Uuid,
    pub version: &'static str,
    pub batches: i64,
}

impl Puppet {
    pub async fn enrol(server: &Server, cluster: &str) -> Self {
        Self::open(server, &server.add_cluster(cluster).await.unwrap()).await.unwrap()
    }

    pub async fn open(server: &Server, token: &str) -> client::Result<Self> {
        let client = Client::new(&server.url, token)?;
        let mut puppet =
            Self { client, session: Uuid::nil(), instance: Uuid::new_v4(), version: "v1.22.4", batches: 0 };
        puppet.reopen().await.map(|()| puppet)
    }

    pub async fn reopen(&mut self) -> client::Result<()> {
        (self.session, self.batches) = (Uuid::new_v4(), 0);
        let open =
            json!({"id": self.session, "instance": self.instance, "heartbeat_seconds": 600, "status": self.status()});
        self.tell("collector/sessions", open).await
    }

    pub async fn close(&self) {
        let closed = self.client.call(Method::DELETE, &format!("collector/sessions/{}", self.session)).send().await;
        closed.unwrap().error_for_status().unwrap();
    }

    fn status(&self) -> Value {
        json!({"kubernetes_version": self.version, "observing": true, "allow": EVERY_REMEDY.split(',').collect::<Vec<_>>()})
    }

    pub async fn heartbeat(&self, counts: Value) -> client::Result<()> {
        let heartbeat = json!({"last_batch": self.batches, "status": self.status(), "counts": counts});
        self.tell(&format!("collector/sessions/{}/heartbeats", self.session), heartbeat).await
    }

    pub async fn batch(&self, number: i64, observations: &[Value]) -> client::Result<BatchReceipt> {
        self.ask("batches", json!({"number": number, "observations": observations})).await
    }

    pub async fn send(&mut self, observations: &[Value]) -> BatchReceipt {
        self.batches += 1;
        self.batch(self.batches, observations).await.unwrap()
    }

    pub async fn claim(&self) -> Action {
        self.ask("actions", json!({})).await.unwrap()
    }

    pub async fn report(&self, action: &Action, result: &str) {
        let results: Value =
            action.targets.iter().map(|target| json!({"target_id": target["id"], "result": result})).collect();
        self.tell(&format!("collector/actions/{}/results", action.id), results).await.unwrap();
    }

    async fn ask<T: DeserializeOwned>(&self, what: &str, body: impl Serialize) -> client::Result<T> {
        self.client.post(&format!("collector/sessions/{}/{what}", self.session), &body).await
    }

    async fn tell(&self, path: &str, body: Value) -> client::Result<()> {
        let response = self.client.call(Method::POST, path).json(&body).send().await?;
        if response.status().is_success() { Ok(()) } else { Err(client::Error::Refused(response.json().await?)) }
    }
}

/// An observation of a leaked finalizer on the Pod with this UID, with `changes` laid over its finding.
pub fn stuck(uid: &str, changes: Value) -> Value {
    let object = changes
        .get("object")
        .cloned()
        .unwrap_or_else(|| json!({"kind": "Pod", "namespace": "batch", "name": uid, "uid": uid}));
    let text = |field: &str, default: &str| changes[field].as_str().unwrap_or(default).to_owned();
    let finding = json!({
        "object": object, "cause": "job-finalizer-leaked", "confidence": "confirmed", "severity": "medium",
        "stuck_since": "2025-03-01T10:00:00Z",
        "remedies": [{"remedy": text("remedy", "release-finalizer"), "risk": text("risk", "low"), "targets": [object]}],
    });
    json!({"type": "stuck", "finding": finding.with(changes)})
}

pub fn cleared(uid: &str) -> Value {
    json!({"type": "cleared", "uid": uid})
}

pub async fn finding_on(server: &Server, uid: &str) -> FleetFinding {
    server.admin.findings(&[]).await.unwrap().into_iter().find(|found| found.finding.object.uid == uid).unwrap()
}
