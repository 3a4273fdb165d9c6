//! Makes a request safe to repeat when its answer was lost.

use std::future::{Ready, ready};

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpRequest};
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::IntoParams;
use uuid::Uuid;

use super::{Error, Result};
use crate::digest::sha256;

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
pub struct IdempotencyKey {
    /// A repeat with the same key and body makes nothing, and gets what the first request made.
    #[param(rename = "Idempotency-Key", min_length = 1, max_length = 200)]
    key: Option<String>,
}

impl FromRequest for IdempotencyKey {
    type Error = Error;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let key = request.headers().get("idempotency-key").map(|value| match value.to_str() {
            Ok(key) if (1..=200).contains(&key.len()) => Ok(key.to_owned()),
            _ => Err(Error::malformed("header Idempotency-Key: expected 1 to 200 ASCII characters")),
        });
        ready(key.transpose().map(|key| Self { key }))
    }
}

impl IdempotencyKey {
    /// Binds the key to the id of what is about to be made, or returns the id that an earlier request bound it to.
    /// A request that runs at the same moment waits for this transaction.
    pub async fn bind(
        &self,
        database: &mut PgConnection,
        principal: Uuid,
        request: &impl Serialize,
        new: Uuid,
    ) -> Result<Option<Uuid>> {
        let Some(key) = &self.key else { return Ok(None) };
        let (subject, is_same): (Uuid, bool) = sqlx::query_as(
            "INSERT INTO idempotency_keys AS k (principal_id, key, request_sha256, subject) VALUES ($1, $2, $3, $4)
             ON CONFLICT (principal_id, key) DO UPDATE SET key = k.key RETURNING subject, request_sha256 = $3",
        )
        .bind(principal)
        .bind(key)
        .bind(sha256(request))
        .bind(new)
        .fetch_one(database)
        .await?;
        match is_same {
            true => Ok(Some(subject).filter(|subject| *subject != new)),
            false => Err(Error::invalid("header Idempotency-Key: this key was used for a different request")),
        }
    }
}
