//! Input past a limit is refused within a memory cap, and one flooding cluster leaves room for the rest.

use futures::stream::{FuturesUnordered, StreamExt};
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::Executor;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::process::Command;
use unstick_lab::process::{Scratch, run};
use unstick_lab::product::{Programs, Server, isolated};
use unstick_lab::wait::until;

use crate::support::{FakeCollector, FakeFleet, assert_refusal, cleared, database, http, leaks, refusal, stuck};

const MEMORY_CAP: usize = 400 << 20;

#[tokio::test]
async fn each_limit_sits_above_real_use_and_refuses_within_a_memory_cap() {
    let mut fleet = FakeFleet::open(&[]).await;
    let pid = fleet.server.process.id().unwrap().to_string();
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    // Thread stacks count as data, and there are more of them on more cores.
    let in_use: usize = status.split("VmData:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    run(Command::new("prlimit").args(["--pid", &pid, &format!("--data={}", (in_use << 10) + MEMORY_CAP)]))
        .await
        .unwrap();

    let path = format!("collector/sessions/{}/batches", fleet.collector.session);
    let batch = |observations: String| format!(r#"{{"number": 99, "observations": [{observations}0]}}"#);
    for (body, status, words) in [
        (" ".repeat(5 << 20), 413, "4194304 bytes"),
        (batch("[".repeat(1 << 20)), 413, "32 levels"),
        (batch(r#"{"":0},"#.repeat(590_000)), 413, "50000 objects"),
        (batch("0,".repeat(2_000_000)), 413, "250000 values"),
        // The most memory that a body within those limits can take.
        (batch(r#"{"":0,"a":0,"b":0,"c":0,"d":0},"#.repeat(49_000)), 422, "at most 500"),
    ] {
        let send = async || {
            let request = fleet.collector.client.call(Method::POST, &path).header("content-type", "application/json");
            unstick::client::fetch::<Value>(request.body(body.clone())).await
        };
        for answer in futures::future::join_all((0..16).map(|_| send())).await {
            // The server may close the connection before the whole of an oversized body has been sent.
            if body.len() <= 4 << 20 || matches!(answer, Err(unstick::client::Error::Refused(_))) {
                assert_refusal(answer, status, words);
            } else {
                assert!(answer.is_err());
            }
        }
    }
    assert_refusal(fleet.server.admin.findings(&[("limit", "1001")]).await, 400, "1 to 1000");

    let waiting =
        Value::from_iter((0..5000).map(
            |number| json!({"kind": "Job", "namespace": "n", "name": "[{\\\"".repeat(9), "uid": number.to_string()}),
        ));
    let fullest = [leaks("pod", 499), vec![stuck("root", json!({"waiting": waiting}))]].concat();
    assert!(fleet.collector.send(&fullest).await.refused.is_empty());
}

#[tokio::test]
async fn bodies_that_never_arrive_fill_a_bound_and_hold_up_no_heartbeat() {
    let mut fleet = FakeFleet::open(&[]).await;
    let path = format!("collector/sessions/{}/batches", fleet.collector.session);
    let mut tokens = Vec::new();
    for number in 0..4 {
        tokens.push(fleet.server.add_cluster(&format!("slow-{number}")).await.unwrap());
    }
    let mut senders = Vec::new();
    for token in tokens.iter().cycle().take(16) {
        let mut sender = TcpStream::connect(fleet.server.url.trim_start_matches("http://")).await.unwrap();
        let head = format!(
            "POST /api/v1/{path} HTTP/1.1\r\nhost: unstick\r\nauthorization: Bearer {token}\r\n\
             content-type: application/json\r\ncontent-length: 4194304\r\n\r\n"
        );
        sender.write_all(head.as_bytes()).await.unwrap();
        senders.push(sender);
    }
    let large = leaks("pod", 100);
    // With the number 0 it is refused as soon as it is read, and so keeps no sender out.
    let when_status_is = async |status| {
        let probe = async || match fleet.collector.batch(0, &large).await {
            Err(unstick::client::Error::Refused(problem)) => Ok(Some(problem).filter(|it| it.status == status)),
            _ => Ok(None),
        };
        until("a large batch gets that status", probe).await.unwrap().detail
    };
    assert!(when_status_is(429).await.contains("64 MiB of request bodies"));
    fleet.collector.heartbeat(json!([])).await.unwrap();

    drop(senders);
    when_status_is(422).await;
    assert!(fleet.collector.send(&large).await.refused.is_empty());
}

/// The flood's requests all wait on a lock that the test holds, so unchecked they would take every connection.
#[tokio::test]
async fn one_flooding_cluster_does_not_starve_the_rest() {
    let fleet = FakeFleet::open(&[]).await;
    let (mut production, mut blocker) = (fleet.add_production().await, database(&fleet.server).await);
    blocker.execute("BEGIN; SELECT FROM clusters WHERE name = 'a' FOR NO KEY UPDATE").await.unwrap();
    let path = format!("collector/sessions/{}/actions", fleet.collector.session);
    let mut tokens = Vec::new();
    for _ in 0..5 {
        tokens.push(fleet.caller("tokens", json!({"cluster": "a"})).await);
    }
    let flood = tokens.iter().cycle().take(400).map(|token| token.call(Method::POST, &path).send());
    let mut flood: FuturesUnordered<_> = flood.collect();
    for _ in 0..400 - 5 * (4 + 64) {
        let answer = flood.next().await.unwrap().unwrap();
        assert!(answer.status() == 429 && answer.headers()["retry-after"] == "1");
    }
    production.send(&leaks("pod", 100)).await;
    assert_eq!(fleet.server.admin.findings(&[("cluster", "prod")]).await.unwrap().len(), 100);
    blocker.execute("COMMIT").await.unwrap();
    assert!(flood.all(async |answer| answer.unwrap().status() == 200).await);
}

#[tokio::test]
async fn a_token_over_its_rate_is_told_to_wait_and_the_client_does() {
    let fleet = FakeFleet::open(&[("UNSTICK_RATE_LIMIT", "1")]).await;
    let viewer = &fleet.people.approver;
    let answers = futures::future::join_all((0..30).map(|_| viewer.call(Method::GET, "principals/me").send())).await;
    let refused = answers.into_iter().flatten().find(|answer| answer.status() == 429).unwrap();
    assert!(refused.text().await.unwrap().contains("1 requests a second"));
    assert_eq!(refusal(viewer.get::<Value>("principals").await).status, 403);
}

#[tokio::test]
async fn the_server_takes_more_connections_than_a_low_soft_limit_on_files_allows() {
    let (mut command, folder) = (isolated("prlimit".as_ref()), Scratch::new("server").unwrap());
    command.arg("--nofile=128:").arg(Programs::get().await.unwrap().path("unstick-server"));
    command.env("UNSTICK_DATA_DIR", folder.path("data"));
    let server = Server::run(command, folder).await.unwrap();
    let clients = Vec::from_iter((0..200).map(|_| http()));
    for client in &clients {
        let request = client.get(format!("{}/healthz", server.url)).timeout(std::time::Duration::from_secs(30));
        assert_eq!(request.send().await.unwrap().status(), 200);
    }
}

#[tokio::test]
async fn a_cluster_holds_one_stream_a_bounded_status_and_bounded_totals() {
    let fleet = FakeFleet::open(&[]).await;
    let (collector, session) = (&fleet.collector, format!("collector/sessions/{}", fleet.collector.session));
    let listen = async || collector.client.call(Method::GET, &format!("{session}/signals")).send().await.unwrap();
    let (first, _second) = (listen().await, listen().await);
    assert!(first.text().await.unwrap().starts_with("event: work"), "it has ended");

    let status = json!({"last_batch": 0, "status": {"allow": ["x".repeat(200_000)]}});
    assert_refusal(collector.tell(&format!("{session}/heartbeats"), status).await, 413, "131072 bytes");
    for round in 0..3 {
        let counts =
            (0..600).map(|number| json!({"kubelet_version": format!("{round}.{number}"), "seconds_observed": 1}));
        collector.heartbeat(counts.collect()).await.unwrap();
    }
    let kept = "SELECT jsonb_array_length(totals), session_lease_until > now() + interval '1 minute' FROM collector_totals, clusters";
    let kept: (i32, bool) = sqlx::query_as(kept).fetch_one(&mut database(&fleet.server).await).await.unwrap();
    assert_eq!(kept, (1000, true));
}

/// Small requests that arrive together share a transaction.
#[tokio::test]
async fn a_bad_or_blocked_request_costs_those_beside_it_nothing() {
    let server = Server::start(&[]).await.unwrap();
    let mut collectors = Vec::new();
    for number in 0..12 {
        collectors.push(FakeCollector::enrol(&server, &format!("c{number}")).await);
    }
    let (blocked, mut blocker) = (collectors.pop().unwrap(), database(&server).await);
    blocker.execute("BEGIN; SELECT FROM clusters WHERE name = 'c11' FOR NO KEY UPDATE").await.unwrap();
    let work = async |(number, mut collector): (usize, FakeCollector)| {
        for round in 1..=5 {
            if number == 0 {
                let with_nul = json!({"last_batch": 0, "status": {"collector_version": "\0"}});
                let path = format!("collector/sessions/{}/heartbeats", collector.session);
                assert_refusal(collector.tell(&path, with_nul).await, 422, "U+0000");
                assert_refusal(collector.batch(99, &[]).await, 409, "was expected");
            }
            collector
                .heartbeat(json!([{"kubernetes_version": "v1.22.4", "deleted_pods": round * (number + 1)}]))
                .await
                .unwrap();
            // Each cluster has the same UIDs, and clears others.
            collector.send(&[leaks("pod", 6), vec![cleared(&format!("pod{}", number % 6))]].concat()).await;
        }
    };
    let others = async {
        futures::future::join_all(collectors.into_iter().enumerate().map(work)).await;
        blocker.execute("COMMIT").await.unwrap();
    };
    tokio::join!(work((11, blocked)), others);
    for number in 0..12 {
        let cluster = [("cluster", &*format!("c{number}"))];
        let findings = server.admin.findings(&cluster).await.unwrap();
        assert!(
            findings.len() == 5
                && findings.iter().all(|found| found.finding.object.uid != format!("pod{}", number % 6))
        );
        let stat = server.admin.stats(&cluster).await.unwrap().remove(0);
        assert_eq!((stat.open_findings, stat.incidents, stat.exposure.deleted_pods), (5, 1, 5 * (number + 1)));
    }
}
