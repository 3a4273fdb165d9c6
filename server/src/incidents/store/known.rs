//! Reads what bears on some batches, each of another cluster.

use std::collections::{BTreeSet, HashMap, HashSet};

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::PgConnection;
use sqlx::types::Json;
use unstick_core::api::IncidentState;
use unstick_core::circumstances::Circumstances;
use uuid::Uuid;

use super::truncated;
use crate::access::domain::Collector;
use crate::collectors::store::sessions::Session;
use crate::incidents::domain::changes::{Known, KnownFinding, key_of};
use crate::incidents::domain::life::Counts;
use crate::incidents::domain::observation::Observed;
use crate::incidents::domain::room::Room;
use crate::settings::Ingest;

pub struct Sifted<'a> {
    pub collector: &'a Collector,
    pub session: Session,
    pub observed: Observed,
}

/// What only a cluster that reports something as stuck needs.
#[derive(Debug, Default, Deserialize)]
struct Past {
    versions: Vec<(DateTime<Utc>, String)>,
    gaps: Vec<(DateTime<Utc>, DateTime<Utc>)>,
    /// Each cause with its incidents and its findings.
    open: Vec<(String, i64, i64)>,
}

/// One for each batch. It takes away the truncated findings that they tell of.
pub async fn load(
    database: &mut PgConnection,
    settings: &Ingest,
    all: &[Sifted<'_>],
    now: DateTime<Utc>,
) -> sqlx::Result<Vec<Known>> {
    let (mut pasts, mut known) = (pasts(database, all).await?, Vec::new());
    for Sifted { collector, session, observed } in all {
        let Past { versions, gaps, open } = pasts.remove(&session.cluster).unwrap_or_default();
        let were_truncated = truncated::take(database, session, observed).await?;
        known.push(Known {
            cluster: session.cluster,
            findings: HashMap::new(),
            open_incidents: HashMap::new(),
            incidents: HashMap::new(),
            room: Room::new(settings, open, session.over_limit - were_truncated.len() as i64),
            were_truncated: HashSet::from_iter(were_truncated),
            still_truncated: HashSet::new(),
            versions,
            gaps,
            enrolled_at: session.enrolled_at,
            rules_since: session.rules_since,
            forbidden_until: session.forbidden_until.0.clone(),
            simulated_at: collector.simulated_at,
        });
    }
    add_findings(database, all, &mut known, now).await?;
    add_incidents(database, all, &mut known).await?;
    for known in known.iter_mut().filter(|known| known.room.truncated > 0) {
        let keys = known.incidents.values().map(|(key, _)| key.clone());
        known.still_truncated = truncated::among(database, known.cluster, keys).await?;
    }
    Ok(known)
}

async fn pasts(database: &mut PgConnection, all: &[Sifted<'_>]) -> sqlx::Result<HashMap<Uuid, Past>> {
    let earliest = |one: &Sifted<'_>| {
        Some((one.session.cluster, one.observed.values().flatten().map(|report| report.finding.stuck_since).min()?))
    };
    let (clusters, earliest): (Vec<_>, Vec<_>) = all.iter().filter_map(earliest).unzip();
    if clusters.is_empty() {
        return Ok(HashMap::new());
    }
    let pasts = sqlx::query!(
        r#"SELECT cluster AS "cluster!", jsonb_build_object(
               'versions', array(SELECT jsonb_build_array(since, version) FROM cluster_versions
                                 WHERE cluster_id = cluster ORDER BY since),
               'gaps', array(SELECT jsonb_build_array(since, until) FROM cluster_gaps
                             WHERE cluster_id = cluster AND until > earliest),
               'open', array(SELECT jsonb_build_array(cause, count(*), sum(open_findings)) FROM incidents
                             WHERE cluster_id = cluster AND state = 'open' GROUP BY cause)) AS "past!: Json<Past>"
           FROM unnest($1::uuid[], $2::timestamptz[]) AS reporting (cluster, earliest)"#,
        &clusters,
        &earliest,
    );
    Ok(HashMap::from_iter(pasts.map(|row| (row.cluster, row.past.0)).fetch_all(database).await?))
}

async fn add_findings(
    database: &mut PgConnection,
    all: &[Sifted<'_>],
    known: &mut [Known],
    now: DateTime<Utc>,
) -> sqlx::Result<()> {
    let observed = || all.iter().flat_map(|one| &one.observed);
    let findings = sqlx::query!(
        r#"SELECT DISTINCT ON (cluster_id, uid) cluster_id, id, uid, resolved_at IS NULL AS "is_open!", incident_id,
                circumstances AS "circumstances: Json<Circumstances>",
                CASE WHEN resolved_at IS NULL AND uid = ANY ($4) THEN report END AS report
         FROM findings WHERE cluster_id = ANY ($1) AND uid = ANY ($2)
           AND coalesce(resolved_at > $3::timestamptz - interval '15 minutes', true)
         ORDER BY cluster_id, uid, resolved_at DESC NULLS FIRST"#,
        &Vec::from_iter(known.iter().map(|known| known.cluster)),
        Vec::from_iter(observed().map(|(uid, _)| uid.as_str())) as _,
        now,
        Vec::from_iter(observed().filter(|(_, report)| report.is_some()).map(|(uid, _)| uid.as_str())) as _,
    );
    for row in findings.fetch_all(database).await? {
        let (id, incident_id, circumstances) = (row.id, row.incident_id, row.circumstances.0);
        let finding = KnownFinding { id, is_open: row.is_open, report: row.report, incident_id, circumstances };
        of_cluster(known, row.cluster_id).findings.insert(row.uid, finding);
    }
    Ok(())
}

async fn add_incidents(database: &mut PgConnection, all: &[Sifted<'_>], known: &mut [Known]) -> sqlx::Result<()> {
    let mut wanted = BTreeSet::new();
    for (Sifted { observed, .. }, known) in all.iter().zip(&*known) {
        let reported = observed.values().flatten().map(|report| key_of(&report.finding));
        let keys = reported.chain(known.were_truncated.iter().cloned());
        wanted.extend(keys.map(|(cause, culprit)| (known.cluster, cause, culprit)));
    }
    let (clusters, causes, culprits): (Vec<_>, Vec<_>, Vec<_>) = wanted.into_iter().collect();
    let own = known.iter().flat_map(|known| known.findings.values().map(|finding| finding.incident_id));
    let incidents = sqlx::query!(
        r#"SELECT id AS "id!", cluster_id AS "cluster!", cause AS "cause!", culprit AS "culprit!",
                  jsonb_build_object('state', state, 'findings', findings, 'open_findings', open_findings)
                      AS "counts!: Json<Counts>"
           FROM (SELECT * FROM incidents WHERE id = ANY ($4) UNION ALL SELECT * FROM incidents
                 WHERE cluster_id = ANY ($5) AND state = 'open'
                   AND (cluster_id, cause, culprit) IN (SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[]))) i"#,
        &clusters,
        &causes,
        &culprits,
        &Vec::from_iter(BTreeSet::from_iter(own)),
        &Vec::from_iter(known.iter().map(|known| known.cluster)),
    );
    for row in incidents.fetch_all(database).await? {
        let (known, key) = (of_cluster(known, row.cluster), (row.cause, row.culprit));
        if row.counts.state == IncidentState::Open {
            known.open_incidents.insert(key.clone(), row.id);
        }
        known.incidents.insert(row.id, (key, row.counts.0));
    }
    Ok(())
}

fn of_cluster(all: &mut [Known], cluster: Uuid) -> &mut Known {
    all.iter_mut().find(|known| known.cluster == cluster).expect("the query asks for these clusters alone")
}
