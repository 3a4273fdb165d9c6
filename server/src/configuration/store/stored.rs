//! Each section as it is stored, in the shape that a file has.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{
    ApprovalRuleSpec, ClusterConfig, Config, DestinationConfig, NewPolicy, PolicyState, PrincipalConfig, Receiver,
    ScheduleSpec,
};
use uuid::Uuid;

use crate::configuration::domain::placeholders;
use crate::delivery::store::secrets;
use crate::encryption::Keys;
use crate::error::{Error, Result};

pub struct Stored<T, More = ()> {
    pub id: Uuid,
    pub entry: T,
    /// What a file does not have.
    pub more: More,
}

fn stored<T: DeserializeOwned, More>(id: Uuid, entry: Value, more: More) -> Result<Stored<T, More>> {
    Ok(Stored { id, entry: serde_json::from_value(entry).map_err(Error::unexpected)?, more })
}

pub async fn clusters(database: &mut PgConnection) -> Result<Vec<Stored<ClusterConfig>>> {
    let rows = sqlx::query!("SELECT id, name, labels FROM clusters WHERE retired_at IS NULL ORDER BY name");
    let rows = rows.fetch_all(database).await?.into_iter();
    rows.map(|row| stored(row.id, json!({"name": row.name, "labels": row.labels}), ())).collect()
}

/// With whether files are where it belongs: `admin` is the server's own, and groups decide for those who sign on.
pub async fn principals(database: &mut PgConnection) -> Result<Vec<Stored<PrincipalConfig, bool>>> {
    let rows = sqlx::query!(
        r#"SELECT id, sign_on IS NULL AND name <> 'admin' AS "is_for_files!",
                  objects || jsonb_build_object('name', name, 'role', role, 'clusters', clusters,
                                                'disabled', nullif(disabled, false)) AS "entry!"
           FROM principals ORDER BY name"#
    );
    rows.fetch_all(database).await?.into_iter().map(|row| stored(row.id, row.entry, row.is_for_files)).collect()
}

pub async fn approval_rules(database: &mut PgConnection) -> Result<Vec<Stored<ApprovalRuleSpec>>> {
    let rows = sqlx::query!(
        r#"SELECT id, rule || jsonb_build_object('owning_team', owning_team) AS "entry!" FROM approval_rules
           ORDER BY rule ->> 'name'"#
    );
    rows.fetch_all(database).await?.into_iter().map(|row| stored(row.id, row.entry, ())).collect()
}

/// Of each name the live one, or else the latest.
pub async fn policies(database: &mut PgConnection) -> Result<Vec<Stored<NewPolicy, PolicyState>>> {
    let rows = sqlx::query!(
        r#"SELECT DISTINCT ON (name) id, to_jsonb(state) AS "state!: Json<PolicyState>",
                  jsonb_build_object('name', name, 'reason', reason, 'clusters', clusters, 'ends_at', ends_at,
                      'budget', jsonb_build_object('objects', budget_objects, 'per', budget_seconds || 's'),
                      'standing', standing, 'retention', retention) AS "entry!"
           FROM policies WHERE incident IS NULL ORDER BY name, state IN ('pending', 'active', 'stopped') DESC, id DESC"#
    );
    rows.fetch_all(database).await?.into_iter().map(|row| stored(row.id, row.entry, row.state.0)).collect()
}

pub async fn schedules(database: &mut PgConnection) -> Result<Vec<Stored<ScheduleSpec>>> {
    let rows = sqlx::query!(
        r#"SELECT id, objects || jsonb_build_object('name', name, 'cron', cron, 'time_zone', time_zone,
                                                    'clusters', clusters, 'period', period) AS "entry!"
           FROM report_schedules ORDER BY name"#
    );
    rows.fetch_all(database).await?.into_iter().map(|row| stored(row.id, row.entry, ())).collect()
}

/// One whose key is missing stays as it is stored, so that a file which gives its secrets replaces it.
pub async fn destinations(
    database: &mut PgConnection,
    keys: &Keys,
) -> Result<Vec<Stored<DestinationConfig, Receiver>>> {
    let rows = sqlx::query!(
        "SELECT id, name, receiver, applied_as, route, matching FROM destinations WHERE removed_by IS NULL ORDER BY name"
    );
    let rows = rows.fetch_all(database).await?.into_iter();
    rows.map(|row| {
        let encrypted: Receiver = serde_json::from_value(row.receiver).map_err(Error::unexpected)?;
        let with_secrets = secrets::decrypt(keys, &encrypted).unwrap_or(encrypted);
        let receiver = row.applied_as.unwrap_or_else(|| placeholders(&row.name, &with_secrets));
        let entry = json!({"name": row.name, "receiver": receiver, "route": row.route, "match": row.matching});
        stored(row.id, entry, with_secrets)
    })
    .collect()
}

pub async fn export(pool: &PgPool, keys: &Keys) -> Result<Config> {
    fn entries<T, More>(all: Vec<Stored<T, More>>, is_shown: impl Fn(&More) -> bool) -> Option<Vec<T>> {
        Some(all.into_iter().filter(|stored| is_shown(&stored.more)).map(|stored| stored.entry).collect())
    }
    let database = &mut *pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
    let mut config = Config::default();
    config.clusters = entries(clusters(database).await?, |()| true);
    config.principals = entries(principals(database).await?, |is_for_files| *is_for_files);
    config.approval_rules = entries(approval_rules(database).await?, |()| true);
    config.policies = entries(policies(database).await?, |state| state.is_live());
    config.schedules = entries(schedules(database).await?, |()| true);
    config.destinations = entries(destinations(database, keys).await?, |_| true);
    Ok(config)
}
