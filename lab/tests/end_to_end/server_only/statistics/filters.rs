//! A filter that matches nothing known says so. The routes come from the OpenAPI document, so none can be missed.

use reqwest::Method;
use serde_json::{Value, json};
use unstick::client::{Client, answer};
use unstick_core::api::UNKNOWN_FILTER_VALUE;

use crate::support::{FakeCollector, FakeFleet, assert_refusal, cleared, fresh, http, refusal, risk, run_sql};

/// Query parameters that name no cluster, namespace, cause or version. Any other must be in [`CASES`].
const OTHER_PARAMETERS: &str = "accepted acknowledged action active actor assignee by cursor destination failing group_by \
    has_notice incident_id limit live name policy_id principal q risk schedule_id search severity silenced simulated \
    since state subject to unattended until watched all known_issue kubelets min_severity sort";

const GATE: &str = "regressions/gate?to=1.30";

/// A parameter, a value that the cluster `a` has, one that only `prod` has, and one that none has.
const CASES: [[&str; 4]; 8] = [
    ["team", "data", "payroll", "nowhere"],
    ["cluster", "a", "prod", "nowhere"],
    ["label", "tier=dev", "tier=prod", "tier=nowhere"],
    ["namespace", "batch", "payments", "nowhere"],
    ["cause", "job-finalizer-leaked", "moon-phase", "nowhere"],
    ["culprit", "webhook/vault", "webhook/kyverno", "webhook/nowhere"],
    ["minor", "1.22", "1.30", "1.99"],
    ["version", "v1.22.4", "", "1.99.0"],
];

async fn two_clusters() -> FakeFleet {
    let mut fleet = FakeFleet::open(&[]).await;
    let a = fleet.server.admin.clusters(&[]).await.unwrap().remove(0).id;
    fleet
        .server
        .admin
        .send::<Value>(Method::PUT, &format!("clusters/{a}/labels"), &json!({"tier": "dev"}))
        .await
        .unwrap();
    fleet.collector.send(&[fresh("in-a", json!({"culprit": "webhook/vault", "team": "data"}))]).await;
    let mut prod = fleet.add_production().await;
    prod.version = "v1.30.3+k3s1";
    prod.heartbeat(json!([])).await.unwrap();
    let object = |name| json!({"kind": "Pod", "namespace": "payments", "name": name, "uid": name});
    let leak = fresh("leak", json!({"object": object("leak"), "culprit": "webhook/kyverno", "team": "payroll"}));
    prod.send(&[leak, fresh("odd", json!({"object": object("odd"), "cause": "moon-phase"}))]).await;
    for collector in [&fleet.collector, &prod] {
        let path = format!("collector/sessions/{}/risks", collector.session);
        collector.tell(&path, json!({"risks": [risk("hook")]})).await.unwrap();
    }
    for cluster in ["a", "prod"] {
        fleet.request(json!({"filter": {"clusters": {"names": [cluster]}}})).await.unwrap();
    }
    fleet
}

/// Each route's path with each of its filters.
async fn filters(fleet: &FakeFleet) -> Vec<(String, [&'static str; 4])> {
    let document = http().get(format!("{}/openapi.json", fleet.server.url)).send().await.unwrap();
    let document: Value = document.json().await.unwrap();
    let mut filters = Vec::new();
    for (path, operations) in document["paths"].as_object().unwrap() {
        let Some(path) = path.strip_prefix("/api/v1/") else { continue };
        let path = path.replace("regressions/gate", GATE);
        let parameters = operations["get"]["parameters"].as_array().into_iter().flatten();
        for name in parameters.filter(|one| one["in"] == "query").map(|one| one["name"].as_str().unwrap()) {
            match CASES.iter().find(|case| case[0] == name) {
                Some(case) => filters.push((path.replace("{format}", "csv"), *case)),
                None => assert!(OTHER_PARAMETERS.split(' ').any(|other| other == name), "is {path}?{name} a filter?"),
            }
        }
    }
    assert!(filters.len() >= 26, "{filters:?}");
    filters
}

/// The refusal, or the warnings.
async fn complaints(client: &Client, path: &str, filter: (&str, &str)) -> String {
    let response = match answer(client.call(Method::GET, path).query(&[filter])).await {
        Ok(response) => response,
        refused => return refusal(refused).detail,
    };
    let headers =
        Vec::from_iter(response.headers().get_all("warning").iter().map(|one| one.to_str().unwrap().to_owned()));
    if !path.ends_with(".csv") {
        let body: Value = response.json().await.unwrap();
        let warnings = body["warnings"].as_array().into_iter().flatten();
        assert_eq!(Vec::from_iter(warnings.map(|warning| format!("299 - {warning}"))), headers, "{path} {filter:?}");
    }
    headers.join("\n")
}

#[tokio::test]
async fn every_route_names_an_unknown_value_and_takes_what_is_out_of_scope_for_unknown() {
    let fleet = two_clusters().await;
    let admin = &fleet.server.admin;
    let local =
        fleet.caller("principals", json!({"name": "local", "role": "viewer", "clusters": {"names": ["a"]}})).await;
    for (path, [name, own, others, unknown]) in filters(&fleet).await {
        for client in [admin, &local] {
            assert_eq!(complaints(client, &path, (name, own)).await, "", "{path}?{name}");
            let said = complaints(client, &path, (name, unknown)).await;
            assert!(said.contains(unknown), "{path}?{name}: {said}");
        }
        if !others.is_empty() {
            assert_eq!(complaints(admin, &path, (name, others)).await, "", "{path}?{name}");
            let as_if_unknown = complaints(&local, &path, (name, unknown)).await.replace(unknown, others);
            assert_eq!(complaints(&local, &path, (name, others)).await, as_if_unknown, "{path}?{name}");
        }
        let ask = async |client: &Client| answer(client.call(Method::GET, &path).query(&[(name, unknown)])).await;
        let is_statistics = ["stats", "regressions", GATE, "upgrade-advice"].contains(&&*path)
            && !["namespace", "team"].contains(&name);
        assert_eq!(ask(admin).await.is_err(), name == "cause" || is_statistics, "{path}?{name} keeps its status");
        if ["cluster", "label", "minor"].contains(&name) && path != "clusters" {
            assert_eq!(refusal(ask(&admin.clone().strict(true)).await).kind, UNKNOWN_FILTER_VALUE, "{path}?{name}");
        }
    }
}

#[tokio::test]
async fn values_between_commas_give_the_union() {
    let fleet = two_clusters().await;
    let admin = &fleet.server.admin;
    for (path, [name, one, other, unknown]) in filters(&fleet).await {
        if !["cluster", "namespace", "team", "minor"].contains(&name) {
            continue;
        }
        let said = complaints(admin, &path, (name, &format!("{one},{unknown}"))).await;
        assert!(said.contains(unknown), "{path}?{name}: {said}");
        let both = format!("{one}, {other}");
        let is_look_up = path == "clusters" && name == "cluster";
        assert_eq!(complaints(admin, &path, (name, &both)).await.is_empty(), !is_look_up, "{path}?{name}");
        if !is_look_up && path != GATE {
            let rows = async |value: &str| {
                let text =
                    answer(admin.call(Method::GET, &path).query(&[(name, value)])).await.unwrap().text().await.unwrap();
                match serde_json::from_str::<Value>(&text) {
                    Ok(page) => page["items"].as_array().unwrap().len(),
                    Err(_) => text.lines().count() - 1,
                }
            };
            let apart = [rows(one).await, rows(other).await];
            assert!(path == "regressions" || !apart.contains(&0), "{path}?{name}");
            assert_eq!(rows(&both).await, apart[0] + apart[1], "{path}?{name}");
        }
    }
    assert!(admin.clusters(&[("cluster", "a,prod")]).await.unwrap().is_empty(), "a look-up finds no other cluster");
    FakeCollector::enrol(&fleet.server, "a,prod").await.send(&[fresh("own", json!({}))]).await;
    assert_eq!(admin.findings(&[("cluster", "a,prod")]).await.unwrap().len(), 1, "a name comes before a list");
    let too_many = Vec::from_iter((0..101).map(|number| number.to_string())).join(",");
    assert_refusal(admin.findings(&[("namespace", &too_many)]).await, 400, "at most 100 values");
    assert!(complaints(admin, "incidents", ("cluster", "a,b")).await.contains("\"b"));
}

#[tokio::test]
async fn versions_and_culprits_match_as_people_write_them() {
    let mut fleet = two_clusters().await;
    let admin = fleet.server.admin.clone();
    for (version, clusters, findings) in [
        ("v1.22", 1, 1),
        ("1.22.4", 1, 1),
        ("1.22.40", 0, 0),
        ("v1.30.3+k3s1", 1, 2),
        ("1.22,v1.30.3", 2, 3),
        ("new", 0, 0),
    ] {
        let filter = [("minor", version)];
        let found = (admin.clusters(&filter).await, admin.findings(&filter).await, admin.incidents(&filter).await);
        let found = (found.0.unwrap().len(), found.1.unwrap().len(), found.2.unwrap().len());
        assert_eq!(found, (clusters, findings, findings), "{version}");
        assert_eq!(complaints(&admin, "incidents", filter[0]).await.is_empty(), findings > 0, "{version}");
    }
    for (culprit, incidents) in [("vault", 1), ("webhook/vault", 1), ("node/vault", 0), ("ault", 0)] {
        assert_eq!(admin.incidents(&[("culprit", culprit)]).await.unwrap().len(), incidents, "{culprit}");
        assert_eq!(complaints(&admin, "incidents", ("culprit", culprit)).await.is_empty(), incidents > 0);
    }

    let on_old_node = json!({"cause": "kubelet-termination-stalled", "kubelet_version": "v1.21.7"});
    fleet.collector.send(&[fresh("on-old-node", on_old_node), cleared("in-a")]).await;
    let strict = admin.clone().strict(true);
    assert_eq!(strict.findings(&[("minor", "1.21.7")]).await.unwrap().len(), 1);
    assert_eq!(strict.findings(&[("minor", "1.22.4")]).await.unwrap().len(), 1, "it counts under its kubelet alone");
    fleet.collector.send(&[cleared("on-old-node")]).await;
    assert_eq!(complaints(&admin, "incidents", ("namespace", "batch")).await, "", "resolved findings count");
    fleet.collector.close().await;
    for (path, filter) in
        [("incidents", ("cluster", "a")), ("incidents", ("state", "open")), ("findings", ("state", "open"))]
    {
        assert!(
            complaints(&admin, path, filter).await.contains("no collector is watching a (stale)"),
            "{path} {filter:?}"
        );
    }
    run_sql(&fleet.server, "UPDATE clusters SET simulated = true WHERE name = 'a'").await;
    for filter in [("cluster", "a"), ("state", "open")] {
        assert_eq!(complaints(&admin, "incidents", filter).await, "", "nothing is meant to watch a simulated cluster");
    }
}

#[tokio::test]
async fn a_request_for_a_remedy_takes_the_same_values_and_names_those_that_are_unknown() {
    let mut fleet = FakeFleet::open(&[]).await;
    let blaming = |culprit: &str| fresh(culprit, json!({"culprit": culprit}));
    fleet.collector.send(&["webhook/vault", "webhook/twin", "node/twin"].map(blaming)).await;
    let request = async |filter: Value| fleet.request(json!({"dry_run": true, "filter": filter})).await;
    for (filter, targets) in
        [(json!({"minor": "v1.22"}), 3), (json!({"minor": "1.22.4"}), 3), (json!({"culprit": "vault"}), 1)]
    {
        assert_eq!(request(filter).await.unwrap().targets.len(), targets);
    }
    for (filter, words) in [
        (json!({"minor": "1.22.5"}), "known to have run \"1.22.5\""),
        (json!({"namespaces": ["bacth"]}), "the namespace \"bacth\""),
        (json!({"culprit": "valut"}), "the culprit \"valut\""),
        (json!({"culprit": "twin"}), "could be node/twin or webhook/twin"),
        (json!({"cause": "leak"}), "leak"),
    ] {
        assert_refusal(request(filter).await, 422, words);
    }
}
