//! Works through each destination's outbox, under a lease. One that is slow or down holds up no other.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use sqlx::PgPool;
use sqlx::types::Json;
use unstick_core::api::{Notice, Receiver, ReceiverKind, Topic};
use url::Url;
use uuid::Uuid;

use super::{leftovers, secrets};
use crate::delivery::channel::{self, Channel, Failure};
use crate::encryption::Keys;
use crate::error::ErrorKind;
use crate::reports::store::read;
use crate::scope::domain::Scope;

/// Longer than any one attempt.
const LEASE: Duration = channel::TIMEOUT.saturating_mul(2);
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const REPEAT_ALERTS_EVERY: Duration = Duration::from_secs(30);
const REFUSALS: i32 = 3;

pub struct Sender {
    pool: PgPool,
    keys: Arc<Keys>,
    http: reqwest::Client,
    public_url: Option<Url>,
}

struct Leased {
    id: Uuid,
    name: String,
    receiver: Json<Receiver>,
    dedup_id: Uuid,
    refused_recipients: Vec<String>,
}

/// One replica's turn at one destination.
struct Turn {
    pool: PgPool,
    destination: Uuid,
    name: String,
    sender: Uuid,
    /// As it is stored.
    receiver: Receiver,
    channel: Channel,
}

impl Sender {
    pub fn new(pool: PgPool, keys: Arc<Keys>, public_url: Option<Url>) -> reqwest::Result<Self> {
        Ok(Self { pool, keys, http: channel::http_client()?, public_url })
    }

    pub async fn send_due(&self) -> sqlx::Result<()> {
        leftovers::remove_finished(&self.pool).await?;
        let sender = Uuid::new_v4();
        let leased = sqlx::query_as!(
            Leased,
            r#"UPDATE destinations SET sender = $1, next_attempt_at = now() + make_interval(secs => $2) WHERE id IN (
                 SELECT id FROM destinations d WHERE next_attempt_at <= now()
                   AND (EXISTS (SELECT FROM outbox WHERE destination_id = d.id AND state = 'waiting')
                        OR (shown ->> 'kind' = 'alertmanager' AND repeated_at + make_interval(secs => $3) <= now()))
                 FOR NO KEY UPDATE SKIP LOCKED)
             RETURNING id, name, dedup_id, refused_recipients, receiver AS "receiver: _""#,
            sender,
            LEASE.as_secs_f64(),
            REPEAT_ALERTS_EVERY.as_secs_f64(),
        )
        .fetch_all(&self.pool)
        .await?;
        for Leased { id: destination, name, receiver: Json(receiver), dedup_id, refused_recipients } in leased {
            let plain = secrets::decrypt(&self.keys, &receiver);
            let is_readable = plain.is_some();
            let channel = Channel {
                receiver: plain.unwrap_or_else(|| receiver.clone()),
                dedup_id,
                refused_recipients,
                http: self.http.clone(),
                public_url: self.public_url.clone(),
            };
            let turn = Turn { pool: self.pool.clone(), destination, name, sender, receiver, channel };
            tokio::spawn(async move {
                let taken = if is_readable {
                    turn.take().await
                } else {
                    turn.end(Some(Failure::new(secrets::UNREADABLE))).await
                };
                // The lease then runs out, and the work is taken up again.
                if let Err(error) = taken {
                    crate::background::failed("deliver notices", format!("to {:?}: {error}", turn.name));
                }
            });
        }
        Ok(())
    }
}

impl Turn {
    async fn take(&self) -> sqlx::Result<()> {
        while let Some((id, notice)) = self.next().await? {
            let sent = self.send(&notice).await;
            self.record(id, sent.as_ref().err()).await?;
            match sent {
                Ok(refused_recipients) => self.note_success(refused_recipients).await?,
                Err(failure) => return self.end(Some(failure)).await,
            }
        }
        let failure = self.repeat_alerts().await?;
        self.end(failure).await
    }

    async fn send(&self, notice: &Notice) -> std::result::Result<Option<Vec<String>>, Failure> {
        let has_report = notice.topic == Topic::Report && self.channel.receiver.kind == ReceiverKind::Smtp;
        let report = match notice.subjects.first().filter(|_| has_report) {
            None => None,
            Some(id) => match read::one(&self.pool, &Scope::default(), *id).await {
                Err(pruned) if pruned.kind == ErrorKind::NotFound => None,
                read => Some(read.map_err(Failure::new)?),
            },
        };
        self.channel.send(notice, report).await
    }

    /// Renews the lease. `None` if nothing waits, or the lease is lost, or the receiver has been replaced.
    async fn next(&self) -> sqlx::Result<Option<(i64, Notice)>> {
        sqlx::query!(
            r#"WITH held AS (UPDATE destinations SET next_attempt_at = now() + make_interval(secs => $3)
                           WHERE id = $1 AND sender = $2 AND receiver = $4 RETURNING id)
             SELECT o.id, notice AS "notice: Json<Notice>" FROM outbox o JOIN held ON held.id = o.destination_id
             WHERE state = 'waiting' ORDER BY o.id LIMIT 1"#,
            self.destination,
            self.sender,
            LEASE.as_secs_f64(),
            json!(self.receiver),
        )
        .map(|row| (row.id, row.notice.0))
        .fetch_optional(&self.pool)
        .await
    }

    async fn record(&self, id: i64, failure: Option<&Failure>) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE outbox SET attempts = attempts + 1, refusals = refusals + $3, last_error = $2::text,
                 delivered_at = CASE WHEN $2 IS NULL THEN now() END,
                 state = CASE WHEN $2 IS NULL THEN 'delivered' WHEN refusals + $3 >= $4 THEN 'refused'
                     ELSE 'waiting' END
             WHERE id = $1 AND state = 'waiting'",
            id,
            failure.map(|failure| failure.reason.as_str()),
            failure.map_or(0, |failure| if failure.is_final { REFUSALS } else { failure.is_refusal.into() }),
            REFUSALS,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    async fn note_success(&self, refused_recipients: Option<Vec<String>>) -> sqlx::Result<()> {
        sqlx::query!(
            "UPDATE destinations SET failures = 0, last_error = NULL, refused_recipients = coalesce($2, refused_recipients)
             WHERE id = $1 AND (last_error IS NOT NULL OR refused_recipients <> $2)", self.destination, refused_recipients.as_deref(),
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    async fn repeat_alerts(&self) -> sqlx::Result<Option<Failure>> {
        if self.channel.receiver.kind != ReceiverKind::Alertmanager {
            return Ok(None);
        }
        let firing = sqlx::query_scalar!(
            r#"WITH due AS (UPDATE destinations SET repeated_at = now()
                          WHERE id = $1 AND sender = $2 AND repeated_at + make_interval(secs => $3) <= now()
                          RETURNING id)
             SELECT notice AS "notice: Json<Notice>" FROM alerts JOIN due ON due.id = destination_id"#,
            self.destination,
            self.sender,
            REPEAT_ALERTS_EVERY.as_secs_f64(),
        )
        .fetch_all(&self.pool)
        .await?;
        if firing.is_empty() {
            return Ok(None);
        }
        match self.channel.repeat(firing.iter().map(|notice| &notice.0)).await {
            Ok(()) => self.note_success(None).await.map(|()| None),
            Err(failure) => Ok(Some(failure)),
        }
    }

    /// After a failure the wait doubles, unless the receiver has asked for a longer one.
    async fn end(&self, failure: Option<Failure>) -> sqlx::Result<()> {
        if let Some(Failure { reason, .. }) = &failure {
            tracing::warn!("cannot deliver to {:?}, and will try again: {reason}", self.name);
        }
        sqlx::query!(
            "UPDATE destinations SET sender = NULL, last_error = coalesce($3, last_error),
                 failures = failures + ($3 IS NOT NULL)::int,
                 next_attempt_at = now() + make_interval(secs => CASE WHEN $3 IS NULL THEN 0
                                                                      ELSE greatest(least(2 ^ least(failures, 20),
                                                                                          $4), $5) END)
             WHERE id = $1 AND sender = $2",
            self.destination,
            self.sender,
            failure.as_ref().map(|failure| failure.reason.as_str()),
            LONGEST_WAIT.as_secs_f64(),
            failure.as_ref().and_then(|failure| failure.retry_after).map(|wait| wait.as_secs_f64()),
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }
}
