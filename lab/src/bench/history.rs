//! Queries over a long history, beside the release on the same data.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use serde_json::{Value, json};
use unstick::client::Client;

use super::measure::{Latencies, judge, peak_mib, show};
use super::{Scale, released};
use crate::postgres::Postgres;
use crate::product::Server;
use crate::wait::{allowing, until_true};

const DAYS: i32 = 400;
const FINDINGS_PER_INCIDENT: usize = 10;
/// A query is asked this often, or for this long, and at least three times.
const SAMPLES: usize = 40;
const LONGEST: Duration = Duration::from_secs(3);

/// No answer to any of these is kept.
const FILTERS: [&str; 5] = [
    "stats?simulated=false",
    "stats?state=open",
    "stats?label=region=r1",
    "stats?cause=pod-phase-flip",
    "stats?cluster=cluster-1",
];
const GROUPINGS: [&str; 4] = [
    "stats?group_by=cluster",
    "stats?group_by=known_issue",
    "stats?group_by=label:region,patch,runtime",
    "stats?group_by=day,minor",
];
const REGRESSIONS: [&str; 1] = ["regressions?simulated=false"];
/// The release cannot answer these.
const NEWER: [&str; 2] = ["stats?group_by=namespace,team", "stats?since=365d"];
/// Steps, whose calls are made together.
const FIRST_PAGE: [&[&str]; 3] = [
    &["principals/me"],
    &["overview"],
    &["stats?group_by=none", "stats?limit=1000", "stats?group_by=day", "regressions"],
];

pub async fn run(scale: Scale) -> Result<()> {
    let (postgres, release, incidents_a_day) = (Postgres::start_large().await?, released().await?, scale.of(2500));
    // The first start makes the tables.
    drop(postgres.start_server_from(&release, &[]).await?);
    let fleet = sqlx::query(include_str!("history/clusters.sql")).bind(scale.of(5000) as i32);
    fleet.execute(&mut postgres.connect().await?).await?;
    let findings = DAYS as usize * incidents_a_day * FINDINGS_PER_INCIDENT;
    load(&postgres, incidents_a_day, findings).await?;

    println!("  The release, with {findings} findings of {} clusters:", scale.of(5000));
    let server = postgres.start_server_from(&release, &[]).await?;
    // Whatever it prepares at its start is done by then.
    tokio::time::sleep(Duration::from_secs(15)).await;
    let (before, answers) = (slowest(&server).await?, whole_days(&server.admin).await?);
    drop(server);

    let began = Instant::now();
    let server = postgres.start_server().await?;
    println!("  This checkout, which took {:.0} s to migrate:", began.elapsed().as_secs_f64());
    let mut database = postgres.connect().await?;
    let is_packed = "SELECT count(*) = 2 FROM packed_days WHERE part IN ('tallies', 'daily-exposure') AND day = (
                         SELECT min(day) + 1 FROM tallies)";
    let is_packed = async || Ok(sqlx::query_scalar(is_packed).fetch_one(&mut database).await?);
    allowing(Duration::from_secs(3600), until_true("every day is packed", is_packed)).await?;
    show("Packing every day, once", format!("{:.0} s", began.elapsed().as_secs_f64()));
    let after = slowest(&server).await?;
    ensure!(whole_days(&server.admin).await? == answers, "its answers differ from the release's");
    for query in NEWER.into_iter().chain(["incidents", "stats"]) {
        show(query, ask(&server.admin, &[&[query]]).await?);
    }
    show("The console's first page", ask(&server.admin, &FIRST_PAGE).await?);
    show("Server's peak memory", format!("{:.1} MiB", peak_mib(&server.process)?));
    let targets =
        [("/stats with the slowest filter", 10.0), ("/stats with the slowest grouping", 10.0), ("/regressions", 7.0)];
    for ((what, target), (before, after)) in targets.into_iter().zip(before.into_iter().zip(after)) {
        judge(&format!("{what} is {target} times faster ({:.1})", before / after), before >= target * after);
    }
    Ok(())
}

/// The highest median among the filters, the groupings and the regressions.
async fn slowest(server: &Server) -> Result<[f64; 3]> {
    let mut slowest = [0.0_f64; 3];
    for (slowest, queries) in slowest.iter_mut().zip([&FILTERS[..], &GROUPINGS, &REGRESSIONS]) {
        for query in queries {
            let latencies = ask(&server.admin, &[&[query]]).await?;
            show(query, &latencies);
            *slowest = slowest.max(latencies.milliseconds(50));
        }
        show("Server's peak memory so far", format!("{:.1} MiB", peak_mib(&server.process)?));
    }
    Ok(slowest)
}

/// Answers that do not depend on when they are asked for.
async fn whole_days(client: &Client) -> Result<Value> {
    let mut answers = Vec::new();
    let first = chrono::Utc::now().date_naive() - chrono::Days::new(20);
    for grouping in ["cause,minor", "known_issue,day"] {
        let query = format!(
            "stats?group_by={grouping}&since={first}T05:30:00Z&until={}&limit=1000",
            first + chrono::Days::new(9)
        );
        answers.push(client.get::<Value>(&query).await?["items"].take());
    }
    Ok(json!(answers))
}

/// Straight into the tables, with their indexes and triggers.
async fn load(postgres: &Postgres, incidents_a_day: usize, findings: usize) -> Result<()> {
    let half = async |parity: usize| {
        let mut database = postgres.connect().await?;
        for day in (0..DAYS).rev().skip(parity).step_by(2) {
            sqlx::query(include_str!("history/day.sql"))
                .bind(day)
                .bind(incidents_a_day as i32)
                .execute(&mut database)
                .await?;
        }
        anyhow::Ok(())
    };
    tokio::try_join!(half(0), half(1))?;
    let mut database = postgres.connect().await?;
    // The release keeps answers from before the load.
    sqlx::raw_sql("DELETE FROM ready_answers").execute(&mut database).await?;
    sqlx::raw_sql("VACUUM ANALYZE").execute(&mut database).await?;
    postgres.run_sql("CHECKPOINT").await?;
    let tallied: i64 =
        sqlx::query_scalar("SELECT sum(open + freed)::bigint FROM tallies").fetch_one(&mut database).await?;
    ensure!(tallied == findings as i64, "{tallied} findings were loaded, and not {findings}");
    Ok(())
}

async fn ask(client: &Client, steps: &[&[&str]]) -> Result<Latencies> {
    let (mut latencies, first) = (Latencies::default(), Instant::now());
    while latencies.0.len() < 3 || (latencies.0.len() < SAMPLES && first.elapsed() < LONGEST) {
        // Under the token's rate limit.
        tokio::time::sleep(Duration::from_millis(25)).await;
        let began = Instant::now();
        for calls in steps {
            try_join_all(calls.iter().map(|call| client.get::<Value>(call))).await?;
        }
        latencies.0.push(began.elapsed());
    }
    Ok(latencies)
}
