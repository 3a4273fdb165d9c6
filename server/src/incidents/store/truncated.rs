//! The findings that are over their cluster's limit. The caller holds that cluster's lock.

use std::collections::{HashMap, HashSet};

use sqlx::PgConnection;
use sqlx::types::Json;
use unstick_core::protocol::RefusedObservation;
use uuid::Uuid;

use crate::collectors::store::sessions::Session;
use crate::incidents::domain::changes::{IncidentKey, Truncated, key_of};
use crate::incidents::domain::observation::Observed;

/// Takes away those that a batch tells of, and returns the key of each.
pub async fn take(
    database: &mut PgConnection,
    session: &Session,
    observed: &Observed,
) -> sqlx::Result<Vec<IncidentKey>> {
    if session.over_limit == 0 {
        return Ok(Vec::new());
    }
    sqlx::query!(
        "DELETE FROM truncated_findings WHERE cluster_id = $1 AND uid = ANY ($2) RETURNING cause, culprit",
        session.cluster,
        &Vec::from_iter(observed.keys().cloned()),
    )
    .map(|row| (row.cause, row.culprit))
    .fetch_all(database)
    .await
}

/// Those of the keys that have any.
pub async fn among(
    database: &mut PgConnection,
    cluster: Uuid,
    keys: impl Iterator<Item = IncidentKey>,
) -> sqlx::Result<HashSet<IncidentKey>> {
    let (causes, culprits): (Vec<_>, Vec<_>) = keys.unzip();
    let found = sqlx::query!(
        r#"SELECT k.cause AS "cause!", k.culprit AS "culprit!" FROM unnest($2::text[], $3::text[]) k (cause, culprit),
           LATERAL (SELECT FROM truncated_findings WHERE (cluster_id, cause, culprit) = ($1, k.cause, k.culprit) LIMIT 1) one"#,
        cluster,
        &causes,
        &culprits,
    );
    Ok(HashSet::from_iter(found.map(|row| (row.cause, row.culprit)).fetch_all(database).await?))
}

pub async fn add(database: &mut PgConnection, cluster: Uuid, findings: &[Truncated]) -> sqlx::Result<()> {
    if findings.is_empty() {
        return Ok(());
    }
    sqlx::query!(
        "INSERT INTO truncated_findings (cluster_id, uid, cause, culprit, outline)
         SELECT $1, * FROM jsonb_to_recordset($2) AS new (uid text, cause text, culprit text, outline jsonb)",
        cluster,
        Json(findings) as _,
    )
    .execute(database)
    .await
    .map(drop)
}

/// For the last batch when it comes again, since its first receipt may have been lost.
pub async fn refused_before(
    database: &mut PgConnection,
    session: &Session,
    observed: &Observed,
) -> sqlx::Result<Vec<RefusedObservation>> {
    let stored = sqlx::query!(
        "SELECT uid, i.cause, i.culprit FROM findings f JOIN incidents i ON i.id = incident_id
         WHERE f.cluster_id = $1 AND uid = ANY ($2) AND f.resolved_at IS NULL",
        session.cluster,
        &Vec::from_iter(observed.keys().cloned()),
    );
    let stored: HashMap<_, _> =
        stored.map(|row| (row.uid, (row.cause, row.culprit))).fetch_all(database).await?.into_iter().collect();
    let reason = "the cluster is at its limit of open findings or incidents";
    let refused = observed
        .values()
        .flatten()
        .filter(|report| stored.get(&report.finding.object.uid) != Some(&key_of(&report.finding)));
    Ok(refused.map(|report| RefusedObservation { index: report.index, reason: reason.to_owned() }).collect())
}
