//! A comment is an entry in the audit log, so it can never be changed.

use actix_web::HttpResponse;
use chrono::Utc;
use serde_json::json;
use sqlx::PgPool;
use unstick_core::api::{Comment, NewComment};
use uuid::Uuid;

use crate::audit::{self, Entry};
use crate::auth::Person;
use crate::http::{Result, check_text};

/// The caller has checked that the author can see the subject.
pub async fn add(
    pool: &PgPool,
    author: &Person,
    subject: Uuid,
    cluster: Option<Uuid>,
    comment: NewComment,
) -> Result<HttpResponse> {
    check_text("text", &comment.text, 2000)?;
    let entry = cluster.into_iter().fold(Entry::new("comment.added", subject, json!(comment)), Entry::in_cluster);
    audit::record(&mut *pool.acquire().await?, &author.name, [entry]).await?;
    Ok(HttpResponse::Created().json(Comment { author: author.name.clone(), at: Utc::now(), text: comment.text }))
}
