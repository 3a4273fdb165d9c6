//! What sets off a report: the clock, or a person.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{DateTime, Datelike, Utc};
use sqlx::PgPool;
use tokio::sync::Mutex;
use unstick_analysis::Releases;
use unstick_analysis::report::calendar::{Calendar, check_period, start_of, zone};
use unstick_core::api::{ObjectSelector, Report, ReportSchedule, ReportSpec};
use unstick_core::catalogue::Catalogue;
use uuid::Uuid;

use super::make::Order;
use super::{read, schedules};
use crate::access::domain::Person;
use crate::background;
use crate::error::{Error, ErrorKind, Result};
use crate::events::domain::SERVER;
use crate::events::store::Transaction;
use crate::input::check_line;
use crate::reports::domain::outline;
use crate::scope::domain::Scope;
use crate::statistics::store::take_turn;

/// A report that is refused, as for its size, has cost as much as one that is made, and would be refused again.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(60);

pub async fn run_due(pool: &PgPool, catalogue: &Arc<Catalogue>, releases: &Releases) -> sqlx::Result<()> {
    static REFUSED: Mutex<BTreeMap<Uuid, Instant>> = Mutex::const_new(BTreeMap::new());
    let mut refused = REFUSED.lock().await;
    refused.retain(|_, at| at.elapsed() < PAUSE_AFTER_REFUSAL);
    let due = sqlx::query_scalar!("SELECT id FROM report_schedules WHERE next_run_at <= now() ORDER BY next_run_at");
    for id in due.fetch_all(pool).await? {
        // One schedule's trouble must not hold up the others.
        if !refused.contains_key(&id)
            && let Err(error) = run_once(pool, catalogue, releases, id).await
        {
            refused.extend((error.kind == ErrorKind::Invalid).then(|| (id, Instant::now())));
            background::failed("make reports", format!("schedule {id}: {error}"));
        }
    }
    Ok(())
}

/// The next run follows from this one and not from the clock, so none is skipped or repeated whatever the clock does.
async fn run_once(pool: &PgPool, catalogue: &Arc<Catalogue>, releases: &Releases, id: Uuid) -> Result<()> {
    let _turn = take_turn().await;
    let mut transaction = Transaction::begin(pool).await?;
    let due = sqlx::query_scalar!(
        "SELECT last_run_at FROM report_schedules WHERE id = $1 AND next_run_at <= now() FOR UPDATE SKIP LOCKED",
        id,
    );
    let Some(last_run_at) = due.fetch_optional(&mut *transaction).await? else { return Ok(()) };
    let schedule = schedules::stored(&mut transaction, &Scope::default(), id).await?;
    let (calendar, until) = (Calendar::new(&schedule.cron, &schedule.time_zone)?, schedule.next_run_at);
    let run_before = last_run_at.map_or_else(|| calendar.run_before(until), Ok)?;
    order(schedule, run_before, until)?.carry_out(&mut transaction, catalogue, releases, SERVER).await?;
    let advance = sqlx::query!(
        "UPDATE report_schedules SET last_run_at = next_run_at, next_run_at = $2 WHERE id = $1",
        id,
        calendar.run_after(until)?
    );
    advance.execute(&mut *transaction).await?;
    Ok(transaction.commit().await?)
}

fn order(schedule: ReportSchedule, run_before: DateTime<Utc>, until: DateTime<Utc>) -> Result<Order> {
    let ReportSchedule { id, name, time_zone, clusters, objects, period, .. } = schedule;
    let zone = zone(&time_zone)?;
    let since = period.map_or(run_before, |period| start_of(period, until, zone));
    Ok(Order { title: name, schedule_id: Some(id), clusters, objects, since, until, zone })
}

pub async fn run_schedule(
    pool: &PgPool,
    catalogue: &Arc<Catalogue>,
    releases: &Releases,
    caller: &Person,
    id: Uuid,
) -> Result<Report> {
    let _turn = take_turn().await;
    let mut transaction = Transaction::begin(pool).await?;
    let schedule = schedules::stored(&mut transaction, &caller.scope, id).await?;
    let (next, now) = (schedule.next_run_at, Utc::now());
    let between_runs = next - Calendar::new(&schedule.cron, &schedule.time_zone)?.run_before(next)?;
    let id = order(schedule, now - between_runs, now)?
        .carry_out(&mut transaction, catalogue, releases, &caller.name)
        .await?;
    let report = read::one(&mut *transaction, &caller.scope, id).await?;
    transaction.commit().await?;
    Ok(report)
}

pub async fn make(
    pool: &PgPool,
    catalogue: &Arc<Catalogue>,
    releases: &Releases,
    caller: &Person,
    new: ReportSpec,
) -> Result<Report> {
    let ReportSpec { title, mut clusters, namespaces, teams, period, until, time_zone } = new;
    let objects = caller.scope.confine_objects(&ObjectSelector { namespaces, teams })?;
    check_line("title", &title, 200)?;
    check_period(period)?;
    if until.is_some_and(|until| until > Utc::now() || until.year() < 2000) {
        return Err(Error::invalid("until: expected a past time, such as 2025-03-01T00:00:00Z"));
    }
    let (zone, now) = (zone(&time_zone)?, Utc::now());
    // A period up to now is the one that /stats counts, also where the clocks have changed in it.
    let (since, until) = until.map_or((now - period.duration(), now), |until| (start_of(period, until, zone), until));
    let _turn = take_turn().await;
    let mut transaction = Transaction::begin(pool).await?;
    caller.scope.narrow(&mut transaction, "clusters", &mut clusters).await?;
    let title = match title == ReportSpec::default().title && !clusters.is_whole_fleet() {
        true => format!("{title} in {}", outline::selection(&clusters)),
        false => title,
    };
    let order = Order { title, schedule_id: None, clusters, objects, since, until, zone };
    let id = order.carry_out(&mut transaction, catalogue, releases, &caller.name).await?;
    let report = read::one(&mut *transaction, &caller.scope, id).await?;
    transaction.commit().await?;
    Ok(report)
}
