//! Works through each destination's outbox, under a lease. One that is slow or down holds up no other.

use std::time::Duration;

use sqlx::PgPool;
use sqlx::types::Json;
use unstick_core::api::{Notice, Receiver, ReceiverKind};
use url::Url;
use uuid::Uuid;

use super::channel::{self, Channel, Failure};

/// Longer than any one attempt.
const LEASE: Duration = channel::TIMEOUT.saturating_mul(2);
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const REPEAT_ALERTS_EVERY: Duration = Duration::from_secs(30);
const REFUSALS: i32 = 3;

pub struct Sender {
    pool: PgPool,
    http: reqwest::Client,
    public_url: Option<Url>,
}

/// One replica's turn at one destination.
struct Turn {
    pool: PgPool,
    destination: Uuid,
    name: String,
    sender: Uuid,
    channel: Channel,
}

impl Sender {
    pub fn new(pool: PgPool, public_url: Option<Url>) -> reqwest::Result<Self> {
        Ok(Self { pool, http: channel::http_client()?, public_url })
    }

    pub async fn send_due(&self) -> sqlx::Result<()> {
        let sender = Uuid::new_v4();
        let leased: Vec<(Uuid, String, Json<Receiver>)> = sqlx::query_as(
            "UPDATE destinations SET sender = $1, next_attempt_at = now() + make_interval(secs => $2) WHERE id IN (
                 SELECT id FROM destinations d WHERE next_attempt_at <= now()
                   AND (EXISTS (SELECT FROM outbox WHERE destination_id = d.id AND state = 'waiting')
                        OR (shown ->> 'kind' = 'alertmanager' AND repeated_at + make_interval(secs => $3) <= now()))
                 FOR NO KEY UPDATE SKIP LOCKED)
             RETURNING id, name, receiver",
        )
        .bind(sender)
        .bind(LEASE.as_secs_f64())
        .bind(REPEAT_ALERTS_EVERY.as_secs_f64())
        .fetch_all(&self.pool)
        .await?;
        for (destination, name, Json(receiver)) in leased {
            let channel = Channel {
                receiver,
                http: self.http.clone(),
                pool: self.pool.clone(),
                public_url: self.public_url.clone(),
            };
            let turn = Turn { pool: self.pool.clone(), destination, name, sender, channel };
            tokio::spawn(async move {
                // The lease then runs out, and the work is taken up again.
                if let Err(error) = turn.take().await {
                    crate::background::failed("deliver notices", format!("to {:?}: {error}", turn.name));
                }
            });
        }
        Ok(())
    }
}

impl Turn {
    async fn take(&self) -> sqlx::Result<()> {
        while let Some((id, Json(notice))) = self.next().await? {
            let failure = self.channel.send(&notice).await.err();
            self.record(id, failure.as_ref()).await?;
            if failure.is_some() {
                return self.end(failure).await;
            }
            self.note_success().await?;
        }
        let failure = self.repeat_alerts().await?;
        self.end(failure).await
    }

    /// Renews the lease. `None` if nothing waits, or the lease is lost, or the receiver has been replaced.
    async fn next(&self) -> sqlx::Result<Option<(i64, Json<Notice>)>> {
        sqlx::query_as(
            "WITH held AS (UPDATE destinations SET next_attempt_at = now() + make_interval(secs => $3)
                           WHERE id = $1 AND sender = $2 AND receiver = $4 RETURNING id)
             SELECT o.id, notice FROM outbox o JOIN held ON held.id = o.destination_id WHERE state = 'waiting' ORDER BY o.id LIMIT 1",
        )
        .bind(self.destination)
        .bind(self.sender)
        .bind(LEASE.as_secs_f64())
        .bind(Json(&self.channel.receiver))
        .fetch_optional(&self.pool)
        .await
    }

    async fn record(&self, id: i64, failure: Option<&Failure>) -> sqlx::Result<()> {
        sqlx::query(
            "UPDATE outbox SET attempts = attempts + 1, refusals = refusals + $3::int, last_error = $2,
                 delivered_at = CASE WHEN $2 IS NULL THEN now() END,
                 state = CASE WHEN $2 IS NULL THEN 'delivered' WHEN refusals + $3::int >= $4 THEN 'refused' ELSE 'waiting' END
             WHERE id = $1 AND state = 'waiting'",
        )
        .bind(id)
        .bind(failure.map(|failure| &failure.reason))
        .bind(failure.is_some_and(|failure| failure.is_refusal))
        .bind(REFUSALS)
        .execute(&self.pool)
        .await
        .map(drop)
    }

    async fn note_success(&self) -> sqlx::Result<()> {
        let mended = sqlx::query(
            "UPDATE destinations SET failures = 0, last_error = NULL WHERE id = $1 AND last_error IS NOT NULL",
        );
        mended.bind(self.destination).execute(&self.pool).await.map(drop)
    }

    async fn repeat_alerts(&self) -> sqlx::Result<Option<Failure>> {
        if self.channel.receiver.kind != ReceiverKind::Alertmanager {
            return Ok(None);
        }
        let firing: Vec<Json<Notice>> = sqlx::query_scalar(
            "WITH due AS (UPDATE destinations SET repeated_at = now()
                          WHERE id = $1 AND sender = $2 AND repeated_at + make_interval(secs => $3) <= now() RETURNING id)
             SELECT notice FROM alerts JOIN due ON due.id = destination_id",
        )
        .bind(self.destination)
        .bind(self.sender)
        .bind(REPEAT_ALERTS_EVERY.as_secs_f64())
        .fetch_all(&self.pool)
        .await?;
        if firing.is_empty() {
            return Ok(None);
        }
        match self.channel.repeat(firing.iter().map(|notice| &notice.0)).await {
            Ok(()) => self.note_success().await.map(|()| None),
            Err(failure) => Ok(Some(failure)),
        }
    }

    /// After a failure the wait doubles, unless the receiver has asked for a longer one.
    async fn end(&self, failure: Option<Failure>) -> sqlx::Result<()> {
        if let Some(Failure { reason, .. }) = &failure {
            tracing::warn!("cannot deliver to {:?}, and will try again: {reason}", self.name);
        }
        sqlx::query(
            "UPDATE destinations SET sender = NULL, last_error = coalesce($3, last_error), failures = failures + ($3 IS NOT NULL)::int,
                 next_attempt_at = now() + make_interval(secs => CASE WHEN $3 IS NULL THEN 0
                                                                      ELSE greatest(least(2 ^ least(failures, 20), $4), $5) END)
             WHERE id = $1 AND sender = $2",
        )
        .bind(self.destination)
        .bind(self.sender)
        .bind(failure.as_ref().map(|failure| &failure.reason))
        .bind(LONGEST_WAIT.as_secs_f64())
        .bind(failure.as_ref().and_then(|failure| failure.retry_after).map(|wait| wait.as_secs_f64()))
        .execute(&self.pool)
        .await
        .map(drop)
    }
}
