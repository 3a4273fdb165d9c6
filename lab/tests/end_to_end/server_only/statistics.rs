//! Statistics over a history that came in by the collector's protocol.

mod filters;

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, TimeDelta, Utc};
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::{Executor, PgConnection};
use unstick::client::{Client, Filters};
use unstick_core::api::{RangedPage, Regressions, Stat, UpgradeAdvice};
use unstick_core::cause::Cause;
use unstick_core::protocol::SIMULATED_TIME;
use unstick_lab::product::Server;
use unstick_lab::simulation::load::{THRESHOLD, load};
use unstick_lab::simulation::{Burst, Cluster, DAY, Scenario};
use unstick_lab::wait::until_true;
use unstick_process::child::Signal;

use crate::support::{FakeCollector, FakeFleet, assert_refusal, cleared, database, fresh, of_team, run_sql, stuck};

/// Findings, incidents, clusters, open findings, and the mean time to free.
type Count = (i64, i64, i64, i64, Option<i64>);

/// Counts the simulation's own script, sharing no code with the server.
fn count(
    fleet: &[Cluster],
    range: std::ops::Range<i64>,
    key: impl Fn(&Cluster, &Burst) -> Value,
) -> BTreeMap<String, Count> {
    let mut groups: BTreeMap<String, Vec<(&str, usize, &Burst)>> = BTreeMap::new();
    for cluster in fleet {
        let mut bursts: Vec<&Burst> = cluster.bursts.iter().collect();
        bursts.sort_by_key(|burst| burst.found);
        // An incident lasts while any burst of its cause and culprit does.
        let mut incidents = BTreeMap::new();
        for (number, burst) in bursts.into_iter().enumerate() {
            let (incident, end) = incidents.entry((&burst.cause, &burst.culprit)).or_insert((number, 0));
            *incident = if burst.found > *end { number } else { *incident };
            *end = burst.freed.unwrap_or(i64::MAX).max(*end);
            if range.contains(&burst.found) {
                groups.entry(key(cluster, burst).to_string()).or_default().push((&cluster.name, *incident, burst));
            }
        }
    }
    let sum_up = |members: Vec<(&str, usize, &Burst)>| {
        let objects = || members.iter().flat_map(|(.., burst)| std::iter::repeat_n(burst, burst.objects));
        let times: Vec<i64> = objects().filter_map(|burst| Some(burst.freed? - burst.found + THRESHOLD)).collect();
        (
            objects().count() as i64,
            BTreeSet::from_iter(members.iter().map(|(cluster, incident, _)| (cluster, incident))).len() as i64,
            BTreeSet::from_iter(members.iter().map(|(cluster, ..)| cluster)).len() as i64,
            (objects().count() - times.len()) as i64,
            times.iter().sum::<i64>().checked_div(times.len() as i64),
        )
    };
    groups.into_iter().map(|(key, members)| (key, sum_up(members))).collect()
}

fn counted(stats: &[Stat]) -> BTreeMap<String, Count> {
    let count =
        |stat: &Stat| (stat.findings, stat.incidents, stat.clusters, stat.open_findings, stat.mean_seconds_to_free);
    stats.iter().filter(|stat| stat.findings > 0).map(|stat| (json!(stat.group).to_string(), count(stat))).collect()
}

async fn until_packed(database: &mut PgConnection, parts: i64) {
    let is_packed = async || {
        Ok(sqlx::query_scalar("SELECT count(*) >= $1 FROM packed_days").bind(parts).fetch_one(&mut *database).await?)
    };
    until_true("the days are packed", is_packed).await.unwrap();
}

fn minor(version: &str) -> &str {
    &version[1..5]
}

#[tokio::test]
async fn they_equal_an_independent_count_and_survive_pruning() {
    let mut server = Server::start(&[]).await.unwrap();
    let scenario = Scenario {
        versions: &["v1.22.4", "v1.29.15", "v1.30.3"],
        clusters_per_version: 7,
        days: 30,
        median: 1.5,
        regressions: vec![(0, Cause::JobFinalizerLeaked, 12.0)],
        upgrade_every: Some(6),
        ..Scenario::default()
    };
    let fleet = scenario.fleet(2);
    let start = load(&server, &fleet).await.unwrap();
    let (admin, at) = (server.admin.clone(), |seconds| start + TimeDelta::seconds(seconds));
    let stats = async |group_by: &str, range: &[DateTime<Utc>]| {
        let times: Vec<String> = range.iter().map(DateTime::to_rfc3339).collect();
        let mut filters = vec![("group_by", group_by), ("limit", "200")];
        filters.extend(["since", "until"].into_iter().zip(times.iter().map(String::as_str)));
        admin.stats(&filters).await.unwrap()
    };

    let by_cause = |cluster: &Cluster, burst: &Burst| json!({"cause": burst.cause, "minor": minor(cluster.version_at(burst.found))});
    let mut database = database(&server).await;
    // First from the tables, since no day is packed while this lock is held.
    database.execute("SELECT pg_advisory_lock(hashtext('unstick pack')); TRUNCATE packed_days").await.unwrap();
    let mut answers = Vec::new();
    for _ in 0..2 {
        for range in
            [0..30 * DAY, 3 * DAY + 4321..19 * DAY + 77, 12 * DAY..12 * DAY + 20_000, 7 * DAY + 60..7 * DAY + 900]
        {
            let times = [at(range.start), at(range.end)];
            assert_eq!(counted(&stats("cause,minor", &times).await), count(&fleet, range, by_cause));
            for group_by in ["known_issue,day", "cluster,kubelet", "namespace,team,workload"] {
                answers.extend(stats(group_by, &times).await.into_iter().map(|stat| Stat { seconds_stuck: 0, ..stat }));
            }
        }
        database.execute("SELECT pg_advisory_unlock_all()").await.unwrap();
        until_packed(&mut database, 4 * 28).await;
    }
    assert_eq!(answers[..answers.len() / 2], answers[answers.len() / 2..]);
    let by_day =
        |cluster: &Cluster, burst: &Burst| json!({"cluster": cluster.name, "day": at(burst.found).date_naive()});
    assert_eq!(counted(&stats("cluster,day", &[start]).await), count(&fleet, 0..30 * DAY, by_day));
    let by_the_rest = |cluster: &Cluster, burst: &Burst| {
        let version = cluster.version_at(burst.found);
        let mut parts = version[1..].split(['-']);
        let (patch, distribution) = (parts.next(), parts.next().map_or("upstream", |suffix| &suffix[..3]));
        let env = if cluster.name.ends_with(['0', '2', '4', '6', '8']) { "prod" } else { "dev" };
        json!({"patch": patch, "distribution": distribution, "kubelet": version, "runtime": "containerd://1.7.22", "labels": {"env": env}})
    };
    assert_eq!(
        counted(&stats("patch,distribution,kubelet,runtime,label:env", &[start]).await),
        count(&fleet, 0..30 * DAY, by_the_rest)
    );
    for stat in stats("cause,minor", &[start]).await {
        let is_of_deletion =
            matches!(stat.group.cause, Some(Cause::KubeletTerminationStalled | Cause::NodeUnreachable));
        let pods = fleet.iter().map(|cluster| {
            let days =
                cluster.versions.iter().filter(|version| Some(minor(version)) == stat.group.minor.as_deref()).count();
            days as i64 * if is_of_deletion { cluster.deleted_per_day } else { cluster.finished_per_day }
        });
        let rate = 1000.0 * stat.findings as f64 / pods.sum::<i64>() as f64;
        assert!((stat.findings_per_1000.unwrap() - rate).abs() < 1e-9 && stat.simulated, "{stat:?}");
    }

    // Each day's counts come with the heartbeat that ends it.
    let (pods_a_day, range) =
        (fleet.iter().map(|cluster| cluster.deleted_per_day).sum::<i64>(), [at(DAY + 3600), at(4 * DAY + 1)]);
    for group_by in ["day", "day,cluster"] {
        let exposure = Vec::from_iter(stats(group_by, &range).await.iter().map(|stat| stat.exposure));
        let (pods, seconds) = exposure
            .iter()
            .fold((0, 0), |(pods, seconds), more| (pods + more.deleted_pods, seconds + more.seconds_observed));
        assert_eq!((pods, seconds), (3 * pods_a_day, 3 * DAY * fleet.len() as i64));
    }

    let regressions = async || admin.get::<Regressions>("regressions").await.unwrap().page.items;
    let found = regressions().await;
    assert_eq!(
        Vec::from_iter(found.iter().map(|found| (&found.cause, &*found.version, found.simulated))),
        [(&Cause::JobFinalizerLeaked, "1.22", true)]
    );
    let advice: Vec<UpgradeAdvice> = admin.list("upgrade-advice", &[("cluster", "sim-00")]).await.unwrap();
    assert!(advice[0].simulated && advice[0].exposed_to[0].findings > 0, "{advice:?}");

    let whole_days = [at(2 * DAY), at(20 * DAY)].map(|time| time.date_naive().and_time(Default::default()).and_utc());
    let lasting = async || {
        let mut all =
            [stats("cause,minor,known_issue", &[at(-DAY)]).await, stats("cluster,day", &whole_days).await].concat();
        all.iter_mut().filter(|stat| stat.open_findings > 0).for_each(|stat| stat.seconds_stuck = 0);
        (all, json!(regressions().await))
    };
    let before = lasting().await;
    server.process.end_with(Signal::SIGTERM);
    server.start_again(&[("UNSTICK_HISTORY", "7d")]).await.unwrap();
    let mut database = crate::support::database(&server).await;
    until_true("the old history is gone", async || {
        let left = "SELECT (SELECT count(*) FROM findings WHERE resolved_at < horizon) + (SELECT count(*) FROM incidents WHERE resolved_at < horizon)
                         + (SELECT count(*) FROM exposure WHERE span = 'hour' AND start < horizon) = 0
                           AND horizon > now() - interval '8 days' AND NOT EXISTS (SELECT FROM findings WHERE resolved_at < now() - interval '8 days')
                    FROM pruning";
        Ok(sqlx::query_scalar(left).fetch_one(&mut database).await?)
    })
    .await
    .unwrap();
    assert_eq!(lasting().await, before);
    assert!(admin.findings(&[("limit", "1000")]).await.unwrap().iter().all(|finding| finding.simulated));
}

#[tokio::test]
async fn an_incident_that_spans_an_upgrade_counts_each_finding_where_it_got_stuck() {
    let server = Server::start(&[("UNSTICK_SEVERITY", "kubelet-termination-stalled=high")]).await.unwrap();
    let mut collector = FakeCollector::enrol(&server, "a").await;
    let (early, found_late) = (fresh("early", json!({})), fresh("found-late", json!({})));
    collector.send(std::slice::from_ref(&early)).await;
    collector.version = "v1.30.3";
    collector.heartbeat(json!([])).await.unwrap();
    let on_old_node =
        fresh("on-old-node", json!({"cause": "kubelet-termination-stalled", "kubelet_version": "v1.28.0"}));
    collector.send(&[cleared("early")]).await;
    collector.send(&[early, found_late, fresh("new", json!({})), on_old_node]).await;

    let stats = server.admin.stats(&[("group_by", "minor")]).await.unwrap();
    let seen = Vec::from_iter(
        stats.iter().map(|stat| (stat.group.minor.as_deref().unwrap(), stat.open_findings, stat.incidents)),
    );
    assert_eq!(seen, [("1.22", 2, 1), ("1.28", 1, 1), ("1.30", 1, 1)]);
    assert_eq!(server.admin.stats(&[("group_by", "cluster")]).await.unwrap()[0].incidents, 2);
    assert_eq!(server.admin.incidents(&[("minor", "1.28"), ("severity", "high")]).await.unwrap().len(), 1);
}

#[tokio::test]
async fn what_got_stuck_with_no_collector_counting_has_no_place_in_rates() {
    let server = Server::start(&[]).await.unwrap();
    let mut collector = FakeCollector::enrol(&server, "a").await;
    collector.send(&[stuck("backlog", json!({})), fresh("watched", json!({}))]).await;
    collector
        .heartbeat(json!([{"kubernetes_version": "v1.22.4", "finished_batch_pods": 500, "seconds_observed": 60}]))
        .await
        .unwrap();
    collector.close().await;
    let in_the_gap = fresh("in-the-gap", json!({}));
    collector.instance = uuid::Uuid::new_v4();
    collector.reopen().await.unwrap();
    let blind = json!({"last_batch": 0, "status": {"observing": false}});
    collector.tell(&format!("collector/sessions/{}/heartbeats", collector.session), blind).await.unwrap();
    let while_blind = fresh("while-blind", json!({}));
    collector.heartbeat(json!([])).await.unwrap();
    collector.send(&[in_the_gap, while_blind]).await;
    let stat = server.admin.stats(&[]).await.unwrap().remove(0);
    assert_eq!(
        (stat.findings, stat.backlog_findings, stat.findings_per_1000, stat.exposure.seconds_observed),
        (4, 1, Some(2.0), 60)
    );
    let since_backlog = (Utc::now() - "2025-03-01T10:00:00Z".parse::<DateTime<Utc>>().unwrap()).num_seconds();
    assert!((stat.seconds_stuck - since_backlog).abs() < 3600 && !stat.simulated, "{stat:?}");

    let backdated =
        collector.client.call(Method::GET, "collector/findings").header(SIMULATED_TIME, "2025-03-01T10:00:00Z");
    assert_eq!(backdated.send().await.unwrap().status(), 403);
    for (query, words) in [
        ("stats?group_by=cause,colour", "group_by: \"colour\" is not one of"),
        ("stats?group_by=label:", "try group_by=cause,minor"),
        ("stats?since=yesterday", "try since=2025-03-01T00:00:00Z"),
        ("stats?until=9999999999d", "until:"),
        ("stats?since=2025-03-02&until=2025-03-01", "since=14d&until=7d"),
        ("stats?label=prod", "label=env=prod"),
        ("regressions?cluster=b", "select no cluster"),
        ("regressions?by=major", "`minor`"),
        ("upgrade-advice?by=node", "`cluster`"),
    ] {
        assert_refusal(server.admin.get::<Value>(query).await, 400, words);
    }
}

#[tokio::test]
async fn a_large_fleets_usual_answers_are_kept_for_those_who_see_all_of_it() {
    let mut fleet = FakeFleet::open(&[]).await;
    fleet.add_production().await;
    fleet.collector.send(&[fresh("old", json!({})), fresh("first", json!({}))]).await;
    run_sql(&fleet.server, "UPDATE findings SET opened_at = now() - interval '50 days' WHERE uid = 'old'").await;
    let found = async |client: &Client, filters: Filters<'_>| -> i64 {
        client.stats(filters).await.unwrap().iter().map(|stat| stat.findings).sum()
    };
    let admin = fleet.server.admin.clone();
    assert_eq!([found(&admin, &[]).await, found(&admin, &[("state", "open")]).await], [1, 2]);

    let enlarge = "INSERT INTO tallies SELECT day, gen_random_uuid(), digest, cluster_id, circumstances, 0, 0, 1, 0
                   FROM tallies, generate_series(1, 50000) WHERE day > current_date - 30 AND open > 0";
    run_sql(&fleet.server, enlarge).await;
    let usual = ["stats", "stats?group_by=day", "stats?group_by=none", "regressions"];
    for path in usual {
        admin.get::<Value>(path).await.unwrap();
    }
    let before = Utc::now();
    fleet.collector.send(&[fresh("second", json!({}))]).await;
    assert_eq!([found(&admin, &[]).await, found(&admin, &[("since", "30d")]).await], [50_001, 50_002]);
    for path in usual {
        assert!(admin.get::<RangedPage<Value>>(path).await.unwrap().until < before, "{path}");
    }

    let scoped = json!({"name": "scoped", "role": "viewer", "clusters": {"labels": {"tier": "prod"}}});
    let scoped = fleet.caller("principals", scoped).await;
    assert_eq!(found(&scoped, &[]).await, 0);
    assert!(scoped.get::<RangedPage<Value>>("regressions").await.unwrap().until > before);
}

#[tokio::test]
async fn a_change_to_a_packed_day_counts_at_once_and_after_that_is_packed_again() {
    let mut fleet = FakeFleet::open(&[]).await;
    fleet.add_production().await.send(&[of_team("data", "kept", json!({}))]).await;
    fleet.collector.send(&[of_team("data", "freed", json!({})), of_team("data", "moved", json!({}))]).await;
    run_sql(&fleet.server, "UPDATE findings SET opened_at = now() - interval '5 days'").await;
    let (mut database, admin) = (database(&fleet.server).await, fleet.server.admin.clone());
    until_packed(&mut database, 2).await;
    let open = async || {
        let stats =
            [admin.stats(&[("group_by", "none")]).await.unwrap(), admin.stats(&[("group_by", "team")]).await.unwrap()];
        let line = |stat: &Stat| {
            json!([stat.group.team, stat.findings, stat.open_findings, stat.holds.map(|holds| holds.gpus)])
        };
        Value::from_iter(stats.iter().flatten().map(line))
    };
    assert_eq!(open().await, json!([[null, 3, 3, null], ["data", 3, 3, 3]]));

    fleet.collector.send(&[cleared("freed"), of_team("data", "moved", json!({"team": "web"}))]).await;
    let changed = json!([[null, 3, 2, null], ["data", 2, 1, 1], ["web", 1, 1, 1]]);
    assert_eq!(open().await, changed);
    database.execute("UPDATE changed_days SET since = since - interval '1 hour'").await.unwrap();
    let is_packed =
        async || Ok(sqlx::query_scalar("SELECT count(*) = 0 FROM changed_days").fetch_one(&mut database).await?);
    until_true("it is packed again", is_packed).await.unwrap();
    assert_eq!(open().await, changed);
}
