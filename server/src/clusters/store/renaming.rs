//! Gives a cluster another name, also in all that selects it by name, so that it leaves no freeze, rule or scope.

use serde_json::json;
use sqlx::PgPool;
use unstick_core::api::Cluster;
use uuid::Uuid;

use crate::access::domain::Person;
use crate::database::error::if_duplicate;
use crate::error::Result;
use crate::events::domain::Entry;
use crate::events::store::Transaction;
use crate::input::check_line;

pub async fn rename(pool: &PgPool, admin: &Person, id: Uuid, name: String) -> Result<Cluster> {
    check_line("name", &name, 200)?;
    let mut transaction = Transaction::begin(pool).await?;
    sqlx::query!("SELECT FROM clusters WHERE id = $1 FOR UPDATE", id).execute(&mut *transaction).await?;
    let before = super::one(&mut *transaction, &admin.scope, id).await?;
    if before.name == name {
        return Ok(before);
    }
    sqlx::query!(
        "WITH principals AS (UPDATE principals SET clusters = with_name_replaced(clusters, $2, $3) WHERE clusters -> 'names' ? $2),
         freezes AS (UPDATE freezes SET clusters = with_name_replaced(clusters, $2, $3) WHERE clusters -> 'names' ? $2),
         policies AS (UPDATE policies SET clusters = with_name_replaced(clusters, $2, $3) WHERE clusters -> 'names' ? $2),
         schedules AS (UPDATE report_schedules SET clusters = with_name_replaced(clusters, $2, $3) WHERE clusters -> 'names' ? $2),
         rules AS (UPDATE approval_rules SET rule = jsonb_set(rule, '{clusters}', with_name_replaced(rule -> 'clusters', $2, $3))
                   WHERE rule #> '{clusters,names}' ? $2),
         routes AS (UPDATE destinations SET route = jsonb_set(route, '{clusters}', with_name_replaced(route -> 'clusters', $2, $3))
                    WHERE route #> '{clusters,names}' ? $2),
         plans AS (UPDATE remediations SET skipped = (
                       SELECT jsonb_agg(CASE WHEN one ->> 'cluster' = $2 THEN one || jsonb_build_object('cluster', $3::text) ELSE one END)
                       FROM jsonb_array_elements(skipped) one)
                   WHERE skipped @> jsonb_build_array(jsonb_build_object('cluster', $2)))
         UPDATE clusters SET name = $3 WHERE id = $1",
        id,
        before.name,
        name,
    )
    .execute(&mut *transaction)
    .await
    .map_err(if_duplicate(format!("a cluster named {name:?} exists; rename that one first")))?;
    let entry = Entry::new("cluster.renamed", id, json!({"name": name, "before": before.name}));
    transaction.record(&admin.name, entry.in_cluster(id));
    let cluster = super::one(&mut *transaction, &admin.scope, id).await?;
    transaction.commit().await?;
    Ok(cluster)
}
