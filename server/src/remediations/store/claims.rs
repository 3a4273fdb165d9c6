//! Hands targets to collectors under a lease.
//!
//! A lease only says when to offer a target again. What prevents a double write is the collector's
//! precondition on the object.

use serde_json::{Value, json};
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{RemediationState, Rollout};
use unstick_core::protocol::{Action, LeaseRenewal, TARGETS_AT_A_TIME};
use uuid::Uuid;

use super::{quorum, transitions};
use crate::access::domain::Collector;
use crate::collectors::store::sessions;
use crate::error::Result;
use crate::events::domain::Entry;
use crate::events::store::Transaction;
use crate::remediations::domain::life::PlanCommand;
use crate::remediations::domain::rollout::Waves;
use crate::settings::Rules;

pub const LEASE_SECONDS: u32 = 30;
/// A collector that is alive and gets nowhere must not hold its targets for good.
const LONGEST_LEASE_SECONDS: u32 = 15 * 60;
/// For a collector that may write quickly, and asks for more than the usual number.
const MOST_TARGETS_PER_ACTION: usize = 100;

pub async fn claim_action(
    pool: &PgPool,
    rules: &Rules,
    collector: &Collector,
    session: Uuid,
    limit: Option<usize>,
) -> Result<Action> {
    let most = limit.unwrap_or(TARGETS_AT_A_TIME).clamp(1, MOST_TARGETS_PER_ACTION);
    let id = Uuid::now_v7();
    let mut transaction = Transaction::begin(pool).await?;
    sessions::lock(&mut transaction, collector, session).await?;
    let candidates = sqlx::query_scalar!(
        r#"SELECT plan AS "id!"
           FROM (SELECT DISTINCT remediation_id AS plan FROM targets WHERE cluster_id = $1 AND state <> 'done' OFFSET 0) live
           WHERE EXISTS (SELECT FROM claimable_targets WHERE cluster_id = $1 AND remediation_id = plan
                         UNION ALL SELECT FROM previewable_targets WHERE cluster_id = $1 AND remediation_id = plan)
           ORDER BY 1"#,
        collector.cluster_id,
    )
    .fetch_all(&mut *transaction)
    .await?;
    // Approval and expiry are checked again under these locks, so a cancellation cannot slip between.
    transitions::lock(&mut transaction, &candidates).await?;
    let mut targets = Vec::new();
    // The newest first, so that a person's plan does not wait behind a long sweep.
    for remediation in candidates.iter().rev() {
        if targets.len() == most {
            break;
        }
        quorum::recheck(&mut transaction, rules, *remediation, Some(collector.cluster_id)).await?;
        targets.extend(claim(&mut transaction, collector, id, *remediation, most - targets.len()).await?);
    }
    let previews = match targets.is_empty() && !candidates.is_empty() {
        true => claim_dry_runs(&mut transaction, collector.cluster_id, &candidates).await?,
        false => Vec::new(),
    };
    let (targets, previews) =
        (describe(&mut transaction, &targets).await?, describe(&mut transaction, &previews).await?);
    transaction.commit().await?;
    Ok(Action { id, lease_seconds: LEASE_SECONDS, targets, previews })
}

pub async fn renew_lease(pool: &PgPool, collector: &Collector, session: Uuid, action: Uuid) -> Result<LeaseRenewal> {
    let mut transaction = Transaction::begin(pool).await?;
    sessions::lock(&mut transaction, collector, session).await?;
    let plans = sqlx::query_scalar!(
        "SELECT DISTINCT remediation_id FROM targets WHERE cluster_id = $1 AND action_id = $2 AND state = 'claimed'",
        collector.cluster_id,
        action,
    )
    .fetch_all(&mut *transaction)
    .await?;
    transitions::lock(&mut transaction, &plans).await?;
    let renewed = sqlx::query!(
        "UPDATE targets SET deadline = clock_timestamp() + make_interval(secs => $3)
         WHERE cluster_id = $1 AND action_id = $2 AND state = 'claimed' AND deadline > clock_timestamp()
           AND claimed_at > now() - make_interval(secs => $4)",
        collector.cluster_id,
        action,
        f64::from(LEASE_SECONDS),
        f64::from(LONGEST_LEASE_SECONDS - LEASE_SECONDS),
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    Ok(LeaseRenewal::new(if renewed.rows_affected() > 0 { LEASE_SECONDS } else { 0 }))
}

async fn claim(
    transaction: &mut Transaction,
    collector: &Collector,
    action: Uuid,
    plan: Uuid,
    most: usize,
) -> Result<Vec<Uuid>> {
    let (state, waves) = waves(transaction, plan).await?;
    let (wave, room) = waves.room();
    // Two kinds need no room: a target that is offered again, and one whose finding cannot clear for
    // another target that is under way until it has been written too.
    let claimed = sqlx::query_scalar!(
        "WITH under_way AS (SELECT finding_id, max(wave) AS wave FROM targets
                            WHERE remediation_id = $2 AND state IN ('claimed', 'written') GROUP BY 1),
         waiting AS (SELECT t.id, coalesce(t.wave, u.wave) AS wave FROM claimable_targets t
                     LEFT JOIN under_way u USING (finding_id)
                     WHERE t.cluster_id = $1 AND t.remediation_id = $2),
         chosen AS ((SELECT id, wave FROM waiting WHERE wave IS NOT NULL ORDER BY id LIMIT $5)
                    UNION ALL (SELECT id, $3::integer FROM waiting WHERE wave IS NULL ORDER BY id LIMIT $4) LIMIT $5)
         UPDATE targets t SET state = 'claimed', action_id = $6, wave = chosen.wave, claims = t.claims + 1,
                              claimed_at = now(), deadline = now() + make_interval(secs => $7)
         FROM chosen WHERE t.id = chosen.id RETURNING t.id",
        collector.cluster_id,
        plan,
        wave,
        room,
        most as i64,
        action,
        f64::from(LEASE_SECONDS),
    )
    .fetch_all(&mut **transaction)
    .await?;
    if !claimed.is_empty() {
        transitions::apply(transaction, &collector.actor(), plan, state, PlanCommand::Claim).await?;
        let entry = Entry::new("action.claimed", plan, json!({"action": action, "targets": claimed}));
        transaction.record(&collector.actor(), entry.in_cluster(collector.cluster_id));
    }
    Ok(claimed)
}

async fn waves(database: &mut PgConnection, plan: Uuid) -> sqlx::Result<(RemediationState, Waves)> {
    let row = sqlx::query!(
        r#"WITH own AS (SELECT wave, state, claimed_at, proves_remedy(t) AS is_proof FROM targets t
                        WHERE remediation_id = $1 AND state <> 'queued'),
                latest AS (SELECT coalesce(max(wave), 0) AS wave FROM own)
           SELECT (SELECT to_jsonb(state) FROM remediations WHERE id = $1) AS "state!: Json<RemediationState>",
                  (SELECT rollout FROM remediations WHERE id = $1) AS "rollout!: Json<Rollout>",
                  (SELECT wave FROM latest) AS "wave!",
                  count(*) FILTER (WHERE wave = (SELECT wave FROM latest)) AS "in_wave!",
                  count(*) FILTER (WHERE state <> 'done') AS "under_way!",
                  count(*) FILTER (WHERE is_proof) AS "proofs!",
                  count(*) FILTER (WHERE claimed_at > now() - interval '1 minute') AS "in_last_minute!"
           FROM own"#,
        plan,
    )
    .fetch_one(database)
    .await?;
    let waves = Waves {
        rollout: row.rollout.0,
        wave: row.wave,
        in_wave: row.in_wave,
        under_way: row.under_way,
        proofs: row.proofs,
        in_last_minute: row.in_last_minute,
    };
    Ok((row.state.0, waves))
}

/// The newest plan comes first, since someone is waiting to read it.
async fn claim_dry_runs(database: &mut PgConnection, cluster: Uuid, plans: &[Uuid]) -> sqlx::Result<Vec<Uuid>> {
    sqlx::query_scalar!(
        "UPDATE targets SET dry_run_claims = dry_run_claims + 1, dry_run_deadline = now() + make_interval(secs => $3)
         WHERE id IN (SELECT id FROM previewable_targets WHERE cluster_id = $1 AND remediation_id = ANY ($2)
                      ORDER BY remediation_id DESC, id LIMIT $4)
         RETURNING id",
        cluster,
        plans,
        f64::from(LEASE_SECONDS),
        TARGETS_AT_A_TIME as i64,
    )
    .fetch_all(database)
    .await
}

/// As the protocol's `ActionTarget`.
async fn describe(database: &mut PgConnection, targets: &[Uuid]) -> sqlx::Result<Vec<Value>> {
    if targets.is_empty() {
        return Ok(Vec::new());
    }
    sqlx::query_scalar!(
        r#"SELECT jsonb_build_object('id', t.id, 'remediation_id', r.id, 'remedy', r.remedy, 'object', t.object,
                                     'risk', t.risk,
                                   'hazards', t.hazards, 'finalizer', t.finalizer, 'retention', p.retention,
                                   'was_begun', t.begun_at IS NOT NULL) AS "target!"
         FROM targets t JOIN remediations r ON r.id = t.remediation_id LEFT JOIN policies p ON p.id = r.policy_id
         WHERE t.id = ANY ($1) ORDER BY t.id"#,
        targets,
    )
    .fetch_all(database)
    .await
}
