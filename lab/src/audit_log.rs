//! The API server's own audit log: the witness for what was written, and for how often work ran.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use chrono::TimeDelta;
use serde_json::{Value, json};
use unstick_core::time::Time;
use unstick_core::view::Kind;

use crate::control_plane::{COLLECTOR_USER, CONTROLLER_USER};

const RECEIVED: &str = "requestReceivedTimestamp";

pub(crate) fn policy() -> Value {
    json!({
        "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
        "rules": [
            {"level": "Request", "users": [COLLECTOR_USER]},
            {"level": "Metadata", "users": [CONTROLLER_USER], "verbs": ["create"], "resources": [{"resources": ["pods"]}]},
            {"level": "None"},
        ],
    })
}

pub struct AuditLog(Vec<Value>);

impl AuditLog {
    pub(crate) fn read(log: &Path) -> Result<Self> {
        // The last line may be half written.
        Ok(Self(std::fs::read_to_string(log)?.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()))
    }

    fn by(&self, user: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |entry| entry["user"]["username"] == user)
    }

    /// How many Pods the Job controller has started in a namespace.
    pub fn runs(&self, namespace: &str) -> usize {
        let created = self.by(CONTROLLER_USER).filter(|entry| entry["responseStatus"]["code"] == 201);
        created.filter(|entry| entry["objectRef"]["namespace"] == namespace).count()
    }

    /// Every real write that the collector attempted, such as `patch pods leak`.
    pub fn collector_writes(&self) -> Vec<String> {
        self.collector_calls(|entry| is_write(entry) && !is_dry_run(entry))
    }

    /// Those of its real writes in a namespace that the API server accepted, such as `patch pods`.
    pub fn collector_changes(&self, namespace: &str) -> Vec<String> {
        let calls = self.collector_calls(is_change);
        calls.iter().filter_map(|call| call.strip_suffix(&format!(" {namespace}"))).map(str::to_owned).collect()
    }

    /// For each real write to a Pod or Job that it attempted: the namespace, the write, and whether that was accepted.
    pub fn collector_attempts(&self) -> Vec<(String, String, bool)> {
        let is_on_workload =
            |entry: &&Value| ["pods", "jobs"].iter().any(|kind| entry["objectRef"]["resource"] == *kind);
        let attempts =
            self.by(COLLECTOR_USER).filter(|entry| is_write(entry) && !is_dry_run(entry)).filter(is_on_workload);
        let text = |entry: &Value, field: &str| entry["objectRef"][field].as_str().unwrap_or_default().to_owned();
        // Each approved nudge has a value of its own, and another remedy may follow it.
        let write = |entry: &Value| {
            format!("{} {} {}", entry["verb"], text(entry, "name"), entry["requestObject"]["metadata"]["annotations"])
        };
        attempts.map(|entry| (text(entry, "namespace"), write(entry), is_change(entry))).collect()
    }

    /// The rights that it has used in a namespace, or anywhere, such as `patch pods/status`.
    pub fn collector_rights(&self, namespace: Option<&str>) -> BTreeSet<String> {
        let right = |entry: &Value| {
            let (verb, object) = (entry["verb"].as_str()?, &entry["objectRef"]);
            let subresource = object["subresource"].as_str().map(|name| format!("/{name}")).unwrap_or_default();
            let is_wanted = namespace.is_none_or(|namespace| object["namespace"] == namespace);
            is_wanted.then_some(format!("{verb} {}{subresource}", object["resource"].as_str()?))
        };
        self.by(COLLECTOR_USER).filter_map(right).collect()
    }

    pub fn collector_dry_runs(&self) -> Vec<String> {
        self.collector_calls(is_dry_run)
    }

    /// Of the kinds that it watches, and without the few of their objects that an inventory asks for.
    pub fn collector_lists(&self) -> Vec<String> {
        let is_watched = |entry: &Value| Kind::ALL.iter().any(|kind| entry["objectRef"]["resource"] == kind.resource());
        // A watch that resumes first reads one object, for the present resource version.
        let reads_all =
            |uri: &str| !uri.split(['?', '&']).any(|option| option == "limit=1" || option.ends_with("Normal"));
        self.collector_calls(|entry| {
            entry["verb"] == "list" && is_watched(entry) && entry["requestURI"].as_str().is_some_and(reads_all)
        })
    }

    /// One entry for each request that it began after this time. A watch has two or three.
    fn collector_requests_since(&self, since: Time) -> impl Iterator<Item = &Value> {
        let mut seen = BTreeSet::new();
        let recent = self.by(COLLECTOR_USER).filter(move |entry| time_of(entry, RECEIVED) >= Some(since));
        recent.filter(move |entry| seen.insert(entry["auditID"].as_str()))
    }

    pub fn collector_verbs_since(&self, since: Time) -> BTreeMap<String, usize> {
        let mut verbs = BTreeMap::new();
        for entry in self.collector_requests_since(since) {
            let verb = match entry["verb"].as_str().unwrap_or_default() {
                _ if entry["requestURI"] == "/version" => "version poll",
                _ if is_dry_run(entry) => "probe",
                "get" if entry["objectRef"].is_null() => "discovery",
                verb => verb,
            };
            *verbs.entry(verb.to_owned()).or_default() += 1;
        }
        verbs
    }

    /// The most watches that it can have had open at once. Each is taken to last its whole timeout, since 1.30 logs a
    /// watch as complete when it starts.
    pub fn collector_most_watches_since(&self, since: Time) -> usize {
        let span = |entry: &Value| {
            let mut options = entry["requestURI"].as_str()?.split(['?', '&']);
            let seconds = options.find_map(|option| option.strip_prefix("timeoutSeconds="))?.parse().ok()?;
            time_of(entry, RECEIVED).map(|start| start..start + TimeDelta::seconds(seconds))
        };
        let watches = self.collector_requests_since(since).filter(|entry| entry["verb"] == "watch");
        let spans = Vec::from_iter(watches.filter_map(span));
        spans.iter().map(|one| spans.iter().filter(|other| other.contains(&one.start)).count()).max().unwrap_or(0)
    }

    pub fn collector_last_changed_a_pod(&self) -> Option<Time> {
        let changes =
            self.by(COLLECTOR_USER).filter(|entry| is_change(entry) && entry["objectRef"]["resource"] == "pods");
        changes.filter_map(|entry| time_of(entry, "stageTimestamp")).max()
    }

    fn collector_calls(&self, wanted: impl Fn(&Value) -> bool) -> Vec<String> {
        let describe = |entry: &Value| {
            let object = &entry["objectRef"];
            let words = [&entry["verb"], &object["resource"], &object["subresource"], &object["namespace"]];
            words.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
        };
        self.by(COLLECTOR_USER).filter(|entry| wanted(entry)).map(describe).collect()
    }
}

fn time_of(entry: &Value, field: &str) -> Option<Time> {
    entry[field].as_str()?.parse().ok()
}

fn is_change(entry: &Value) -> bool {
    is_write(entry) && !is_dry_run(entry) && entry["responseStatus"]["code"].as_u64().is_some_and(|code| code < 300)
}

fn is_write(entry: &Value) -> bool {
    !["get", "list", "watch"].iter().any(|verb| entry["verb"] == *verb)
}

/// A delete with a body heeds only the body, which 1.22 does not log.
fn is_dry_run(entry: &Value) -> bool {
    match entry["verb"].as_str() {
        Some("delete") if entry["requestObject"].is_object() => entry["requestObject"]["dryRun"] == json!(["All"]),
        _ => entry["requestURI"].as_str().is_some_and(|uri| uri.contains("dryRun=All")),
    }
}
