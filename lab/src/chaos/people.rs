//! Those who request, approve and reject. They go by what the server says now, since a restore can take it back.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use unstick::client::Client;
use unstick_core::api::{FleetFinding, Freeze, RemediationState, RemediationSummary, Role};

use super::rig::Rig;
use crate::wait::{until, until_true};

pub struct People {
    pub requester: Client,
    approvers: [Client; 2],
}

impl People {
    pub async fn of(rig: &Rig) -> Result<Self> {
        let url = format!("http://{}", rig.to_servers.address);
        let add =
            async |name| anyhow::Ok(Client::new(&url, &rig.servers[0].add_principal(name, Role::Approver).await?.1)?);
        Ok(Self { requester: add("requester").await?, approvers: [add("first").await?, add("second").await?] })
    }

    /// A plan's reason is the namespace of its targets.
    pub async fn live_plans(&self) -> Result<Vec<RemediationSummary>> {
        let mut plans = Vec::new();
        for state in ["pending", "approved", "running"] {
            plans.extend(self.requester.list("remediations", &[("state", state)]).await?);
        }
        Ok(plans)
    }

    pub async fn request(&self, namespace: &str, findings: &[&FleetFinding]) -> Result<()> {
        let offer = findings.iter().find_map(|found| found.finding.remedies.first()).context("no remedy is offered")?;
        let ids: Vec<_> = findings.iter().map(|found| found.id).collect();
        let request = json!({"finding_ids": ids, "remedy": offer.remedy, "reason": namespace, "skip_ineligible": true});
        Ok(self.requester.post::<Value>("remediations", &request).await.map(drop)?)
    }

    /// One of them may have approved before, or the other's approval may be enough.
    pub async fn approve(&self, plan: &RemediationSummary) {
        for approver in &self.approvers {
            drop(approver.approve(plan.id, &plan.plan_digest).await);
        }
    }

    /// `how` is `rejection` or `cancellation`.
    pub async fn withdraw(&self, plan: &RemediationSummary, how: &str) -> Result<()> {
        let path = format!("remediations/{}/{how}", plan.id);
        Ok(self.approvers[0].post::<Value>(&path, &json!({"reason": "chaos"})).await.map(drop)?)
    }

    async fn plan_for(&self, namespace: &str) -> Result<Option<RemediationSummary>> {
        Ok(self.live_plans().await?.into_iter().find(|plan| plan.reason == namespace))
    }

    pub async fn has_live_plan(&self, namespace: &str) -> Result<bool> {
        until("the plans are listed", async || Ok(Some(self.plan_for(namespace).await?.is_some()))).await
    }

    pub async fn until_requested(&self, namespace: &str) -> Result<()> {
        until_true("the plan is requested", async || {
            let findings = self.requester.findings(&[("state", "open"), ("namespace", namespace)]).await?;
            let requested = self.request(namespace, &Vec::from_iter(&findings)).await;
            Ok(self.plan_for(namespace).await?.is_some() || requested.map(|()| true)?)
        })
        .await
    }

    pub async fn until_approved(&self, namespace: &str) -> Result<()> {
        until_true("the plan is approved", async || {
            let plan = self.plan_for(namespace).await?.context("it has no plan")?;
            self.approve(&plan).await;
            Ok(plan.state != RemediationState::Pending)
        })
        .await
    }

    /// The plan for one namespace, or every plan.
    pub async fn until_cancelled(&self, namespace: Option<&str>) -> Result<()> {
        until_true("the plans are cancelled", async || {
            let mut plans = self.live_plans().await?;
            plans.retain(|plan| namespace.is_none_or(|namespace| plan.reason == namespace));
            for plan in &plans {
                self.withdraw(plan, "cancellation").await?;
            }
            Ok(plans.is_empty())
        })
        .await
    }

    pub async fn lift_freeze(&self) -> Result<()> {
        let active = async || Ok(self.requester.list::<Freeze>("freezes", &[("active", "true")]).await?.pop());
        let path = format!("freezes/{}/lifting", until("the restore has frozen the fleet", active).await?.id);
        let lift = async || Ok(!self.approvers[0].post::<Freeze>(&path, &json!({"reason": "checked"})).await?.active);
        until_true("the freeze is lifted", lift).await
    }
}
