//! Which clusters, which time and whose dates a report goes by.

use chrono::{TimeDelta, Utc};
use reqwest::Method;
use serde_json::{Value, json};
use unstick::client::{Client, answer};
use unstick_core::api::{Overview, RangedPage, Report, ReportSchedule, Stat, UpgradeAdvice};
use unstick_lab::process::Scratch;

use crate::support::{FakeCollector, FakeFleet, assert_refusal, finding_on, fresh, run_sql};

async fn markdown(client: &Client, report: &Report) -> String {
    let export = client.call(Method::GET, &format!("reports/{}/export.md", report.summary.id));
    answer(export).await.unwrap().text().await.unwrap()
}

async fn add(fleet: &FakeFleet, name: &str, env: &str) -> (String, FakeCollector) {
    let cluster = fleet.create("clusters", json!({"name": name, "labels": {"env": env}})).await;
    let collector = FakeCollector::open(&fleet.server, cluster["token"].as_str().unwrap()).await.unwrap();
    (format!("clusters/{}", cluster["id"].as_str().unwrap()), collector)
}

async fn viewer(fleet: &FakeFleet, name: &str, clusters: Value) -> Client {
    fleet.caller("principals", json!({"name": name, "role": "viewer", "clusters": clusters})).await
}

#[tokio::test]
async fn a_schedule_that_has_lost_clusters_says_so_and_so_does_its_report() {
    let fleet = FakeFleet::open(&[]).await;
    let admin = &fleet.server.admin;
    let ((eu, _), (us, _)) = (add(&fleet, "eu", "prod").await, add(&fleet, "us", "prod").await);
    let prod = json!({"labels": {"env": "prod"}});
    let (outsider, insider) =
        (viewer(&fleet, "out", json!({"names": ["a"]})).await, viewer(&fleet, "in", prod.clone()).await);
    let schedule = async |name: &str, clusters: &Value| {
        let made =
            fleet.create("report-schedules", json!({"name": name, "cron": "@yearly", "clusters": clusters})).await;
        assert!(made["warning"].is_null());
        format!("report-schedules/{}", made["id"].as_str().unwrap())
    };
    let by_label = schedule("by label", &prod).await;
    let by_name = schedule("by name", &json!({"names": ["eu", "us"], "labels": {"env": "prod"}})).await;
    let warned = async |path: &str, words: &str| {
        let warning = admin.get::<ReportSchedule>(path).await.unwrap().warning.unwrap();
        let report: Report = admin.post(&format!("{path}/runs"), &json!({})).await.unwrap();
        assert!(warning.contains(words) && report.content.actions[0].why == warning, "{warning}: {report:?}");
        report
    };

    admin.send::<Value>(Method::PUT, &format!("{eu}/labels"), &json!({"env": "dev"})).await.unwrap();
    let partial = warned(&by_name, "no longer covers eu").await;
    assert_refusal(insider.get::<Value>(&format!("reports/{}", partial.summary.id)).await, 404, "no report");
    admin.send::<Value>(Method::PUT, &format!("{us}/labels"), &json!({})).await.unwrap();
    let empty = warned(&by_label, "env=prod selects no cluster").await;
    let text = markdown(admin, &empty).await;
    assert!(text.contains("covers no cluster") && !text.contains("Nothing."), "{text}");
    for path in ["report-schedules", "reports"] {
        assert!(outsider.list::<Value>(path, &[]).await.unwrap().is_empty(), "{path}");
        assert_eq!(insider.list::<Value>(path, &[]).await.unwrap().len(), 1, "{path}");
    }
    assert!(insider.list::<ReportSchedule>("report-schedules", &[]).await.unwrap()[0].warning.is_some());
}

#[tokio::test]
async fn a_report_and_the_fleet_page_count_the_same() {
    let mut fleet = FakeFleet::open(&[]).await;
    let admin = fleet.server.admin.clone();
    let names = ["outside", "inside", "silenced"];
    fleet.collector.send(&names.map(|uid| fresh(uid, json!({"culprit": uid})))).await;
    let age = "UPDATE findings SET opened_at = now() - CASE uid WHEN 'outside' THEN interval '720 hours 1 second'
               ELSE interval '719 hours' END WHERE uid <> 'silenced'";
    run_sql(&fleet.server, age).await;
    let silence = json!({"silenced_until": Utc::now() + TimeDelta::hours(1)});
    let silenced = format!("incidents/{}", finding_on(&fleet.server, "silenced").await.incident_id);
    admin.send::<Value>(Method::PATCH, &silenced, &silence).await.unwrap();
    fleet.server.add_cluster("never-connected").await.unwrap();

    let report: Report = admin.post("reports", &json!({"period": "30d", "time_zone": "Europe/Berlin"})).await.unwrap();
    let total: RangedPage<Stat> = admin.get("stats?group_by=none").await.unwrap();
    assert_eq!((report.content.total.now.incidents, total.items[0].incidents), (2, 2));
    assert_eq!([total.until - total.since, report.summary.until - report.summary.since], [TimeDelta::days(30); 2]);

    let overview: Overview = admin.get("overview").await.unwrap();
    assert_eq!((overview.open_incidents, overview.silenced_incidents, overview.unwatched_clusters), (2, 1, 1));
    assert_eq!(admin.clusters(&[("watched", "false")]).await.unwrap().len(), 1);
    assert_eq!(
        Vec::from_iter(report.content.actions.iter().take(3).map(|action| &action.what)),
        ["Free 2 stuck objects", "See to the collector of never-connected", "Come back to 1 silenced object"]
    );
}

#[tokio::test]
async fn a_report_on_some_clusters_names_them_and_compares_them_for_those_who_see_the_rest() {
    let mut fleet = FakeFleet::open(&[]).await;
    let admin = fleet.server.admin.clone();
    fleet.collector.send(&[fresh("elsewhere", json!({}))]).await;
    add(&fleet, "running", "dev").await;
    for name in ["lately", "long-ago"] {
        let (path, _) = add(&fleet, name, "dev").await;
        fleet.create(&format!("{path}/retirement"), json!({"reason": "rebuilt"})).await;
    }
    run_sql(&fleet.server, "UPDATE clusters SET retired_at = now() - interval '8 days' WHERE name = 'long-ago'").await;

    let dev = json!({"labels": {"env": "dev"}});
    let report: Report = admin.post("reports", &json!({"clusters": dev})).await.unwrap();
    let sections = Vec::from_iter(report.content.versions.iter().map(|section| (&section.minor, &section.clusters)));
    assert_eq!(json!(sections), json!([["1.22", ["lately", "running"]]]));
    let text = markdown(&admin, &report).await;
    for words in ["# Stuck objects in env=dev", "2 clusters (env=dev)", "| The rest of the fleet | 1 | 1 |"] {
        assert!(text.contains(words), "{words}: {text}");
    }

    let local = fleet.caller("principals", json!({"name": "local", "role": "operator", "clusters": dev})).await;
    let read: Report = local.get(&format!("reports/{}", report.summary.id)).await.unwrap();
    for report in [read, local.post("reports", &json!({})).await.unwrap()] {
        let text = markdown(&local, &report).await;
        assert!(report.content.rest_of_fleet.is_none() && text.contains("Among these clusters"), "{text}");
        assert!(!text.contains("the fleet"), "{text}");
    }
}

#[tokio::test]
async fn an_operators_support_dates_reach_advice_and_reports() {
    let folder = Scratch::new("releases").unwrap();
    let file = folder.write("releases.toml", r#"vendors.k3s.minors."1.22" = { standard = "2999-01-01" }"#).unwrap();
    let mut fleet = FakeFleet::open(&[("UNSTICK_RELEASES", file.to_str().unwrap())]).await;
    fleet.collector.version = "v1.22.6+k3s1";
    fleet.collector.heartbeat(json!([])).await.unwrap();
    let admin = &fleet.server.admin;
    let advice: Vec<UpgradeAdvice> = admin.list("upgrade-advice", &[]).await.unwrap();
    assert!(advice[0].summary.starts_with("On k3s: standard support ends on 2999-01-01"), "{advice:?}");
    let text = markdown(admin, &admin.post("reports", &json!({})).await.unwrap()).await;
    assert!(text.contains("| k3s to 2999-01-01 |") && !text.contains("Plan the"), "{text}");
}
