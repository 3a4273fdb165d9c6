//! What follows for plans when their targets end, their findings change or their clusters go.

use std::collections::BTreeSet;

use sqlx::types::Json;
use unstick_core::api::{Outcome, RemediationState};
use uuid::Uuid;

use super::{outcomes, transitions};
use crate::error::Result;
use crate::events::store::Transaction;
use crate::remediations::domain::life::{PlanCommand, Score};

/// Halts the plans that have failed too often, ends those that have no target left, and lets the next wave of the
/// others begin. The caller holds their locks.
pub async fn conclude(transaction: &mut Transaction, actor: &str, plans: &[Uuid]) -> Result<()> {
    let scores = sqlx::query!(
        r#"SELECT r.id, to_jsonb(r.state) AS "state!: Json<RemediationState>", to_jsonb(failed) || jsonb_build_object(
               'max_failures', r.rollout -> 'max_failures',
               'has_begun', r.state = 'running'
                   OR EXISTS (SELECT FROM targets WHERE remediation_id = r.id AND wave IS NOT NULL),
               'stage', CASE
                   WHEN EXISTS (SELECT FROM targets WHERE remediation_id = r.id AND state IN ('claimed', 'written'))
                       THEN 'under-way'
                   WHEN EXISTS (SELECT FROM targets WHERE remediation_id = r.id AND state = 'queued')
                       THEN 'between-waves'
                   WHEN EXISTS (SELECT FROM targets WHERE remediation_id = r.id AND outcome NOT IN ('freed', 'gone'))
                       THEN 'not-all-freed'
                   ELSE 'all-freed' END) AS "score!: Json<Score>"
           FROM remediations r, LATERAL (SELECT count(*) AS failures,
                                         count(*) FILTER (WHERE wave = 0) > 0 AS canary_failed
                                         FROM targets WHERE remediation_id = r.id
                                             AND outcome IN ('failed', 'still-stuck')) failed
           WHERE r.id = ANY ($1)"#,
        plans,
    );
    for plan in scores.fetch_all(&mut **transaction).await? {
        transitions::apply(transaction, actor, plan.id, plan.state.0, PlanCommand::Conclude(plan.score.0)).await?;
    }
    Ok(())
}

/// Success is the problem being seen to clear, or to give way to another. `changed` has each collector with its
/// findings. The caller holds their clusters' locks, and no other.
pub async fn findings_changed(transaction: &mut Transaction, changed: &[(String, Vec<Uuid>)]) -> Result<()> {
    let all = Vec::from_iter(changed.iter().flat_map(|(_, findings)| findings).copied());
    if all.is_empty() {
        return Ok(());
    }
    let written = sqlx::query!(
        r#"SELECT remediation_id, finding_id AS "finding!" FROM targets WHERE finding_id = ANY ($1) AND state = 'written'"#,
        &all,
    )
    .fetch_all(&mut **transaction)
    .await?;
    if written.is_empty() {
        return Ok(());
    }
    transitions::lock(transaction, &Vec::from_iter(written.iter().map(|target| target.remediation_id))).await?;
    for (actor, findings) in changed {
        let own = written.iter().filter(|target| findings.contains(&target.finding));
        let plans = Vec::from_iter(BTreeSet::from_iter(own.map(|target| target.remediation_id)));
        if !plans.is_empty() {
            verify(transaction, actor, findings).await?;
            conclude(transaction, actor, &plans).await?;
        }
    }
    Ok(())
}

/// Ends the written targets whose findings have cleared or moved to another incident. A nudge removes no obstacle, so
/// a move after one is no progress. The caller holds the plans' locks.
pub async fn verify(transaction: &mut Transaction, actor: &str, findings: &[Uuid]) -> sqlx::Result<()> {
    let ended = sqlx::query!(
        r#"SELECT t.id, f.resolved_at IS NOT NULL AS "has_cleared!" FROM targets t
           JOIN findings f ON f.id = t.finding_id
         JOIN remediations r ON r.id = t.remediation_id
         WHERE t.finding_id = ANY ($1) AND t.state = 'written'
           AND (f.resolved_at IS NOT NULL OR f.incident_id <> t.incident_id AND r.remedy <> 'nudge')"#,
        findings,
    )
    .fetch_all(&mut **transaction)
    .await?;
    for (has_cleared, outcome) in [(true, Outcome::Freed), (false, Outcome::Progressed)] {
        let targets =
            Vec::from_iter(ended.iter().filter(|target| target.has_cleared == has_cleared).map(|target| target.id));
        outcomes::finish(transaction, actor, &targets, outcome, None).await?;
    }
    Ok(())
}

/// Ends every live target in a cluster that is gone. The caller holds the cluster's lock, and no other.
pub async fn abandon_cluster(transaction: &mut Transaction, actor: &str, cluster: Uuid) -> Result<()> {
    let plans = sqlx::query_scalar!(
        "SELECT DISTINCT remediation_id FROM targets WHERE cluster_id = $1 AND state <> 'done'",
        cluster
    )
    .fetch_all(&mut **transaction)
    .await?;
    transitions::lock(transaction, &plans).await?;
    for (was_begun, outcome, detail) in [
        (false, Outcome::NotRun, "its cluster was retired first"),
        (true, Outcome::Failed, "its cluster was retired before the write was seen to work"),
    ] {
        let targets = sqlx::query_scalar!(
            "SELECT id FROM targets WHERE cluster_id = $1 AND state <> 'done' AND (begun_at IS NOT NULL) = $2",
            cluster,
            was_begun
        )
        .fetch_all(&mut **transaction)
        .await?;
        outcomes::finish(transaction, actor, &targets, outcome, Some(detail)).await?;
    }
    let emptied = sqlx::query!(
        r#"SELECT id, to_jsonb(state) AS "state!: Json<RemediationState>" FROM remediations r
         WHERE id = ANY ($1) AND state IN ('pending', 'approved')
           AND NOT EXISTS (SELECT FROM targets WHERE remediation_id = r.id AND state <> 'done')"#,
        &plans,
    );
    for plan in emptied.fetch_all(&mut **transaction).await? {
        transitions::apply(transaction, actor, plan.id, plan.state.0, PlanCommand::ClustersRetired).await?;
    }
    conclude(transaction, actor, &plans).await
}
