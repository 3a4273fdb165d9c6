//! Where notices go. Only an admin sees or sets these.

use serde_json::json;
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{Destination, DestinationSpec, Match, Page, Receiver, ReceiverKind, Route, Topic};
use unstick_core::cause::Cause;
use uuid::Uuid;

use super::{alerts, leftovers, secrets};
use crate::access::domain::Person;
use crate::database::error::if_duplicate;
use crate::database::list::{Connectable, List, Rows};
use crate::delivery::channel::receiver;
use crate::encryption::Keys;
use crate::error::{Error, Result};
use crate::events::domain::Entry;
use crate::events::store::Transaction;
use crate::input::{check_line, check_objects};
use crate::paging::Paging;

fn select(failing: Option<bool>, rows: Rows) -> List<Destination> {
    rows.of(sqlx::query_scalar!(
        r#"SELECT jsonb_build_array(
               d.shown || jsonb_build_object('id', id, 'name', name, 'route', route, 'last_error', last_error,
                                             'created_at', created_at, 'match', matching, 'removed_by', removed_by,
                   'refused_recipients', refused_recipients, 'encrypted', starts_with(receiver ->> 'url', 'encrypted:'),
                   'refused', (SELECT count(*) FROM retriable WHERE destination_id = d.id),
                   'waiting', (SELECT count(*) FROM outbox WHERE destination_id = d.id AND state = 'waiting')),
               id) AS "row!: _"
           FROM destinations d
           WHERE ($4::boolean IS NULL OR (last_error IS NOT NULL OR refused_recipients <> '{}'
                                          OR d.id IN (SELECT destination_id FROM retriable)) = $4)
             AND (removed_by IS NULL OR id IN (SELECT destination_id FROM outbox WHERE destination_id = d.id AND state <> 'delivered'))
             AND ($1::uuid IS NULL OR id = $1) AND ($2::uuid IS NULL OR id < $2) ORDER BY id DESC LIMIT $3"#,
        rows.only,
        rows.before,
        rows.limit,
        failing,
    ))
}

pub async fn one(database: impl Connectable<'_>, id: Uuid) -> Result<Destination> {
    select(None, Rows::one(id)).one(database, "destination").await
}

pub async fn list(pool: &PgPool, failing: Option<bool>, paging: &Paging) -> Result<Page<Destination>> {
    select(failing, Rows::page(paging)?).page(pool, paging).await
}

/// Cuts short the wait after a failure.
pub(super) async fn wake(database: &mut PgConnection, id: Uuid) -> Result<Destination> {
    sqlx::query!("UPDATE destinations SET next_attempt_at = now(), failures = 0 WHERE id = $1 AND sender IS NULL", id)
        .execute(&mut *database)
        .await?;
    one(database, id).await
}

async fn check_route(database: &mut PgConnection, admin: &Person, route: &Route) -> Result<()> {
    if let Some(topic) = route.topics.iter().find(|topic| !topic.is_known()) {
        return Err(Error::invalid(format!("route.topics: {:?} is not one of {}", topic.as_str(), Topic::choices())));
    }
    let unknown = sqlx::query_scalar!(
        r#"SELECT unnest($1::text[]) AS "name!" EXCEPT SELECT name FROM report_schedules"#,
        &Vec::from_iter(route.schedules.clone()),
    );
    if let Some(name) = unknown.fetch_optional(&mut *database).await? {
        return Err(Error::invalid(format!("route.schedules: no schedule is named {name:?}")));
    }
    admin.scope.narrow(database, "route.clusters", &mut route.clusters.clone()).await.map(drop)
}

fn check_match(matching: &Match) -> Result<()> {
    check_objects("match.", &matching.objects())?;
    let Some(causes) = &matching.causes else { return Ok(()) };
    match causes.iter().find(|cause| !cause.is_known()) {
        _ if causes.is_empty() => Err(Error::invalid("match.causes: the list is empty; leave it out to mean any")),
        Some(cause) => {
            Err(Error::invalid(format!("match.causes: {:?} is not one of {}", cause.as_str(), Cause::choices())))
        }
        None => Ok(()),
    }
}

fn check_topics_fit(kind: ReceiverKind, route: &Route) -> Result<()> {
    let is_alert = |topic: &Topic| matches!(topic, Topic::Incident | Topic::StaleCluster | Topic::Test);
    match kind != ReceiverKind::PagerDuty || route.topics.iter().all(is_alert) {
        true => Ok(()),
        false => Err(Error::invalid(
            "route.topics: PagerDuty takes only incident and stale-cluster, since nothing else ends",
        )),
    }
}

pub async fn insert(transaction: &mut Transaction, keys: &Keys, admin: &Person, new: &DestinationSpec) -> Result<Uuid> {
    let DestinationSpec { name, receiver, route, matching } = new;
    check_line("name", name, 200)?;
    let (id, shown) = (Uuid::now_v7(), receiver::check(receiver)?);
    check_route(transaction, admin, route).await?;
    check_topics_fit(receiver.kind, route)?;
    check_match(matching)?;
    sqlx::query!(
        "INSERT INTO destinations (id, name, receiver, shown, route, matching) VALUES ($1, $2, $3, $4, $5, $6)",
        id,
        name,
        json!(secrets::encrypt(keys, receiver)),
        shown,
        json!(route),
        json!(matching),
    )
    .execute(&mut **transaction)
    .await
    .map_err(if_duplicate(format!("a destination named {name:?} exists")))?;
    let detail = json!({"name": name, "receiver": shown, "route": route, "match": matching});
    transaction.record(&admin.name, Entry::new("destination.created", id, detail));
    Ok(id)
}

pub async fn create(pool: &PgPool, keys: &Keys, admin: &Person, new: DestinationSpec) -> Result<Destination> {
    let mut transaction = Transaction::begin(pool).await?;
    let id = insert(&mut transaction, keys, admin, &new).await?;
    let destination = one(&mut *transaction, id).await?;
    transaction.commit().await?;
    Ok(destination)
}

/// What is left out stays as it is.
#[derive(Default)]
pub struct Change {
    pub receiver: Option<Receiver>,
    pub route: Option<Route>,
    pub matching: Option<Match>,
}

/// With a warning if the old receiver's alerts could not be ended at once.
pub async fn change(
    pool: &PgPool,
    keys: &Keys,
    admin: &Person,
    id: Uuid,
    change: Change,
) -> Result<(Destination, Vec<String>)> {
    let mut transaction = Transaction::begin(pool).await?;
    let leftover = change_in(&mut transaction, keys, admin, id, change).await?;
    let destination = one(&mut *transaction, id).await?;
    transaction.commit().await?;
    Ok((destination, leftovers::warnings(pool, leftover).await?))
}

/// Returns what is left to end the old receiver's alerts.
pub async fn change_in(
    transaction: &mut Transaction,
    keys: &Keys,
    admin: &Person,
    id: Uuid,
    change: Change,
) -> Result<Option<Uuid>> {
    alerts::hold(transaction).await?;
    let before = one(&mut **transaction, id).await?;
    if before.removed_by.is_some() {
        return Err(Error::conflict(
            "this only ends the alerts of a receiver that was removed; delete it to give that up",
        ));
    }
    let Change { receiver, route, matching } = change;
    check_topics_fit(receiver.as_ref().map_or(before.kind, |new| new.kind), route.as_ref().unwrap_or(&before.route))?;
    let mut changed = serde_json::Map::new();
    if let Some(route) = &route {
        check_route(transaction, admin, route).await?;
        changed.extend((json!(route) != json!(before.route)).then(|| ("route".to_owned(), json!(route))));
    }
    if let Some(matching) = matching.filter(|matching| *matching != before.matching) {
        check_match(&matching)?;
        changed.insert("match".to_owned(), json!(matching));
    }
    if !changed.is_empty() {
        sqlx::query!(
            "UPDATE destinations SET route = coalesce($2, route), matching = coalesce($3, matching) WHERE id = $1",
            id,
            changed.get("route"),
            changed.get("match"),
        )
        .execute(&mut **transaction)
        .await?;
        // To fire again would page again. What no longer fits ends at the next look.
        if before.kind != ReceiverKind::PagerDuty {
            alerts::withdraw_all(transaction, id).await?;
        }
        transaction.record(&admin.name, Entry::new("destination.changed", id, changed.into()));
    }
    match receiver {
        Some(receiver) => replace_receiver(transaction, keys, admin, id, &receiver).await,
        None => Ok(None),
    }
}

async fn replace_receiver(
    transaction: &mut Transaction,
    keys: &Keys,
    admin: &Person,
    id: Uuid,
    new: &Receiver,
) -> Result<Option<Uuid>> {
    let shown = receiver::check(new)?;
    let old =
        sqlx::query_scalar!(r#"SELECT receiver AS "receiver: Json<Receiver>" FROM destinations WHERE id = $1"#, id);
    let old = secrets::decrypt(keys, &old.fetch_one(&mut **transaction).await?.0);
    // Nothing can be ended through one whose key is lost, and the same receiver given again must end its own alerts.
    let is_elsewhere = old.is_some_and(|old| !receiver::shares_alerts(&old, new));
    let leftover = if is_elsewhere { leftovers::leave(transaction, id).await? } else { None };
    sqlx::query!(
        "WITH again AS (UPDATE outbox SET state = 'waiting', refusals = 0
                        WHERE id IN (SELECT id FROM retriable WHERE destination_id = $1)),
         firing AS (INSERT INTO outbox (destination_id, notice)
                    SELECT $1, notice || jsonb_build_object('id', gen_random_uuid()) FROM alerts
                    WHERE $4 AND destination_id = $1)
         UPDATE destinations SET receiver = $2, shown = $3, applied_as = NULL, refused_recipients = '{}',
             dedup_id = CASE WHEN $4 THEN gen_random_uuid() ELSE dedup_id END
         WHERE id = $1",
        id,
        json!(secrets::encrypt(keys, new)),
        shown,
        is_elsewhere && new.kind.keeps_alerts(),
    )
    .execute(&mut **transaction)
    .await?;
    wake(transaction, id).await?;
    transaction.record(&admin.name, Entry::new("destination.changed", id, json!({"receiver": shown})));
    Ok(leftover)
}

/// Returns a warning if its alerts could not be ended at once.
pub async fn delete(pool: &PgPool, admin: &Person, id: Uuid) -> Result<Vec<String>> {
    let mut transaction = Transaction::begin(pool).await?;
    let leftover = delete_in(&mut transaction, admin, id).await?;
    transaction.commit().await?;
    Ok(leftovers::warnings(pool, leftover).await?)
}

/// Notices lock destinations by id, so whoever deletes several must too.
pub async fn lock_for_deletion(database: &mut PgConnection, ids: &[Uuid]) -> sqlx::Result<()> {
    alerts::hold(database).await?;
    sqlx::query!("SELECT FROM destinations WHERE id = ANY ($1) ORDER BY id FOR UPDATE", ids)
        .execute(database)
        .await
        .map(drop)
}

/// Returns what is left to end its alerts.
pub async fn delete_in(transaction: &mut Transaction, admin: &Person, id: Uuid) -> Result<Option<Uuid>> {
    alerts::hold(transaction).await?;
    let Destination { name, waiting, .. } = one(&mut **transaction, id).await?;
    let leftover = leftovers::leave(transaction, id).await?;
    sqlx::query!("DELETE FROM destinations WHERE id = $1", id).execute(&mut **transaction).await?;
    transaction
        .record(&admin.name, Entry::new("destination.deleted", id, json!({"name": name, "undelivered": waiting})));
    Ok(leftover)
}
