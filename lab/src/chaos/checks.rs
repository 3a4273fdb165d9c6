//! What must hold afterwards. The witnesses are the clusters and their audit logs, not Unstick.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use unstick_core::api::{Remediation, RemediationState, RemediationSummary};

use super::rig::Rig;
use super::workload::{Fate, Group, Workload};
use crate::api;
use crate::wait::until_true;

pub async fn run(rig: &mut Rig, workload: &Workload) -> Result<()> {
    for cluster in &mut rig.clusters {
        ensure!(
            cluster.collector.process.exit_status().is_none(),
            "the collector of {} has ended",
            cluster.plane.version
        );
    }
    let groups = workload.groups.borrow().clone();
    let stuck = until_settled(workload, &groups).await?;
    println!("The server agrees with the clusters: {stuck} objects are stuck, and every approved one is free.");
    let writes = check_writes(rig, &groups)?;
    println!("No write was unapproved or doubled: {writes} were made.");
    println!("Every target has one outcome: {:?}.", check_outcomes(workload).await?);
    check_healthy(workload).await?;
    println!("No healthy object was found or touched.");
    Ok(())
}

/// Returns how many objects are left stuck.
async fn until_settled(workload: &Workload, groups: &[Group]) -> Result<usize> {
    for group in groups.iter().filter(|group| group.fate == Fate::Approved) {
        until_true(&format!("{} is free", group.namespace), async || {
            if workload.apis[group.cluster].items(&group.objects).await?.is_empty() {
                return Ok(true);
            }
            tokio::time::sleep(Duration::from_millis(500)).await;
            workload.tend().await.map(|()| false)
        })
        .await?;
    }
    let mut stuck = BTreeSet::new();
    for group in groups {
        for object in workload.apis[group.cluster].items(&group.objects).await? {
            stuck.insert(object["metadata"]["uid"].as_str().context("an object has a UID")?.to_owned());
        }
    }
    until_true("the server agrees with the clusters", async || {
        let findings = workload.people.requester.findings(&[("state", "open")]).await?;
        let open: BTreeSet<String> = findings.iter().map(|found| found.finding.object.uid.clone()).collect();
        ensure!(
            open == stuck && open.len() == findings.len(),
            "they differ in {:?}",
            open.symmetric_difference(&stuck).collect::<Vec<_>>()
        );
        let incidents = workload.people.requester.incidents(&[("state", "open")]).await?;
        Ok(incidents.iter().map(|incident| incident.open_findings).sum::<i64>() == stuck.len() as i64)
    })
    .await?;
    Ok(stuck.len())
}

fn check_writes(rig: &Rig, groups: &[Group]) -> Result<usize> {
    let mut written = BTreeSet::new();
    for cluster in &rig.clusters {
        for (namespace, write, was_accepted) in cluster.plane.audit_log()?.collector_attempts() {
            let fate = groups.iter().find(|group| group.namespace == namespace).map(|group| group.fate);
            ensure!(fate == Some(Fate::Approved), "{write} in {namespace} was not approved: {fate:?}");
            ensure!(
                !was_accepted || written.insert(format!("{namespace} {write}")),
                "{write} in {namespace} was made twice"
            );
        }
    }
    ensure!(!written.is_empty(), "nothing was written, so nothing was shown");
    Ok(written.len())
}

/// Returns how many targets had each.
async fn check_outcomes(workload: &Workload) -> Result<BTreeMap<String, usize>> {
    let (people, server) = (&workload.people, &workload.people.requester);
    until_true("no approved plan is live", async || {
        Ok(people.live_plans().await?.iter().all(|plan| plan.state == RemediationState::Pending))
    })
    .await?;
    people.until_cancelled(None).await?;
    let mut outcomes = BTreeMap::new();
    for plan in server.list::<RemediationSummary>("remediations", &[]).await? {
        let has_ended = |plan: &Remediation| plan.targets.iter().all(|target| target.outcome.is_some());
        until_true("each target has ended", async || Ok(has_ended(&server.remediation(plan.id).await?))).await?;
        let entries = server.audit(&[("subject", &plan.id.to_string()), ("action", "target")]).await?;
        for target in server.remediation(plan.id).await?.targets {
            let outcome = target.outcome.context("it has ended")?.to_string();
            // Only an entry for an outcome names the object.
            let own = entries
                .iter()
                .filter(|entry| entry.detail["target"] == target.id.to_string() && entry.detail["object"].is_object());
            let recorded: Vec<&str> = own.map(|entry| entry.action.trim_start_matches("target.")).collect();
            ensure!(recorded == [&outcome], "{} is {outcome}, and the audit log has {recorded:?}", target.object);
            *outcomes.entry(outcome).or_default() += 1;
        }
    }
    Ok(outcomes)
}

async fn check_healthy(workload: &Workload) -> Result<()> {
    for (cluster, path, before) in &workload.healthy {
        ensure!(workload.apis[*cluster].get(path).await? == *before, "{path} has changed");
    }
    for api in &workload.apis {
        ensure!(api.items(&api::pods("healthy-running")).await?.len() == 1, "healthy work ran twice");
    }
    let ever = workload.people.requester.findings(&[]).await?.into_iter().map(|found| found.finding.object.namespace);
    let wronged: Vec<String> =
        ever.chain(workload.blamed.borrow().clone()).filter(|name| name.starts_with("healthy")).collect();
    ensure!(wronged.is_empty(), "there were findings in {wronged:?}");
    Ok(())
}
