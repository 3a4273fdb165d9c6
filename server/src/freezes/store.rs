pub mod restore;

use serde_json::json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{Freeze, NewFreeze, Page, Withdrawal};
use unstick_core::time::Period;
use uuid::Uuid;

use crate::access::domain::Person;
use crate::database::idempotency::{Answer, IdempotencyKey};
use crate::database::list::{List, Rows};
use crate::error::Result;
use crate::events::domain::{Entry, Event};
use crate::events::store::Transaction;
use crate::input::{check_ahead, check_text};
use crate::paging::Paging;
use crate::scope::domain::{ClusterRef, Scope};

/// An arbitrary key among Postgres's advisory locks.
const LOCK: i64 = 0x756e_7374_6963_6b01;

/// Keeps a new freeze waiting until the transaction ends. So once a freeze is answered, no permission to write follows.
pub async fn hold_off(transaction: &mut Transaction) -> Result<()> {
    restore::check_not_moved(transaction, LOCK).await
}

fn select(scope: &Scope, active: Option<bool>, rows: Rows) -> List<Freeze> {
    rows.of(sqlx::query_scalar!(
        r#"SELECT jsonb_build_array(
               to_jsonb(z) || jsonb_build_object('created_by', coalesce(p.name, 'system:server'), 'active', s.active),
               z.id) AS "row!: _"
           FROM freezes z LEFT JOIN principals p ON p.id = z.created_by,
                LATERAL (SELECT z.id IN (SELECT id FROM active_freezes) AS active) s
           WHERE ($4::uuid[] IS NULL OR EXISTS (SELECT FROM clusters c
                                                WHERE c.id = ANY ($4) AND selects(z.clusters, c.name, c.labels)))
             AND ($5::boolean IS NULL OR s.active = $5)
             AND ($1::uuid IS NULL OR z.id = $1) AND ($2::uuid IS NULL OR z.id < $2) ORDER BY z.id DESC LIMIT $3"#,
        rows.only,
        rows.before,
        rows.limit,
        scope.ids(),
        active,
    ))
}

async fn one(database: &mut PgConnection, scope: &Scope, id: Uuid) -> Result<Freeze> {
    select(scope, None, Rows::one(id)).one(database, "freeze").await
}

pub async fn list(pool: &PgPool, scope: &Scope, active: Option<bool>, paging: &Paging) -> Result<Page<Freeze>> {
    let mut page = select(scope, active, Rows::page(paging)?).page(pool, paging).await?;
    page.items.iter_mut().for_each(|freeze| scope.hide_other_names(&mut freeze.clusters));
    Ok(page)
}

pub async fn create(
    pool: &PgPool,
    caller: &Person,
    key: &IdempotencyKey,
    mut new: NewFreeze,
) -> Result<Answer<Freeze>> {
    caller.scope.check_unlimited("freezes")?;
    let id = Uuid::now_v7();
    let mut transaction = Transaction::begin(pool).await?;
    if let Some(earlier) = key.bind(&mut transaction, caller.id, &new, id).await? {
        return Ok(Answer { body: one(&mut transaction, &caller.scope, earlier).await?, is_new: false });
    }
    check_text("reason", &new.reason, 2000)?;
    new.until.map(|time| check_ahead("until", time, Period::days(366))).transpose()?;
    caller.scope.narrow(&mut transaction, "clusters", &mut new.clusters).await?;
    sqlx::query!("SELECT pg_advisory_xact_lock($1)", LOCK).execute(&mut *transaction).await?;
    sqlx::query!(
        "INSERT INTO freezes (id, clusters, reason, created_by, until, created_at)
         VALUES ($1, $2, $3, $4, $5, clock_timestamp())",
        id,
        json!(new.clusters),
        new.reason,
        caller.id,
        new.until,
    )
    .execute(&mut *transaction)
    .await?;
    transaction.record(&caller.name, Entry::new("freeze.created", id, json!(new)));
    let freeze = one(&mut transaction, &caller.scope, id).await?;
    transaction.commit().await?;
    Ok(Answer { body: freeze, is_new: true })
}

pub async fn lift(pool: &PgPool, caller: &Person, id: Uuid, why: Withdrawal) -> Result<Freeze> {
    caller.scope.check_unlimited("freezes")?;
    check_text("reason", &why.reason, 2000)?;
    let mut transaction = Transaction::begin(pool).await?;
    let freeze = one(&mut transaction, &caller.scope, id).await?;
    let clusters = ClusterRef::selected_by(&mut transaction, &freeze.clusters).await?;
    caller.scope.check_has_all("freeze", clusters.iter().map(|cluster| cluster.id))?;
    let lift = sqlx::query!("UPDATE freezes SET lifted_at = now() WHERE id = $1 AND lifted_at IS NULL", id);
    if lift.execute(&mut *transaction).await?.rows_affected() == 1 {
        transaction.record(&caller.name, Event::FreezeLifted(id, why));
    }
    let freeze = one(&mut transaction, &caller.scope, id).await?;
    transaction.commit().await?;
    Ok(freeze)
}
