//! Policies that let a remedy run with nobody woken.

use chrono::{DateTime, TimeDelta, Utc};
use reqwest::Method;
use serde_json::{Value, json};
use unstick_core::api::{Policy, PolicyPreview, PolicyState, Remediation, RemediationState};
use unstick_lab::wait::until;

use crate::support::{Desk, Edit, assert_refusal, finding_on, leaks, run_sql, stuck};

fn on_leaks() -> Value {
    json!({"standing": {"cause": "job-finalizer-leaked", "remedy": "release-finalizer"}})
}

fn uids(plan: &Remediation) -> Vec<&str> {
    plan.targets.iter().map(|target| target.object.uid.as_str()).collect()
}

async fn until_policy(desk: &Desk, policy: &Policy, holds: impl Fn(&Policy) -> bool) -> Policy {
    let path = format!("policies/{}", policy.id);
    until("the policy has changed", async || Ok(Some(desk.server.admin.get(&path).await?).filter(&holds)))
        .await
        .unwrap()
}

#[tokio::test]
async fn a_reviewed_policy_runs_low_risk_within_its_budget_and_a_surge_asks_a_person() {
    let mut desk = Desk::open(&[]).await;
    let policy = desk.people.request_policy(on_leaks().with(json!({"budget": {"objects": 3}}))).await.unwrap();
    let unsure = stuck("unsure", json!({"confidence": "possible"}));
    desk.puppet.send(&[stuck("fit", json!({})), stuck("risky", json!({"risk": "high"})), unsure]).await;
    let preview: Vec<PolicyPreview> =
        desk.people.approver.list(&format!("policies/{}/preview", policy.id), &[]).await.unwrap();
    assert_eq!((preview[0].targets, preview[0].obstacles.len()), (Some(1), 0), "{preview:?}");
    let own = desk
        .people
        .requester
        .post::<Value>(&format!("policies/{}/approvals", policy.id), &json!({"plan_digest": policy.plan_digest}))
        .await;
    assert_refusal(own, 403, "other than its requester");
    assert!(desk.puppet.claim().await.targets.is_empty());

    desk.people.approve_policy(&policy).await;
    let plan = desk.people.until_planned(&policy, ("unattended", "true")).await;
    assert_eq!((uids(&plan), plan.summary.approvals[0].principal.as_str()), (vec!["fit"], "first"));
    desk.puppet.free(&desk.puppet.claim().await).await;

    desk.puppet.send(&leaks("surge", 3)).await;
    let asked = desk.people.until_planned(&policy, ("state", "pending")).await;
    let stopped = until_policy(&desk, &policy, |now| now.state == PolicyState::Stopped).await;
    assert!(
        asked.targets.len() == 3 && stopped.approvals.is_empty() && stopped.notice.unwrap().contains("budget of 3")
    );
    assert!(desk.puppet.claim().await.targets.is_empty());
    assert_eq!(desk.now(&plan).await.summary.approvals.len(), 1, "a past plan keeps those who allowed it");

    // What a person has turned down, the policy leaves alone when it runs again.
    desk.create(&format!("remediations/{}/rejection", asked.summary.id), json!({"reason": "wrong"})).await;
    assert_eq!(desk.people.approve_policy(&policy).await.budget_used, 0);
    desk.puppet.send(&leaks("later", 1)).await;
    let later = desk.people.until_planned(&policy, ("state", "approved")).await;
    assert_eq!(uids(&later), ["later0"]);
    desk.puppet.report(&desk.puppet.claim().await, "failed").await;
    until_policy(&desk, &policy, |now| now.notice.as_ref().is_some_and(|notice| notice.contains("halted on failure")))
        .await;
}

#[tokio::test]
async fn a_policys_end_is_announced_two_weeks_ahead_and_ends_what_it_has_queued() {
    let mut desk = Desk::open(&[]).await;
    for (changes, words) in [
        (json!({"standing": {"cause": "foreign-finalizer", "remedy": "remove-finalizer"}}), "always high risk"),
        (json!({"standing": {"remedy": "nudge"}}), "which takes release-finalizer"),
        (json!({"ends_at": Utc::now() + TimeDelta::days(400)}), "ends_at"),
        (json!({"budget": {"objects": 0}}), "budget.objects"),
        (json!({"standing": null, "retention": {"failed_jobs": 0}}), "write never or immediately"),
        (
            json!({"standing": null, "retention": {"failed_jobs": "1h", "excluded_namespaces": ["kube-*"]}}),
            "not a namespace's name",
        ),
    ] {
        assert_refusal(desk.people.request_policy(on_leaks().with(changes)).await, 422, words);
    }
    let policy = desk
        .people
        .request_policy(on_leaks().with(json!({"ends_at": Utc::now() + TimeDelta::days(15)})))
        .await
        .unwrap();
    desk.people.approve_policy(&policy).await;
    desk.puppet.send(&leaks("pod", 1)).await;
    let queued = desk.people.until_planned(&policy, ("state", "approved")).await;
    assert_eq!(until_policy(&desk, &policy, |_| true).await.notice, None);

    run_sql(&desk.server, "UPDATE policies SET ends_at = now() + interval '14 days'").await;
    until_policy(&desk, &policy, |now| now.notice.as_ref().is_some_and(|notice| notice.starts_with("It ends at")))
        .await;
    run_sql(&desk.server, "UPDATE policies SET ends_at = now()").await;
    until_policy(&desk, &policy, |now| now.state == PolicyState::Ended).await;
    assert_eq!(desk.now(&queued).await.summary.state, RemediationState::Expired);
    assert_eq!(desk.server.admin.audit(&[("action", "policy.ending")]).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_policy_does_nothing_in_a_cluster_whose_rules_its_approvals_do_not_meet() {
    let mut desk = Desk::open(&[]).await;
    let policy = desk.people.approve_policy(&desk.people.request_policy(on_leaks()).await.unwrap()).await;
    desk.create("approval-rules", json!({"name": "prod", "clusters": {"labels": {"tier": "prod"}}, "quorum": 2})).await;
    desk.add_production().await.send(&leaks("prod", 1)).await;
    desk.puppet.send(&leaks("pod", 1)).await;
    assert_eq!(uids(&desk.people.until_planned(&policy, ("state", "approved")).await), ["pod0"]);
    let preview: Vec<PolicyPreview> =
        desk.server.admin.list(&format!("policies/{}/preview", policy.id), &[]).await.unwrap();
    assert!(preview[0].cluster == "prod" && preview[0].obstacles[0].contains("approval rules"), "{preview:?}");
}

#[tokio::test]
async fn a_plans_quorum_can_cover_its_incidents_new_findings_for_some_hours() {
    let mut desk = Desk::open(&[]).await;
    let high = |uid, culprit, danger| {
        let mut observation = stuck(uid, json!({"risk": "high", "culprit": culprit}));
        observation["finding"]["remedies"][0]["risk_reason"] = json!(danger);
        observation
    };
    desk.puppet.send(&[high("first", "hook", "known")]).await;
    let request = json!({"filter": null, "incident_ids": [finding_on(&desk.server, "first").await.incident_id]});
    let covering = |lasts| request.clone().with(json!({"cover": {"lasts": lasts, "max_objects": 10}}));
    assert_refusal(desk.request(covering("25h")).await, 422, "at most 24h");
    let plan = desk.request(covering("4h")).await.unwrap();
    assert!(plan.summary.approvals_needed == 2 && plan.warnings[0].contains("For 4h after its approval"));
    desk.people.approve(&plan).await;
    desk.puppet.free(&desk.puppet.claim().await).await;

    desk.puppet
        .send(&[high("next", "hook", "known"), high("worse", "hook", "new"), high("unrelated", "node", "known")])
        .await;
    let cover = desk.server.admin.list::<Policy>("policies", &[]).await.unwrap().remove(0);
    let next = desk.people.until_planned(&cover, ("state", "approved")).await;
    assert_eq!((uids(&next), next.summary.approvals.len()), (vec!["next"], 2));
    assert!((239..=240).contains(&(cover.ends_at - cover.approved_at.unwrap()).num_minutes()));
    desk.create(&format!("policies/{}/revocation", cover.id), json!({"reason": "mended"})).await;
    assert!(desk.puppet.claim().await.targets.is_empty());
}

#[tokio::test]
async fn a_cover_needs_a_canary_that_worked_and_ends_at_once_with_its_plan() {
    let mut desk = Desk::open(&[]).await;
    let mut covers = Vec::new();
    for culprit in ["refused", "worked"] {
        let found = |uid: &str| stuck(&format!("{culprit}-{uid}"), json!({"culprit": culprit}));
        desk.puppet.send(&[found("1"), found("2")]).await;
        let incident = finding_on(&desk.server, &format!("{culprit}-1")).await.incident_id;
        let request = json!({"filter": null, "incident_ids": [incident], "cover": {"lasts": "1h", "max_objects": 10}});
        let plan = desk.request(request).await.unwrap();
        desk.people.approve(&plan).await;
        if culprit == "worked" {
            desk.puppet.free(&desk.puppet.claim().await).await;
        } else {
            desk.puppet.report(&desk.puppet.claim().await, "refused").await;
            desk.puppet.report(&desk.puppet.claim().await, "refused").await;
        }
        desk.puppet.send(&[found("later")]).await;
        covers.push((desk.server.admin.list::<Policy>("policies", &[]).await.unwrap().remove(0), plan));
    }
    // Policies are swept oldest first, so the other has had its turn too.
    let (cover, plan) = &covers[1];
    desk.people.until_planned(cover, ("state", "approved")).await;
    desk.create(&format!("remediations/{}/cancellation", plan.summary.id), json!({"reason": "enough"})).await;
    assert!(desk.puppet.claim().await.targets.is_empty());
}

#[tokio::test]
async fn a_policy_stops_when_its_approver_is_disabled() {
    let desk = Desk::open(&[]).await;
    let policy = desk.people.approve_policy(&desk.people.request_policy(on_leaks()).await.unwrap()).await;
    let approver: Value = desk.people.approver.get("principals/me").await.unwrap();
    let path = format!("principals/{}", approver["id"].as_str().unwrap());
    desk.server.admin.send::<Value>(Method::PATCH, &path, &json!({"disabled": true})).await.unwrap();
    let stopped = until_policy(&desk, &policy, |now| now.state == PolicyState::Stopped).await;
    assert!(stopped.notice.unwrap().contains("may no longer approve"));
}

#[tokio::test]
async fn what_fell_due_while_retention_could_not_act_is_a_first_sweep_and_a_corrected_policy_can_ask_again() {
    let desk = Desk::open(&[]).await;
    let retention = |name| json!({"name": name, "retention": {"succeeded_jobs": "1h"}});
    let object = json!({"kind": "Job", "namespace": "batch", "name": "old", "uid": "old"});
    let report = async |policy: &Policy, since: DateTime<Utc>| {
        let due = json!([{"object": object, "rule": "succeeded_jobs", "since": since}]);
        let report = json!({"summary": {"due": 1, "due_examples": [], "kept": []}, "due": due, "with_backlog": true});
        let path = format!("collector/sessions/{}/retention", desk.puppet.session);
        desk.puppet.client.post::<Value>(&path, &json!({})).await.unwrap();
        desk.puppet.tell(&format!("{path}/{}", policy.id), report).await.unwrap();
    };
    let allow = async |remedies: &str| {
        let status = format!(r#"'{{"retention_min_age": "1s", "allow": [{remedies}]}}'"#);
        run_sql(&desk.server, &format!("UPDATE clusters SET status = status || {status}")).await;
    };
    allow("").await;
    let policy = desk.people.approve_policy(&desk.people.request_policy(retention("wrong")).await.unwrap()).await;
    report(&policy, Utc::now()).await;
    let since = Utc::now();
    allow(r#""delete-finished""#).await;
    report(&policy, since).await;
    let sweep = desk.people.until_planned(&policy, ("state", "pending")).await;

    desk.create(&format!("remediations/{}/rejection", sweep.summary.id), json!({"reason": "too wide"})).await;
    let policy = desk.people.approve_policy(&desk.people.request_policy(retention("right")).await.unwrap()).await;
    report(&policy, since).await;
    assert_eq!(uids(&desk.people.until_planned(&policy, ("state", "pending")).await), ["old"]);
}
