//! Permission for each write.

use serde_json::json;
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::Outcome;
use unstick_core::protocol::{TARGETS_AT_A_TIME, WriteIntent, WritePermit};
use uuid::Uuid;

use super::{outcomes, progress, quorum};
use crate::access::domain::Collector;
use crate::collectors::store::sessions;
use crate::error::{Error, Result};
use crate::events::domain::{Entry, SERVER};
use crate::events::store::Transaction;
use crate::freezes::store::hold_off;
use crate::settings::Rules;

/// Returns an answer for each, in their order.
pub async fn begin(
    pool: &PgPool,
    rules: &Rules,
    collector: &Collector,
    session: Uuid,
    intents: Vec<WriteIntent>,
) -> Result<Vec<WritePermit>> {
    if intents.len() > TARGETS_AT_A_TIME {
        return Err(Error::invalid(format!("expected at most {TARGETS_AT_A_TIME} targets")));
    }
    let targets = Vec::from_iter(intents.iter().map(|intent| intent.target_id));
    let mut transaction = Transaction::begin(pool).await?;
    hold_off(&mut transaction).await?;
    sessions::lock(&mut transaction, collector, session).await?;
    for plan in lock_plans_of(&mut transaction, collector, &targets).await? {
        quorum::recheck(&mut transaction, rules, plan, Some(collector.cluster_id)).await?;
    }
    let mut permits = Vec::new();
    for intent in intents {
        refuse_if_reason_changed(&mut transaction, collector, intent.target_id).await?;
        permits.push(WritePermit { granted: grant(&mut transaction, collector, intent).await? });
    }
    transaction.commit().await?;
    Ok(permits)
}

async fn grant(transaction: &mut Transaction, collector: &Collector, intent: WriteIntent) -> sqlx::Result<bool> {
    let WriteIntent { action_id, target_id, copy } = intent;
    let begun = sqlx::query!(
        r#"WITH begun AS (
             UPDATE targets t SET begun_at = coalesce(begun_at, statement_timestamp()),
                 incident_id = coalesce(incident_id, (SELECT incident_id FROM findings WHERE id = t.finding_id))
             WHERE id = (SELECT id FROM writable_targets
                         WHERE id = $1 AND cluster_id = $2 AND action_id = $3 AND state = 'claimed'
                           AND deadline > clock_timestamp())
             RETURNING id, remediation_id, begun_at),
         saved AS (INSERT INTO copies (target_id, object) SELECT id, $4 FROM begun ON CONFLICT DO NOTHING)
         SELECT remediation_id, begun_at = statement_timestamp() AS "is_first!" FROM begun"#,
        target_id,
        collector.cluster_id,
        action_id,
        Json(copy) as _,
    );
    let Some(begun) = begun.fetch_optional(&mut **transaction).await? else {
        // Being stopped by a freeze must not use up the target's claims.
        let give_back = sqlx::query!(
            "UPDATE targets SET deadline = now(), claims = claims - 1
             WHERE id = $1 AND cluster_id = $2 AND action_id = $3 AND state = 'claimed'
               AND deadline > clock_timestamp()",
            target_id,
            collector.cluster_id,
            action_id,
        );
        return give_back.execute(&mut **transaction).await.map(|_| false);
    };
    // A collector asks again when the answer was lost, or came so late that it had to read the object again.
    if begun.is_first {
        let entry = Entry::new("target.begun", begun.remediation_id, json!({"target": target_id, "action": action_id}));
        transaction.record(&collector.actor(), entry.in_cluster(collector.cluster_id));
    }
    Ok(true)
}

/// A collector from before hazards compares only the level of risk, so its latest report is compared here. No
/// collector compares the team, which decided who could approve.
async fn refuse_if_reason_changed(transaction: &mut Transaction, collector: &Collector, target: Uuid) -> Result<()> {
    let changed = sqlx::query!(
        r#"SELECT r.id AS "id!", offer ->> 'risk_reason' AS "reason!"
         FROM targets t JOIN remediations r ON r.id = t.remediation_id JOIN findings f ON f.id = t.finding_id,
              jsonb_path_query(f.report, '$.remedies[*]') offer
         WHERE t.id = $1 AND t.cluster_id = $2 AND t.state = 'claimed' AND t.begun_at IS NULL
           AND (t.hazards IS NULL OR jsonb_typeof(offer -> 'hazards') IS DISTINCT FROM 'array')
           AND offer @> jsonb_build_object('remedy', r.remedy, 'risk', 'high', 'targets',
                                           ARRAY[jsonb_build_object('uid', t.uid)])
           AND offer ->> 'finalizer' IS NOT DISTINCT FROM t.finalizer
           AND strpos(t.risk_reason, offer ->> 'risk_reason') = 0
         UNION ALL
         SELECT t.remediation_id, coalesce('the object no longer belongs to the team ' || t.team,
                                           'the object now belongs to a team')
         FROM targets t JOIN findings f ON f.id = t.finding_id
         WHERE t.id = $1 AND t.cluster_id = $2 AND t.state = 'claimed' AND t.begun_at IS NULL
           AND t.team IS DISTINCT FROM owner_of(f) ->> 'team' LIMIT 1"#,
        target,
        collector.cluster_id,
    )
    .fetch_optional(&mut **transaction)
    .await?;
    let Some(plan) = changed else { return Ok(()) };
    let detail = format!("the approvers did not see this, so request it again: {}", plan.reason);
    outcomes::finish(transaction, SERVER, &[target], Outcome::Refused, Some(&detail)).await?;
    progress::conclude(transaction, SERVER, &[plan.id]).await
}

pub(super) async fn lock_plans_of(
    database: &mut PgConnection,
    collector: &Collector,
    targets: &[Uuid],
) -> sqlx::Result<Vec<Uuid>> {
    // With a bare $1, Postgres would plan this afresh every time.
    sqlx::query_scalar!(
        "SELECT id FROM remediations WHERE id = ANY (array(
             SELECT (SELECT remediation_id FROM targets WHERE id = target AND cluster_id = $2)
             FROM unnest((SELECT $1::uuid[])) target))
         ORDER BY id FOR NO KEY UPDATE",
        targets,
        collector.cluster_id,
    )
    .fetch_all(database)
    .await
}
