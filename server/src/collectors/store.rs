pub mod credentials;
pub mod exposure;
pub mod heartbeats;
pub mod identity;
pub mod sessions;
mod status;

use sqlx::{PgConnection, PgPool};
use uuid::Uuid;

use crate::access::domain::Collector;
use crate::error::Result;

/// Puts all of one cluster's work in order.
pub async fn lock_cluster(database: &mut PgConnection, id: Uuid) -> sqlx::Result<()> {
    sqlx::query!("SELECT FROM clusters WHERE id = $1 FOR NO KEY UPDATE", id).execute(database).await.map(drop)
}

pub async fn is_simulated(pool: &PgPool, collector: &Collector) -> Result<bool> {
    Ok(sqlx::query_scalar!("SELECT simulated FROM clusters WHERE id = $1", collector.cluster_id)
        .fetch_one(pool)
        .await?)
}
