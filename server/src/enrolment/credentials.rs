//! The credentials that collectors get by joining, and replace by themselves.
//!
//! An answer can be lost, so a new one displaces the old only once it has opened a session.

use actix_web::web::Data;
use actix_web::{HttpResponse, post};
use sqlx::{PgConnection, PgPool};
use unstick_core::protocol::Credential;
use uuid::Uuid;

use crate::auth::Collector;
use crate::http::{Error, Result};
use crate::tokens::{self, Holder};

/// Replicas that start together each get one, and agree on which to keep.
const UNUSED_TO_KEEP: i64 = 4;

pub async fn issue(database: &mut PgConnection, cluster: Uuid, in_use: Option<Uuid>) -> sqlx::Result<String> {
    let token = tokens::new_token();
    tokens::store(database, &token, Holder::Cluster(cluster), None, None).await?;
    sqlx::query(
        "UPDATE tokens SET expires_at = now() WHERE id IN (
             SELECT id FROM tokens WHERE cluster_id = $1 AND created_by IS NULL AND expires_at IS NULL
               AND id IS DISTINCT FROM $2 ORDER BY created_at DESC OFFSET $3)",
    )
    .bind(cluster)
    .bind(in_use)
    .bind(UNUSED_TO_KEEP)
    .execute(database)
    .await?;
    Ok(token)
}

/// A minute is left to them, for the calls that are under way.
pub async fn expire_earlier(database: &mut PgConnection, collector: &Collector) -> sqlx::Result<()> {
    let expire = sqlx::query(
        "UPDATE tokens SET expires_at = now() + interval '1 minute'
         WHERE cluster_id = $1 AND created_by IS NULL AND expires_at IS NULL
           AND created_at < (SELECT created_at FROM tokens WHERE id = $2)",
    );
    expire.bind(collector.cluster_id).bind(collector.credential).execute(database).await.map(drop)
}

/// Get the cluster's next credential
///
/// Only a credential that came of joining can be traded so.
#[utoipa::path(tag = "collector", responses((status = CREATED, description = "The credential is shown only here.", body = Credential)))]
#[post("/collector/credentials")]
pub async fn rotate_credential(collector: Collector, pool: Data<PgPool>) -> Result<HttpResponse> {
    let mut transaction = pool.begin().await?;
    let lock = sqlx::query("SELECT FROM clusters WHERE id = $1 FOR NO KEY UPDATE").bind(collector.cluster_id);
    lock.execute(&mut *transaction).await?;
    let may = sqlx::query_scalar(
        "SELECT created_by IS NULL AND expires_at IS NULL AND revoked_at IS NULL FROM tokens WHERE id = $1",
    );
    if !may.bind(collector.credential).fetch_one(&mut *transaction).await? {
        return Err(Error::conflict("this token was made by an admin or has been replaced, so it cannot be traded"));
    }
    let token = issue(&mut transaction, collector.cluster_id, Some(collector.credential)).await?;
    transaction.commit().await?;
    Ok(HttpResponse::Created().json(Credential { cluster: collector.name, token }))
}
