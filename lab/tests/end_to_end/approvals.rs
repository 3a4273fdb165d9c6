//! From a request to its outcomes, against the real server.

use serde_json::json;
use unstick_core::api::{FleetFinding, NewRemediation, Outcome, Remediation, RemediationState, Role, TargetState};
use unstick_core::remedy::Remedy;
use unstick_lab::product::{Server, Settings};
use unstick_lab::wait::until_true;

use crate::support::{
    People, Puppet, cleared, database, everything_stored, finding_on, outcomes, refusal, run_sql, stuck,
};

struct Desk {
    server: Server,
    people: People,
    puppet: Puppet,
}

impl Desk {
    async fn open(settings: Settings<'_>) -> Self {
        let server = Server::start(settings).await.unwrap();
        Self { people: People::of(&server).await, puppet: Puppet::enrol(&server, "a").await, server }
    }

    /// A finding in an incident of its own.
    async fn finding(&mut self, uid: &str, risk: &str) -> FleetFinding {
        self.puppet.send(&[stuck(uid, json!({"risk": risk, "culprit": uid}))]).await;
        finding_on(&self.server, uid).await
    }

    async fn plan(&mut self, uid: &str, risk: &str) -> Remediation {
        let finding = self.finding(uid, risk).await;
        self.people.request(Remedy::ReleaseFinalizer, &[&finding]).await.unwrap()
    }

    async fn now(&self, plan: &Remediation) -> Remediation {
        self.server.admin.remediation(plan.summary.id).await.unwrap()
    }
}

#[tokio::test]
async fn nothing_can_be_claimed_until_others_have_approved_that_very_plan() {
    let mut desk = Desk::open(&[]).await;
    let plan = desk.plan("one", "high").await;
    let (id, digest) = (plan.summary.id, plan.summary.plan_digest.as_str());
    let (operator, _) = desk.server.add_principal("operator", Role::Operator).await.unwrap();
    let other = desk.plan("two", "high").await;

    assert_eq!(refusal(desk.people.requester.approve(id, digest).await).status, 403);
    assert_eq!(refusal(operator.approve(id, digest).await).status, 403);
    assert_eq!(refusal(desk.people.approver.approve(id, &other.summary.plan_digest).await).status, 409);
    let (once, twice) =
        tokio::join!(desk.people.approver.approve(id, digest), desk.people.approver.approve(id, digest));
    for approved in [once.unwrap(), twice.unwrap()] {
        assert_eq!((approved.summary.state, approved.summary.approvals.len()), (RemediationState::Pending, 1));
    }
    assert!(desk.puppet.claim().await.targets.is_empty());

    desk.people.second_approver.approve(id, digest).await.unwrap();
    assert!(Puppet::enrol(&desk.server, "b").await.claim().await.targets.is_empty());
    let action = desk.puppet.claim().await;
    assert_eq!(action.targets.iter().map(|target| &target["object"]["uid"]).collect::<Vec<_>>(), ["one"]);
    assert!(desk.puppet.claim().await.targets.is_empty(), "it was handed out twice under one lease");
}

#[tokio::test]
async fn success_is_the_finding_being_seen_to_clear() {
    let mut desk = Desk::open(&[("UNSTICK_VERIFY_WITHIN", "1s")]).await;
    let plan = desk.plan("freed", "low").await;
    desk.people.approve(&plan).await;
    let action = desk.puppet.claim().await;
    desk.puppet.report(&action, "written").await;
    let written = desk.now(&plan).await;
    assert_eq!((written.summary.state, written.targets[0].state), (RemediationState::Running, TargetState::Written));
    desk.puppet.send(&[cleared("freed")]).await;
    assert_eq!(
        (desk.now(&plan).await.summary.state, outcomes(&desk.now(&plan).await)),
        (RemediationState::Succeeded, vec![Outcome::Freed])
    );

    let before = everything_stored(&desk.server).await;
    desk.puppet.report(&action, "written").await;
    desk.puppet.report(&action, "failed").await;
    assert_eq!(everything_stored(&desk.server).await, before);

    let trail = desk.server.admin.audit(&[("subject", &plan.summary.id.to_string())]).await.unwrap();
    let trail: Vec<_> = trail.iter().rev().map(|entry| format!("{} {}", entry.actor, entry.action)).collect();
    let expected = [
        "requester remediation.requested",
        "first approval.given",
        "first remediation.approved",
        "collector:a remediation.running",
        "collector:a action.claimed",
        "collector:a target.written",
        "collector:a target.freed",
        "collector:a remediation.succeeded",
    ];
    assert_eq!(trail, expected);
    let erased = sqlx::query("DELETE FROM audit").execute(&mut database(&desk.server).await).await;
    assert!(erased.unwrap_err().to_string().contains("append-only"));

    let plan = desk.plan("stubborn", "low").await;
    desk.people.approve(&plan).await;
    desk.puppet.report(&desk.puppet.claim().await, "written").await;
    until_true("it is given up on", async || {
        desk.puppet.heartbeat(json!([])).await?;
        Ok(desk.now(&plan).await.summary.state == RemediationState::Failed)
    })
    .await
    .unwrap();
    assert_eq!(outcomes(&desk.now(&plan).await), [Outcome::StillStuck]);
}

#[tokio::test]
async fn a_target_whose_collector_died_is_offered_again_and_ends_once() {
    let mut desk = Desk::open(&[]).await;
    let plan = desk.plan("one", "low").await;
    desk.people.approve(&plan).await;
    let lost = desk.puppet.claim().await;
    run_sql(&desk.server, "UPDATE targets SET deadline = now()").await;
    let again = desk.puppet.claim().await;
    assert_eq!(again.targets, lost.targets);
    desk.puppet.report(&lost, "refused").await;
    desk.puppet.report(&again, "gone").await;
    assert_eq!(outcomes(&desk.now(&plan).await), [Outcome::Gone]);

    let plan = desk.plan("poison", "low").await;
    desk.people.approve(&plan).await;
    let mut claims = 0;
    while !desk.puppet.claim().await.targets.is_empty() {
        claims += 1;
        run_sql(&desk.server, "UPDATE targets SET deadline = now() WHERE state = 'claimed'").await;
    }
    assert_eq!((claims, outcomes(&desk.people.until_ended(&plan).await)), (10, vec![Outcome::Failed]));
}

#[tokio::test]
async fn a_plan_that_was_rejected_cancelled_or_expired_never_runs() {
    let mut desk = Desk::open(&[]).await;
    let why = json!({"reason": "not now"});
    let rejected = desk.plan("rejected", "low").await;
    let _: Remediation =
        desk.people.approver.post(&format!("remediations/{}/rejection", rejected.summary.id), &why).await.unwrap();
    assert_eq!(
        refusal(desk.people.second_approver.approve(rejected.summary.id, &rejected.summary.plan_digest).await).status,
        409
    );

    let cancelled = desk.plan("cancelled", "low").await;
    desk.people.approve(&cancelled).await;
    let path = format!("remediations/{}/cancellation", cancelled.summary.id);
    let (bystander, _) = desk.server.add_principal("bystander", Role::Operator).await.unwrap();
    assert_eq!(refusal(bystander.post::<Remediation>(&path, &why).await).status, 403);
    let _: Remediation = desk.people.requester.post(&path, &why).await.unwrap();

    let expired = desk.plan("expired", "low").await;
    desk.people.approve(&expired).await;
    run_sql(&desk.server, "UPDATE remediations SET expires_at = now() WHERE state = 'approved'").await;
    assert!(desk.puppet.claim().await.targets.is_empty());

    for (plan, state) in [
        (rejected, RemediationState::Rejected),
        (cancelled, RemediationState::Cancelled),
        (expired, RemediationState::Expired),
    ] {
        let ended = desk.people.until_ended(&plan).await;
        assert_eq!((ended.summary.state, outcomes(&ended)), (state, vec![Outcome::NotRun]));
    }
    assert_eq!(desk.plan("rejected", "low").await.targets.len(), 1, "its object is free for another plan");
}

#[tokio::test]
async fn objects_that_cannot_take_the_remedy_fail_the_request_or_are_listed() {
    let mut desk = Desk::open(&[]).await;
    let (fit, busy) = (desk.finding("fit", "low").await, desk.finding("busy", "low").await);
    desk.people.request(Remedy::ReleaseFinalizer, &[&busy]).await.unwrap();
    desk.puppet.send(&[stuck("unfit", json!({"cause": "unexplained", "remedies": []}))]).await;
    let unfit = finding_on(&desk.server, "unfit").await;

    let before = everything_stored(&desk.server).await;
    let problem = refusal(desk.people.request(Remedy::ReleaseFinalizer, &[&fit, &unfit]).await);
    assert!(
        problem.status == 422
            && problem.detail.contains("Pod batch/unfit")
            && problem.detail.contains("skip_ineligible"),
        "{problem:?}"
    );
    assert_eq!(everything_stored(&desk.server).await, before);

    let incident_ids = vec![fit.incident_id, busy.incident_id, unfit.incident_id];
    let request = NewRemediation {
        skip_ineligible: true,
        ..NewRemediation::for_incidents(incident_ids, Remedy::ReleaseFinalizer, "test")
    };
    let plan = desk.people.requester.request(&request).await.unwrap();
    assert_eq!(plan.targets.iter().map(|target| target.object.uid.as_str()).collect::<Vec<_>>(), ["fit"]);
    let skipped: Vec<_> =
        plan.skipped.iter().map(|skipped| (skipped.object.uid.as_str(), skipped.reason.as_str())).collect();
    assert_eq!(
        skipped,
        [
            ("busy", "it is in another live remediation"),
            ("unfit", "its finding (unexplained) does not offer this remedy")
        ]
    );

    // A plan is frozen: what joins its incident later is not in it.
    desk.puppet.send(&[stuck("latecomer", json!({"culprit": "fit"}))]).await;
    desk.people.approve(&plan).await;
    assert_eq!(desk.puppet.claim().await.targets.len(), 1);
}

#[tokio::test]
async fn a_single_operator_may_approve_only_low_risk_and_is_marked_in_the_audit() {
    let mut desk = Desk::open(&[("UNSTICK_SINGLE_OPERATOR", "true")]).await;
    let (low, high) = (desk.plan("low", "low").await.summary, desk.plan("high", "high").await.summary);
    assert_eq!(refusal(desk.people.requester.approve(high.id, &high.plan_digest).await).status, 403);
    assert_eq!(
        desk.people.requester.approve(low.id, &low.plan_digest).await.unwrap().summary.state,
        RemediationState::Approved
    );
    assert_eq!(
        desk.server.admin.audit(&[("action", "approval.given")]).await.unwrap()[0].detail["single_operator"],
        true
    );
}
