//! Every operation of the OpenAPI document, called by every kind of caller. One that is not listed here fails.

use reqwest::Method;
use serde_json::{Value, json};
use unstick::client::Client;
use unstick_core::api::{Role, StandingRisk};
use uuid::Uuid;

use crate::support::{Edit, FakeFleet, everything_stored, finding_on, http, of_team, refusal, risk, stuck};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Who {
    Anyone,
    AtLeast(Role),
    Cluster,
    Joiner,
}

/// By operation id.
const ALLOWED: [(Who, &str); 7] = [
    (
        Who::Anyone,
        "finish_sign_on get_sign_in_methods begin_sign_on sign_in_with_token check_health get_metrics
         check_readiness",
    ),
    (
        Who::AtLeast(Role::Viewer),
        "list_approval_rules list_audit export_audit list_clusters get_cluster list_findings get_finding
         list_freezes list_incidents get_incident list_incident_timeline list_known_issues get_overview
         list_policies get_policy preview_policy get_own_principal list_regressions list_remediations
         get_remediation get_saved_copy list_report_schedules get_report_schedule list_reports get_report
         export_report list_retention_counts get_retention_metrics create_session end_session get_stats
         list_tokens revoke_token list_upgrade_advice get_gate list_risks",
    ),
    (
        Who::AtLeast(Role::Operator),
        "create_freeze change_incident comment_on_incident request_policy comment_on_policy revoke_policy
         request_remediation cancel_remediation comment_on_remediation create_report_schedule
         replace_report_schedule delete_report_schedule run_report_schedule make_report accept_risk
         withdraw_acceptance",
    ),
    (Who::AtLeast(Role::Approver), "lift_freeze approve_policy reject_policy approve_remediation reject_remediation"),
    (
        Who::AtLeast(Role::Admin),
        "create_approval_rule delete_approval_rule create_cluster set_cluster_labels rename_cluster retire_cluster
         list_deliveries retry_delivery list_destinations create_destination get_destination delete_destination
         set_destination_receiver set_destination_route test_destination list_join_tokens create_join_token
         revoke_join_token list_principals create_principal change_principal link_principal create_token
         set_destination_match export_config apply_config",
    ),
    (
        Who::Cluster,
        "report_results rotate_credential report_dry_runs list_own_open_findings open_session close_session
         claim_action renew_lease send_batch send_heartbeat fetch_retention_orders report_retention stream_signals
         begin_write begin_writes report_risks",
    ),
    (Who::Joiner, "enrol"),
];

fn allowed(operation: &str) -> Who {
    let listed = ALLOWED.iter().find(|(_, operations)| operations.split_whitespace().any(|name| name == operation));
    listed.unwrap_or_else(|| panic!("this test does not know who may call {operation}")).0
}

/// Each with its method and its path.
async fn operations(fleet: &FakeFleet) -> Vec<(String, Method, String)> {
    let document: Value =
        http().get(format!("{}/openapi.json", fleet.server.url)).send().await.unwrap().json().await.unwrap();
    let mut operations = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let id = operation["operationId"].as_str().unwrap().to_owned();
            operations.push((id, method.to_uppercase().parse().unwrap(), path.replace("{format}", "csv")));
        }
    }
    assert_eq!(operations.len(), ALLOWED.iter().map(|(_, names)| names.split_whitespace().count()).sum::<usize>());
    operations
}

fn with_id(path: &str, id: &str) -> String {
    ["{id}", "{session}", "{action}", "{target}"].iter().fold(path.to_owned(), |path, name| path.replace(name, id))
}

#[tokio::test]
async fn every_operation_refuses_those_who_may_not_call_it() {
    let fleet = FakeFleet::open(&[]).await;
    let mut callers = vec![
        (Who::Cluster, fleet.collector.client.clone()),
        (Who::Joiner, fleet.caller("join-tokens", json!({})).await),
    ];
    for role in [Role::Viewer, Role::Operator, Role::Approver, Role::Admin] {
        callers.push((Who::AtLeast(role), fleet.server.add_principal(&format!("the {role}"), role).await.unwrap().0));
    }
    let before = everything_stored(&fleet.server).await;
    for (operation, method, path) in operations(&fleet).await {
        let (allowed, path) = (allowed(&operation), with_id(&path, &Uuid::nil().to_string()));
        assert_eq!(allowed == Who::Anyone, !path.starts_with("/api/v1/"), "{operation}");
        let Some(route) = path.strip_prefix("/api/v1/") else { continue };
        let bare = || http().request(method.clone(), format!("{}{path}", fleet.server.url)).json(&json!({}));
        for request in [bare(), bare().bearer_auth("wrong"), bare().bearer_auth("unstick_join_wrong")] {
            assert_eq!(request.send().await.unwrap().status(), 401, "{operation}");
        }
        for (who, client) in &callers {
            let may =
                *who == allowed || matches!((who, allowed), (Who::AtLeast(own), Who::AtLeast(least)) if *own >= least);
            // It takes no body that could be wrong, so it would store a session.
            if !(may && route == "sessions") {
                let status =
                    client.call(method.clone(), route).json(&json!({"wrong": 1})).send().await.unwrap().status();
                assert!((status == 403) != may && !status.is_server_error(), "{operation} as {who:?}: {status}");
            }
        }
    }
    assert_eq!(stored_less_clusters(&before), stored_less_clusters(&everything_stored(&fleet.server).await));
}

/// The last report of a cluster's backlog is made in the background.
fn stored_less_clusters(stored: &str) -> Vec<&str> {
    stored.lines().filter(|row| !row.contains("observing")).collect()
}

#[tokio::test]
async fn no_operation_shows_or_changes_what_belongs_to_another_scope_or_cluster() {
    let fleet = FakeFleet::open(&[]).await;
    let (mut production, only_production) = (fleet.add_production().await, json!({"clusters": {"names": ["prod"]}}));
    production.send(&[stuck("payroll", json!({"culprit": "payroll"}))]).await;
    let (finding, plan) =
        (finding_on(&fleet.server, "payroll").await, fleet.request(json!({"reason": "payroll"})).await.unwrap());
    let standing =
        json!({"name": "payroll", "standing": {"cause": "job-finalizer-leaked", "remedy": "release-finalizer"}});
    let policy = fleet.people.request_policy(standing.with(only_production.clone())).await.unwrap();
    let cluster = fleet.server.admin.clusters(&[("cluster", "prod")]).await.unwrap()[0].id;
    let mut ids = vec![finding.id, finding.incident_id, plan.summary.id, policy.id, cluster, production.session];
    let schedule = json!({"name": "payroll", "cron": "0 8 1 1 *", "time_zone": "UTC"});
    for (path, body) in
        [("freezes", json!({"reason": "payroll"})), ("reports", json!({})), ("report-schedules", schedule.clone())]
    {
        ids.push(fleet.create(path, body.with(only_production.clone())).await["id"].as_str().unwrap().parse().unwrap());
    }
    ids.push(fleet.create("tokens", json!({"cluster": "prod"})).await["id"].as_str().unwrap().parse().unwrap());
    production
        .tell(&format!("collector/sessions/{}/risks", production.session), json!({"risks": [risk("payroll")]}))
        .await
        .unwrap();
    ids.push(fleet.server.admin.list::<StandingRisk>("risks", &[]).await.unwrap()[0].id);
    let local =
        fleet.caller("principals", json!({"name": "local", "role": "approver", "clusters": {"names": ["a"]}})).await;
    fleet.collector.tell(&format!("collector/sessions/{}/risks", fleet.collector.session), json!({})).await.unwrap();
    let before = everything_stored(&fleet.server).await;

    for (operation, method, path) in operations(&fleet).await {
        let caller: &Client = match allowed(&operation) {
            Who::AtLeast(least) if least < Role::Admin => &local,
            Who::Cluster => &fleet.collector.client,
            _ => continue,
        };
        let route = path.trim_start_matches("/api/v1/");
        let body = match route.rsplit('/').next().unwrap() {
            "approvals" if route.starts_with("policies") => json!({"plan_digest": policy.plan_digest}),
            "approvals" => json!({"plan_digest": plan.summary.plan_digest}),
            "risks" => json!({}),
            "comments" => json!({"text": "mine"}),
            "batches" => json!({"number": 2, "observations": []}),
            "heartbeats" => json!({"last_batch": 0, "status": {}}),
            "writes" => json!({"action_id": Uuid::nil(), "target_id": plan.targets[0].id, "copy": {}}),
            "permits" => json!([{"action_id": Uuid::nil(), "target_id": plan.targets[0].id, "copy": {}}]),
            "results" | "dry-runs" => json!([{"target_id": plan.targets[0].id, "result": "failed"}]),
            "remediations" => json!({"finding_ids": [finding.id], "remedy": "release-finalizer", "reason": "mine"}),
            "reports" => only_production.clone(),
            "report-schedules" => schedule.clone().with(only_production.clone()),
            "freezes" => json!({"reason": "mine"}).with(only_production.clone()),
            "{id}" if method == Method::PATCH => json!({"acknowledged": true}),
            "{id}" if method == Method::PUT => schedule.clone().with(json!({"clusters": {"names": ["a"]}})),
            // These would only make or end its own session.
            "sessions" | "current" => continue,
            _ => json!({"reason": "mine"}),
        };
        for id in &ids {
            let answer =
                caller.call(method.clone(), &with_id(route, &id.to_string())).json(&body).send().await.unwrap();
            let (status, text) = (answer.status(), answer.text().await.unwrap());
            let is_refused =
                status.is_client_error() || !route.contains('{') || status == 204 && route.starts_with("collector");
            assert!(is_refused && !text.contains("payroll"), "{operation} on {id}: {status} {text}");
        }
    }
    assert_eq!(stored_less_clusters(&before), stored_less_clusters(&everything_stored(&fleet.server).await));
}

/// Every answer is compared with the one that a twin fleet gives, in which the other team has nothing. So no count differs.
#[tokio::test]
async fn no_operation_tells_a_team_of_another_teams_objects_or_changes_them() {
    for limit in [json!({"teams": ["data"]}), json!({"namespaces": ["data-jobs"]})] {
        let (shared, alone) = tokio::join!(walk_as_team(&limit, true), walk_as_team(&limit, false));
        assert_eq!(shared.len(), alone.len());
        for (shared, alone) in shared.iter().zip(&alone) {
            assert_eq!(shared, alone, "limited to {limit}");
        }
    }
}

/// Returns what each read has answered.
async fn walk_as_team(limit: &Value, has_neighbour: bool) -> Vec<String> {
    let mut fleet = FakeFleet::open(&[]).await;
    let own = fleet.caller("principals", json!({"name": "own", "role": "approver"}).with(limit.clone())).await;
    let mut stuck = vec![of_team("data", "etl", json!({}))];
    if has_neighbour {
        stuck.push(of_team("payroll", "payroll-1", json!({"severity": "high"})));
        stuck.push(of_team(
            "payroll",
            "payroll-2",
            json!({"cause": "admission-blocked", "culprit": "webhook/payroll"}),
        ));
    }
    fleet.collector.send(&stuck).await;
    let (mine, mut theirs) = (finding_on(&fleet.server, "etl").await, Vec::new());
    let mut digests = Vec::new();
    if has_neighbour {
        let neighbour =
            fleet.caller("principals", json!({"name": "payroll", "role": "approver", "teams": ["payroll"]})).await;
        let (first, second) =
            (finding_on(&fleet.server, "payroll-1").await, finding_on(&fleet.server, "payroll-2").await);
        let triage = json!({"acknowledged": true, "assignee": "payroll"});
        neighbour.send::<Value>(Method::PATCH, &format!("incidents/{}", mine.incident_id), &triage).await.unwrap();
        theirs.extend([json!(first.id), json!(second.id), json!(second.incident_id)]);
        for (path, body) in [
            (format!("incidents/{}/comments", mine.incident_id), json!({"text": "payroll"})),
            (
                "remediations".into(),
                json!({"finding_ids": [second.id], "remedy": "release-finalizer", "reason": "payroll"}),
            ),
            ("reports".into(), json!({"title": "payroll"})),
            ("report-schedules".into(), json!({"name": "payroll", "cron": "@yearly"})),
        ] {
            let made: Value = neighbour.post(&path, &body).await.unwrap();
            theirs.extend([made["id"].clone(), made["targets"][0]["id"].clone()].into_iter().filter(Value::is_string));
            digests.extend(made.get("plan_digest").cloned());
        }
        let standing = json!({"cause": "admission-blocked", "remedy": "nudge", "namespaces": ["payroll-jobs"]});
        let policy = fleet.people.request_policy(json!({"name": "payroll", "standing": standing})).await.unwrap();
        theirs.extend([json!(policy.id), fleet.create("reports", json!({"title": "payroll"})).await["id"].take()]);
        let risks = format!("collector/sessions/{}/risks", fleet.collector.session);
        fleet.collector.tell(&risks, json!({"risks": [risk("payroll")]})).await.unwrap();
        theirs.push(json!(fleet.server.admin.list::<StandingRisk>("risks", &[]).await.unwrap()[0].id));
    }
    let report: Value = own.post("reports", &json!({})).await.unwrap();
    let ids = [
        ("findings", json!(mine.id)),
        ("incidents", json!(mine.incident_id)),
        ("reports", report["id"].clone()),
        ("clusters", json!(fleet.server.admin.clusters(&[]).await.unwrap()[0].id)),
    ];

    let (mut answers, before) = (Vec::new(), everything_stored(&fleet.server).await);
    for (operation, method, path) in operations(&fleet).await {
        let Some(route) = path.strip_prefix("/api/v1/").filter(|route| !route.starts_with("sessions")) else {
            continue;
        };
        for id in theirs.iter().filter(|_| route.contains('{')) {
            let body = match route.rsplit('/').next().unwrap() {
                "approvals" => json!({"plan_digest": digests[0]}),
                "comments" => json!({"text": "mine"}),
                "{id}" if method == Method::PATCH => json!({"acknowledged": true}),
                "{id}" if method == Method::PUT => json!({"name": "mine", "cron": "@yearly"}),
                _ => json!({"reason": "mine"}),
            };
            let answer =
                own.call(method.clone(), &with_id(route, id.as_str().unwrap())).json(&body).send().await.unwrap();
            let (status, text) = (answer.status().as_u16(), answer.text().await.unwrap());
            assert!([403, 404].contains(&status) && !text.contains("payroll"), "{operation} on {id}: {status} {text}");
        }
        let own_id =
            ids.iter().find(|(kind, _)| route.starts_with(kind)).map_or(json!(Uuid::nil()), |(_, id)| id.clone());
        let queries: &[&str] = match route {
            _ if method != Method::GET => &[],
            "stats" => &["", "?group_by=team,namespace,workload", "?group_by=day,cluster", "?team=payroll"],
            "findings" => &["", "?q=payroll", "?namespace=payroll-jobs", "?severity=high"],
            "incidents" => &["", "?team=payroll", "?culprit=payroll", "?severity=high"],
            _ => &[""],
        };
        for query in queries {
            let path = with_id(route, own_id.as_str().unwrap()) + query;
            let answer = own.call(Method::GET, &path).send().await.unwrap();
            let (status, text) = (answer.status(), answer.text().await.unwrap());
            assert!(
                !status.is_server_error() && (query.contains("payroll") || !text.contains("payroll")),
                "{operation}: {text}"
            );
            let text = serde_json::from_str(&text)
                .map_or_else(|_| text.lines().count().to_string(), |json| steady(json).to_string());
            answers.push(format!("{operation}{query}: {status} {text}"));
        }
    }
    for (path, body) in [
        ("reports", json!({"teams": ["payroll"], "namespaces": ["payroll-jobs"]})),
        (
            "report-schedules",
            json!({"name": "mine", "cron": "@yearly", "teams": ["payroll"], "namespaces": ["payroll-jobs"]}),
        ),
        (
            "remediations",
            json!({"filter": {"cause": "admission-blocked"}, "remedy": "release-finalizer", "reason": "mine"}),
        ),
        (
            "remediations",
            json!({"finding_ids": [theirs.first().unwrap_or(&json!(Uuid::nil()))], "remedy": "release-finalizer", "reason": "mine"}),
        ),
        ("freezes", json!({"clusters": {}, "reason": "mine"})),
    ] {
        let problem = refusal(own.post::<Value>(path, &body).await);
        answers.push(format!("{path}: {}", steady(json!(problem))));
    }
    assert_eq!(stored_less_clusters(&before), stored_less_clusters(&everything_stored(&fleet.server).await));
    answers
}

/// Without the ids and times, in which two fleets differ.
fn steady(value: Value) -> Value {
    let is_changing =
        |word: &str| word.len() > 20 && word.contains(|letter: char| letter.is_ascii_digit()) || word.starts_with("20");
    match value {
        Value::Object(fields) => {
            let kept =
                fields.into_iter().filter(|(name, _)| !name.contains("seconds") && !matches!(&**name, "id" | "next"));
            kept.map(|(name, value)| (name, steady(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(steady).collect(),
        Value::String(text) => {
            let words = text.split(", open for ").take(1).flat_map(|text| text.split(' '));
            json!(Vec::from_iter(words.filter(|word| !is_changing(word))).join(" "))
        }
        other => other,
    }
}
