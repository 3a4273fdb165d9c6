//! A restored database has forgotten what was cancelled, frozen or revoked since its backup, so the fleet is frozen
//! until a person has looked.
//!
//! After a failover the new primary has the old one's commits up to some point. So none is lost if each replica finds
//! its own latest there. Writes wait until all have said so.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use serde_json::json;
use sqlx::{PgConnection, PgPool};
use tokio::sync::Mutex;
use uuid::Uuid;

use crate::error::{Error, ErrorKind, Result};
use crate::events::domain::{Entry, SERVER};
use crate::events::store::{Transaction, commits};

const MOVED: &str = "The database was restored, moved or failed over, and may have forgotten cancellations, freezes \
    and revocations. Check the live remediations, policies and tokens before you lift this.";
/// A replica that was silent for this long before a failover is not waited for, and none is waited for longer.
const PATIENCE: Duration = Duration::from_secs(30);

static REPLICA: LazyLock<Uuid> = LazyLock::new(Uuid::now_v7);
/// How often it has looked.
static LOOKS: AtomicI64 = AtomicI64::new(0);

/// What this replica remembers of the database.
#[derive(Default)]
pub struct Detector {
    memory: Mutex<Memory>,
}

#[derive(Clone, Default)]
struct Memory {
    /// By the database's clock.
    looked_at: Option<DateTime<Utc>>,
    /// Where the data last was with nothing in doubt.
    home: Option<String>,
    waits_since: Option<Instant>,
}

/// The parts of an address are the table's oid, the system identifier and the timeline.
fn without_timeline(address: &str) -> Option<&str> {
    address.rsplit_once('/').map(|(place, _)| place).filter(|place| place.contains('/'))
}

impl Detector {
    /// `reason` comes from an operator who knows of a restore that leaves no trace, such as of a disk snapshot.
    pub async fn look(&self, pool: &PgPool, reason: Option<&str>) -> sqlx::Result<()> {
        let (mut memory, commits) = (self.memory.lock().await, commits::unchecked());
        let (ids, times): (Vec<_>, Vec<_>) = commits.iter().copied().unzip();
        let mut transaction = Transaction::begin(pool).await?;
        sqlx::query!("SELECT FROM home FOR UPDATE").execute(&mut *transaction).await?;
        let seen = sqlx::query!(
            r#"WITH here AS (SELECT current_home() AS home),
               noted AS (INSERT INTO replicas SELECT $1, $2::bigint + 1, home, now() FROM here ON CONFLICT (id)
                         DO UPDATE SET looks = excluded.looks, home = excluded.home, looked_at = excluded.looked_at)
               SELECT address, here.home AS "home!", now() AS "now!",
                      coalesce((SELECT looks FROM replicas WHERE id = $1), 0) >= $2 AND NOT EXISTS (
                          SELECT FROM unnest($3::bigint[], $4::timestamptz[]) made (id, at)
                          WHERE at IS DISTINCT FROM (SELECT at FROM audit WHERE id = made.id)) AS "has_own_commits!",
                      EXISTS (SELECT FROM replicas r WHERE id <> $1 AND r.home <> here.home
                                AND r.looked_at > h.looked_at - make_interval(secs => $5)) AS "awaits_others!",
                      EXISTS (SELECT FROM vigil WHERE last_look_at <> own_look_at
                                 OR older_look_at > h.looked_at - make_interval(secs => $5)) AS "has_older_replica!"
               FROM home h, here"#,
            *REPLICA,
            LOOKS.load(Ordering::SeqCst),
            &ids,
            &times,
            PATIENCE.as_secs_f64(),
        )
        .fetch_one(&mut *transaction)
        .await?;
        let has_moved = seen.address != seen.home;
        let is_failover =
            without_timeline(&seen.address).is_some_and(|place| without_timeline(&seen.home) == Some(place));
        // A replica of an older release cannot say whether its commits are there.
        let may_be_whole = seen.has_own_commits && (!has_moved || (is_failover && !seen.has_older_replica));
        let mut next = Memory { looked_at: Some(seen.now), ..memory.clone() };
        let waits = has_moved && may_be_whole && seen.awaits_others;
        if !waits || next.waits_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            // One that has started since the move has nothing to compare.
            if !may_be_whole || waits || (has_moved && memory.home.as_ref() != Some(&seen.address)) {
                freeze(&mut transaction, MOVED, memory.looked_at.filter(|_| !has_moved)).await?;
            } else if has_moved {
                tracing::info!("the database has failed over, and no commit of any replica is lost");
                let detail = json!({"from": seen.address, "to": seen.home});
                transaction.record(SERVER, Entry::new("database.failed-over", Uuid::nil(), detail));
            }
            sqlx::query!("UPDATE home SET address = $1, looked_at = now()", seen.home)
                .execute(&mut *transaction)
                .await?;
            (next.home, next.waits_since) = (Some(seen.home), None);
        }
        if let Some(reason) = reason {
            freeze(&mut transaction, reason, None).await?;
        }
        transaction.commit().await?;
        commits::forget(commits.len());
        LOOKS.fetch_add(1, Ordering::SeqCst);
        *memory = next;
        Ok(())
    }
}

/// Runs before each permission to write, since the database can change under a running server.
pub(super) async fn check_not_moved(database: &mut PgConnection, lock: i64) -> Result<()> {
    let is_home = sqlx::query_scalar!(
        r#"SELECT address = current_home() AND EXISTS (SELECT FROM replicas WHERE id = $2 AND looks >= $3) AS "is_home!"
           FROM home, pg_advisory_xact_lock_shared($1)"#,
        lock,
        *REPLICA,
        LOOKS.load(Ordering::SeqCst),
    );
    match is_home.fetch_one(database).await? {
        true => Ok(()),
        false => Err(Error::new(ErrorKind::Unavailable, "the database has failed over or been restored; try again")),
    }
}

pub async fn warning(pool: &PgPool) -> sqlx::Result<Option<String>> {
    let address = sqlx::query_scalar!("SELECT address FROM home").fetch_one(pool).await?;
    Ok(without_timeline(&address).is_none().then(|| {
        "this database hides its timeline, as Aurora does, so a recovery to a point in time while the servers are stopped \
         freezes nothing; after one, start them with UNSTICK_START_FROZEN"
            .to_owned()
    }))
}

/// One that was made since `last_look` is for the same restore, even if it has been lifted.
async fn freeze(transaction: &mut Transaction, reason: &str, last_look: Option<DateTime<Utc>>) -> sqlx::Result<()> {
    let id = Uuid::now_v7();
    let insert = sqlx::query!(
        "INSERT INTO freezes (id, clusters, reason) SELECT $1, '{}', $2 WHERE NOT EXISTS (
             SELECT FROM freezes WHERE created_by IS NULL AND reason = $2 AND (lifted_at IS NULL OR created_at > $3))",
        id,
        reason,
        last_look,
    );
    if insert.execute(&mut **transaction).await?.rows_affected() == 1 {
        tracing::warn!("the fleet is frozen: {reason}");
        transaction.record(SERVER, Entry::new("freeze.created", id, json!({"clusters": {}, "reason": reason})));
    }
    Ok(())
}
