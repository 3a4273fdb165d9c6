//! Reports: when they are made, who sees them, and what their files hold.

mod coverage;

use chrono::TimeDelta;
use pulldown_cmark::{Event, Options, Parser, Tag};
use reqwest::Method;
use serde_json::{Value, json};
use unstick_core::api::{Report, ReportSchedule, ReportSummary};
use unstick_lab::wait::until_true;
use unstick_process::child::Signal;

use crate::support::{Edit, FakeCollector, FakeFleet, HOSTILE, Inbox, assert_refusal, fresh, run_sql};

#[tokio::test]
async fn each_period_is_reported_once_across_replicas_and_missed_runs() {
    let mut fleet = FakeFleet::open(&[("UNSTICK_HISTORY", "forever")]).await;
    let mut replica = fleet.server.replica().await.unwrap();
    let mut inbox = Inbox::open();
    let weekly = json!({"name": "weekly", "cron": "30 2 * * SUN", "time_zone": "Europe/Berlin"});
    for (changes, words) in [
        (json!({"cron": "every monday"}), r#"such as "0 9 * * MON""#),
        (json!({"cron": "0 0 9 * * MON"}), "cron: "),
        (json!({"cron": "0 0 30 2 *"}), "never comes"),
        (json!({"time_zone": "Berlin"}), "time_zone: \"Berlin\" is not an IANA zone, such as Europe/Berlin"),
        (json!({"period": "weekly"}), "period: expected a time such as"),
        (json!({"period": "400d"}), "period: expected at most 366d"),
        (json!({"clusters": {"labels": {"no": "such"}}}), "selects no cluster"),
    ] {
        assert_refusal(
            fleet.people.requester.post::<Value>("report-schedules", &weekly.clone().with(changes)).await,
            422,
            words,
        );
    }
    let schedule: ReportSchedule = fleet.people.requester.post("report-schedules", &weekly).await.unwrap();
    let route = |name| inbox.destination("hook", json!({"topics": ["report"], "schedules": [name]}));
    assert_refusal(
        fleet.server.admin.post::<Value>("destinations", &route("wekly")).await,
        422,
        "no schedule is named",
    );
    fleet.create("destinations", route("weekly")).await;

    // Four runs are missed. The clocks skip the time of one, and there is a replica that dies among them.
    let missed = |from: &str| format!("UPDATE report_schedules SET next_run_at = '{from}'");
    run_sql(
        &fleet.server,
        "CREATE FUNCTION no_more() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF NEW.next_run_at > '2025-04-14' THEN NEW.next_run_at = '3000-01-01'; END IF; RETURN NEW; END $$;
        CREATE TRIGGER no_more BEFORE UPDATE ON report_schedules FOR EACH ROW EXECUTE FUNCTION no_more()",
    )
    .await;
    run_sql(&fleet.server, &missed("2025-03-23T01:30:00Z")).await;
    let mut told = vec![inbox.next().await.subjects[0]];
    replica.process.end_with(Signal::SIGKILL);
    run_sql(&fleet.server, "UPDATE destinations SET next_attempt_at = now()").await;
    fleet.server.process.end_with(Signal::SIGTERM);
    fleet.server.start_again(&[]).await.unwrap();
    replica = fleet.server.replica().await.unwrap();
    run_sql(&fleet.server, "UPDATE destinations SET next_attempt_at = now()").await;
    while told.len() < 4 {
        told.push(inbox.next().await.subjects[0]);
        told.dedup();
    }
    let mut reports: Vec<ReportSummary> =
        replica.admin.list("reports", &[("schedule_id", &schedule.id.to_string())]).await.unwrap();
    reports.reverse();
    let periods = Vec::from_iter(
        reports.iter().map(|report| [report.since, report.until].map(|time| time.format("%m-%d %H:%M").to_string())),
    );
    let ends = ["03-16 01:30", "03-23 01:30", "03-30 01:00", "04-06 00:30", "04-13 00:30"];
    assert_eq!(periods, Vec::from_iter(ends.windows(2).map(|pair| [pair[0], pair[1]])));
    assert_eq!(told, Vec::from_iter(reports.iter().map(|report| report.id)));

    let path = format!("report-schedules/{}", schedule.id);
    let daily = json!({"name": "daily", "cron": "@daily", "period": "3d"});
    fleet.people.requester.send::<Value>(Method::PUT, &path, &daily).await.unwrap();
    let now: Report = fleet.people.requester.post(&format!("{path}/runs"), &json!({})).await.unwrap();
    assert_eq!(now.summary.until - now.summary.since, TimeDelta::days(3));
    until_true("it is delivered too", async || Ok(inbox.next().await.subjects == [now.summary.id])).await.unwrap();
    assert_refusal(fleet.people.requester.send::<Value>(Method::DELETE, &path, &json!({})).await, 409, "route names");
}

#[tokio::test]
async fn a_schedule_that_is_refused_holds_up_no_other_and_is_not_tried_again_at_once() {
    let fleet = FakeFleet::open(&[]).await;
    for name in ["refused", "sound"] {
        fleet.create("report-schedules", json!({"name": name, "cron": "@daily"})).await;
    }
    let refused_is_first =
        "UPDATE report_schedules SET cron = 'never', next_run_at = now() - interval '1 hour' WHERE name = 'refused';
                            UPDATE report_schedules SET next_run_at = now() WHERE name = 'sound'";
    let sound_again = "UPDATE report_schedules SET next_run_at = now() WHERE name = 'sound'";
    for (change, reports) in [(refused_is_first, 1), (sound_again, 2)] {
        run_sql(&fleet.server, change).await;
        let is_made = async || Ok(fleet.server.admin.list::<ReportSummary>("reports", &[]).await?.len() == reports);
        until_true("the other report is made", is_made).await.unwrap();
    }
    assert_eq!(fleet.server.process.log().matches("cannot make reports").count(), 1);
}

#[tokio::test]
async fn a_report_leads_with_what_needs_doing_and_keeps_hostile_names_as_text() {
    let mut fleet = FakeFleet::open(&[]).await;
    let mut hostile = FakeCollector::enrol(&fleet.server, HOSTILE).await;
    hostile.version = "v1.30.3";
    hostile.heartbeat(json!([])).await.unwrap();
    let blocked =
        json!({"cause": "admission-blocked", "culprit": format!("webhook/{HOSTILE}\n# x"), "severity": "high"});
    hostile.send(&[fresh("blocked", blocked), fresh("odd", json!({"cause": "=HYPERLINK(\"x\")|<b>"}))]).await;
    hostile.close().await;
    let done = fleet.plan("done", "low").await;
    fleet.people.approve(&done).await;
    fleet.collector.free(&fleet.collector.claim().await).await;
    fleet.plan("waiting", "low").await;

    let report: Report = fleet.people.requester.post("reports", &json!({"title": HOSTILE})).await.unwrap();
    let openings = Vec::from_iter(
        report.content.actions.iter().map(|action| action.what.split(' ').take(2).collect::<Vec<_>>().join(" ")),
    );
    assert_eq!(openings, ["Free 3", "Approve or", "See to", "Fix webhook/=cmd|x", "Plan the"]);
    let [old, new] = &report.content.versions[..] else { panic!("{report:?}") };
    assert_eq!((&*old.minor, old.total.now.incidents, old.total.before.is_none()), ("1.22", 2, true));
    assert_eq!(json!(old.remediations[0].targets), json!({"freed": 1, "waiting": 1}));
    assert_eq!((&*new.clusters[0], &*new.blind_spots[0].reason), (HOSTILE, "its collector is silent"));

    let export = async |format: &str| {
        let response = fleet
            .server
            .admin
            .call(Method::GET, &format!("reports/{}/export.{format}", report.summary.id))
            .send()
            .await;
        response.unwrap().error_for_status().unwrap().text().await.unwrap()
    };
    assert_eq!(serde_json::from_str::<Value>(&export("json").await).unwrap()["title"], HOSTILE);
    let html = export("html").await;
    assert!(html.contains("&lt;script&gt;alert(1)") && html.contains("<svg"));
    assert!(
        ["<script", "<b>", "<!channel", "src=", "href=", "url("].iter().all(|markup| !html.contains(markup)),
        "{html}"
    );

    let (markdown, mut text, mut headings) = (export("md").await, String::new(), 0);
    for event in Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Text(piece) => text += &piece,
            Event::Start(Tag::Heading { level, .. }) => headings += usize::from(level as usize == 1),
            Event::Start(Tag::Link { .. } | Tag::Emphasis) | Event::Code(_) | Event::Html(_) | Event::InlineHtml(_) => {
                panic!("{event:?}")
            }
            _ => {}
        }
    }
    assert!(
        headings == 1
            && text.starts_with(HOSTILE)
            && text.contains("=HYPERLINK(\"x\")|<b>")
            && !markdown.contains("www.")
    );

    let sheet = export("csv").await;
    let rows: Vec<csv::StringRecord> =
        csv::Reader::from_reader(sheet.as_bytes()).into_records().map(Result::unwrap).collect();
    assert!(rows.len() == 5 && rows.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '-', '@'])), "{sheet}");
    assert_eq!((&rows[3][4], &rows[3][5], &rows[3][6]), ("v1.30", "admission-blocked", "1"));

    let local =
        fleet.caller("principals", json!({"name": "local", "role": "operator", "clusters": {"names": ["a"]}})).await;
    assert_refusal(local.get::<Value>(&format!("reports/{}", report.summary.id)).await, 404, "no report");
    let own: Value = local.post("reports", &json!({})).await.unwrap();
    assert!(own["cluster_count"] == 1 && !own.to_string().contains("script"));
    assert_eq!(local.list::<Value>("reports", &[]).await.unwrap().len(), 1);
}
