//! Thousands of simulated collectors and one real one, on one server.

mod member;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use chrono::{TimeDelta, Utc};
use futures::{StreamExt, TryStreamExt};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::{interval, sleep, timeout};
use unstick::client::Client;
use unstick_core::api::{ClusterState, NewRemediation, Role};
use unstick_core::remedy::Remedy;
use uuid::Uuid;

use self::member::{Edition, Member, Score};
use super::measure::{Latencies, cpu_seconds, judge, peak_mib, postgres_cpu_seconds, show};
use super::specimen::Leak;
use super::{Scale, pods, released};
use crate::api::{self, Api};
use crate::inbox::Inbox;
use crate::postgres::Postgres;
use crate::product::{Programs, Server};

const THRESHOLD_SECONDS: i64 = 5;
/// For the connections of calls, also those that are still closing, and all else that is open.
const SPARE_FILES: usize = 1000;
const TIMEOUT: Duration = Duration::from_secs(60);

/// Simulated collectors that heartbeat, listen for work and send observations, until this is dropped.
pub struct Fleet {
    members: Vec<Arc<Member>>,
    pub score: Arc<Score>,
    tasks: JoinSet<()>,
}

impl Fleet {
    pub async fn start(server: &Server, size: usize) -> Result<Self> {
        Self::start_as(server, size, Edition::Current).await
    }

    async fn start_as(server: &Server, size: usize, edition: Edition) -> Result<Self> {
        let mut fleet = Self { members: Vec::new(), score: Arc::default(), tasks: JoinSet::new() };
        let score = fleet.score.clone();
        let mut joining = futures::stream::iter(0..size)
            .map(|number| Member::join(server, number, edition, score.clone()))
            .buffered(8);
        while let Some(member) = joining.try_next().await?.map(Arc::new) {
            fleet.tasks.spawn(member.clone().run(fleet.members.len() as f64 / size as f64));
            fleet.members.push(member);
        }
        Ok(fleet)
    }

    /// Each observation is a request of its own, from a cluster at random, and waits for no other.
    pub fn observe(&mut self, leak: &Leak, per_second: u32) {
        let (members, leak) = (self.members.clone(), leak.clone());
        self.tasks.spawn(async move {
            let (mut pace, mut random) = (interval(Duration::from_secs(1) / per_second), fastrand::Rng::with_seed(1));
            let mut sending = JoinSet::new();
            loop {
                pace.tick().await;
                sending.spawn(members[random.usize(..members.len())].clone().observe(leak.clone()));
                while sending.try_join_next().is_some() {}
            }
        });
    }
}

struct Load {
    size: usize,
    observations_a_second: u32,
    seconds: usize,
    edition: Edition,
}

struct Figures {
    is_sound: bool,
    mib: f64,
    postgres_cores: f64,
    /// To a finding, and to a receipt.
    p99: [f64; 2],
}

pub async fn run(scale: Scale) -> Result<()> {
    println!("  The release:");
    let load =
        Load { size: scale.of(5000), observations_a_second: 100, seconds: scale.of(180), edition: Edition::Released };
    let before = measure(&released().await?, load).await?;

    println!("  This checkout:");
    let (wanted, most_files) = (scale.of(20_000), unstick_process::raise_file_limit()? as usize);
    let size = wanted.min(most_files - SPARE_FILES);
    let load = Load { size, observations_a_second: 400, seconds: scale.of(600), edition: Edition::Current };
    let after = measure(Programs::get().await?, load).await?;
    judge(&format!("{wanted} collectors, where a process may open {most_files} files"), size == wanted);
    judge("no error", after.is_sound);
    for (what, before, after, most) in [
        ("its memory", before.mib, after.mib, 2.0),
        ("its CPU in Postgres", before.postgres_cores, after.postgres_cores, 2.0),
        ("its p99 to a finding", before.p99[0], after.p99[0], 3.0),
        ("its p99 to a receipt", before.p99[1], after.p99[1], 3.0),
    ] {
        judge(&format!("at most {most} times {what} ({:.2})", after / before), after <= most * before);
    }
    Ok(())
}

async fn measure(programs: &Programs, Load { size, observations_a_second, seconds, edition }: Load) -> Result<Figures> {
    let (postgres, leak, inbox) = (Postgres::start_large().await?, Leak::read().await?, Inbox::open());
    // One token adds all the clusters.
    let server = postgres.start_server_from(programs, &[("UNSTICK_RATE_LIMIT", "2000")]).await?;
    let plane = pods::plane_without_controllers(["held"]).await?;
    server.admin.post::<Value>("destinations", &inbox.destination("inbox", json!({}))).await?;
    let collector = server.enrol(&plane, &[]).await?;
    let people = [
        server.add_principal("operator", Role::Operator).await?.0,
        server.add_principal("approver", Role::Approver).await?.0,
    ];
    let mut fleet = Fleet::start_as(&server, size, edition).await?;

    let (began, cpu, postgres_cpu) = (Instant::now(), cpu_seconds(&server.process)?, postgres_cpu_seconds(&postgres)?);
    fleet.observe(&leak, observations_a_second);
    let (_, found, received) = tokio::try_join!(
        hold_pods(&plane.api, seconds),
        time_findings(&server.admin, &plane.api, &collector.cluster, seconds),
        time_approvals(&fleet, &people, &leak, seconds),
    )
    .with_context(|| {
        format!("after {} errors:\n{}", fleet.score.show(), unstick_process::tail(&server.folder.path("server.log")))
    })?;
    let elapsed = began.elapsed().as_secs_f64();
    let (peak, cores) = (peak_mib(&server.process)?, (cpu_seconds(&server.process)? - cpu) / elapsed);
    let postgres_cores = (postgres_cpu_seconds(&postgres)? - postgres_cpu) / elapsed;
    let live = server
        .admin
        .clusters(&[("limit", "1000")])
        .await?
        .iter()
        .filter(|cluster| cluster.state == ClusterState::Live)
        .count();
    show(&format!("{size} simulated collectors and a real one"), format!("{live} live after {elapsed:.0} s"));
    let errors = fleet.score.show();
    show("Server", format!("{peak:.1} MiB, {cores:.2} cores"));
    show("Postgres", format!("{postgres_cores:.2} cores"));

    show("From a threshold to a visible finding", &found);

    show("From the last approval to the collector's receipt", &received);
    let p99 = [found, received].map(|latencies| latencies.milliseconds(99));
    Ok(Figures { is_sound: errors == 0 && live == size + 1, mib: peak, postgres_cores, p99 })
}

async fn hold_pods(api: &Api, count: usize) -> Result<()> {
    let mut pace = interval(Duration::from_secs(1));
    for number in 0..count {
        pace.tick().await;
        pods::add_held(api, "held", &pods::name(number), THRESHOLD_SECONDS).await?;
    }
    Ok(())
}

/// Asks as a person's client would, and lets each Pod go once it is seen.
async fn time_findings(admin: &Client, api: &Api, cluster: &str, count: usize) -> Result<Latencies> {
    let (mut seen, mut latencies, mut last) = (HashSet::new(), Latencies::default(), Instant::now());
    while seen.len() < count {
        anyhow::ensure!(last.elapsed() < TIMEOUT, "only {} of {count} held Pods were found", seen.len());
        let (findings, now) = (admin.findings(&[("cluster", cluster), ("state", "open")]).await?, Utc::now());
        for found in findings.into_iter().filter(|found| seen.insert(found.id)) {
            latencies.0.push((now - found.finding.stuck_since - TimeDelta::seconds(THRESHOLD_SECONDS)).to_std()?);
            let pod = format!("{}/{}", api::pods("held"), found.finding.object.name);
            api.patch(&pod, json!({"metadata": {"finalizers": null}})).await?;
            last = Instant::now();
        }
        sleep(Duration::from_millis(100)).await;
    }
    Ok(latencies)
}

async fn time_approvals(
    fleet: &Fleet,
    [operator, approver]: &[Client; 2],
    leak: &Leak,
    count: usize,
) -> Result<Latencies> {
    let one = async |number: usize| {
        sleep(Duration::from_secs(number as u64)).await;
        let (member, uid) = (&fleet.members[number * fleet.members.len() / count], Uuid::new_v4().to_string());
        member.send(leak.on(&uid)).await?;
        let findings = operator.findings(&[("cluster", &member.name), ("state", "open")]).await?;
        let finding =
            findings.iter().find(|found| found.finding.object.uid == uid).context("the finding is not listed")?;
        let request = NewRemediation::for_incidents(Vec::new(), Remedy::ReleaseFinalizer, "A benchmark");
        let plan = operator.request(&NewRemediation { finding_ids: vec![finding.id], ..request }).await?.summary;
        // Someone reads the dry run first.
        sleep(Duration::from_secs(1)).await;
        let (receipt, began) = (member.claimed.notified(), Instant::now());
        let received = async { timeout(TIMEOUT, receipt).await.map(|()| began.elapsed()) };
        let (approved, received) = tokio::join!(approver.approve(plan.id, &plan.plan_digest), received);
        approved.map(drop).map_err(anyhow::Error::from).and(received.context("the collector got no work"))
    };
    Ok(Latencies(futures::stream::iter(0..count).map(one).buffer_unordered(count).try_collect().await?))
}
