//! Freezes a request to a list of objects, each named by UID and with its risk.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use sqlx::PgConnection;
use sqlx::types::Json;
use unstick_core::api::{NewRemediation, Skipped};
use unstick_core::finding::{ObjectRef, Offer};
use unstick_core::remedy::{Remedy, Risk};
use uuid::Uuid;

use crate::http::{Error, Result};

const MAX_TARGETS: usize = 10_000;

#[derive(Serialize)]
pub struct PlannedTarget {
    id: Uuid,
    cluster_id: Uuid,
    finding_id: Uuid,
    object: ObjectRef,
    risk: Risk,
    risk_reason: String,
}

pub struct Plan {
    /// In order of cluster and UID, so that equal plans have equal digests.
    pub targets: Vec<PlannedTarget>,
    pub skipped: Vec<Skipped>,
}

#[derive(sqlx::FromRow)]
struct Candidate {
    id: Uuid,
    cluster_id: Uuid,
    cluster: String,
    cluster_allows: bool,
    cause: String,
    root: Json<ObjectRef>,
    offers: Json<Vec<Offer>>,
}

impl Plan {
    pub async fn make(database: &mut PgConnection, request: &NewRemediation) -> Result<Self> {
        check_incidents(database, &request.incident_ids).await?;
        let candidates = candidates(database, request).await?;
        let clusters: Vec<Uuid> = candidates.iter().map(|candidate| candidate.cluster_id).collect();
        let busy = sqlx::query_as(
            "SELECT cluster_id, object ->> 'uid' FROM targets WHERE state <> 'done' AND cluster_id = ANY ($1)",
        );
        let busy: HashSet<(Uuid, String)> = busy.bind(clusters).fetch_all(database).await?.into_iter().collect();

        let plan = Self::choose(candidates, &request.remedy, &busy);
        if let Some(first) = plan.skipped.first().filter(|_| !request.skip_ineligible || plan.targets.is_empty()) {
            let way_out = if plan.targets.is_empty() {
                "No object is left"
            } else {
                "Set skip_ineligible to leave such objects out"
            };
            return Err(Error::invalid(format!(
                "{} of the objects cannot take {}. The first is {} in cluster {}: {}. {way_out}",
                plan.skipped.len(),
                request.remedy,
                first.object,
                first.cluster,
                first.reason,
            )));
        }
        match plan.targets.len() {
            0 => Err(Error::invalid("incident_ids: these incidents have no open findings, so the plan is empty")),
            count if count > MAX_TARGETS || plan.skipped.len() > MAX_TARGETS => Err(too_large()),
            _ => Ok(plan),
        }
    }

    fn choose(candidates: Vec<Candidate>, remedy: &Remedy, busy: &HashSet<(Uuid, String)>) -> Self {
        let mut targets = BTreeMap::new();
        let mut skipped = Vec::new();
        for Candidate { id, cluster_id, cluster, cluster_allows, cause, root, offers } in candidates {
            let mut skip = |object, reason| skipped.push(Skipped { cluster: cluster.clone(), object, reason });
            let offers: Vec<Offer> = offers.0.into_iter().filter(|offer| offer.remedy == *remedy).collect();
            if offers.is_empty() {
                skip(root.0, format!("its finding ({cause}) does not offer this remedy"));
            }
            for Offer { risk, risk_reason, targets: objects, .. } in offers {
                for object in objects {
                    let key = (cluster_id, object.uid.clone());
                    if !cluster_allows {
                        skip(
                            object,
                            "the UNSTICK_ALLOW of that cluster's collector does not name this remedy".to_owned(),
                        );
                    } else if busy.contains(&key) {
                        skip(object, "it is in another live remediation".to_owned());
                    } else {
                        let risk_reason = risk_reason.clone();
                        targets.insert(
                            key,
                            PlannedTarget { id: Uuid::now_v7(), cluster_id, finding_id: id, object, risk, risk_reason },
                        );
                    }
                }
            }
        }
        Self { targets: targets.into_values().collect(), skipped }
    }

    pub fn risk(&self) -> Risk {
        self.targets.iter().map(|target| target.risk).max().unwrap_or(Risk::High)
    }

    pub fn digest(&self, remedy: &Remedy) -> String {
        let targets: Vec<_> =
            self.targets.iter().map(|target| (target.cluster_id, &target.object, target.risk)).collect();
        format!("sha256:{}", hex::encode(Sha256::digest(json!([remedy, targets]).to_string())))
    }
}

fn too_large() -> Error {
    Error::invalid(format!("the plan is over the limit of {MAX_TARGETS} objects; request fewer incidents at once"))
}

async fn check_incidents(database: &mut PgConnection, ids: &[Uuid]) -> Result<()> {
    let unknown =
        sqlx::query_scalar("SELECT id FROM unnest($1::uuid[]) id EXCEPT SELECT id FROM incidents WHERE id = ANY ($1)");
    match unknown.bind(ids).fetch_optional(database).await? {
        Some::<Uuid>(id) => Err(Error::invalid(format!("incident_ids: no incident has the id {id}"))),
        None => Ok(()),
    }
}

async fn candidates(database: &mut PgConnection, request: &NewRemediation) -> Result<Vec<Candidate>> {
    let candidates: Vec<Candidate> = sqlx::query_as(
        "SELECT f.id, f.cluster_id, c.name AS cluster, (c.status -> 'allow' ? $2) IS TRUE AS cluster_allows, f.cause,
                f.report -> 'object' AS root, coalesce(f.report -> 'remedies', '[]') AS offers
         FROM findings f JOIN clusters c ON c.id = f.cluster_id
         WHERE f.incident_id = ANY ($1) AND f.resolved_at IS NULL ORDER BY f.id LIMIT $3",
    )
    .bind(&request.incident_ids)
    .bind(request.remedy.as_str())
    .bind(MAX_TARGETS as i64 + 1)
    .fetch_all(database)
    .await?;
    if candidates.len() > MAX_TARGETS { Err(too_large()) } else { Ok(candidates) }
}
