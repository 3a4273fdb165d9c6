use std::time::Duration;

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse, delete, post};
use serde::Deserialize;
use serde_json::json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{Token, WithToken};
use utoipa::ToSchema;
use uuid::Uuid;

use super::cookies::{self, SESSION};
use crate::audit::{self, Entry};
use crate::auth::{Caller, Viewer, identify};
use crate::http::{Body, Error, Result};
use crate::settings::Access;
use crate::tokens;

/// Returns its id and its secret. One that is opened with a credential counts as that does, and ends no later.
pub async fn open(
    database: &mut PgConnection,
    access: &Access,
    (principal, name): (Uuid, &str),
    credential: Option<Uuid>,
) -> sqlx::Result<(Uuid, String)> {
    let (id, secret) = (Uuid::now_v7(), tokens::new_token());
    sqlx::query(
        "INSERT INTO tokens (id, sha256, principal_id, created_by, is_session, counts_as, parent_id, expires_at)
         SELECT $1, $2, $3, $3, true, coalesce(t.counts_as, ARRAY[$3]), t.id, least(now() + make_interval(secs => $5), t.expires_at)
         FROM (SELECT) one LEFT JOIN tokens t ON t.id = $4",
    )
    .bind(id)
    .bind(tokens::hash(&secret))
    .bind(principal)
    .bind(credential)
    .bind(access.session_ttl.as_secs_f64())
    .execute(&mut *database)
    .await?;
    let detail = json!({"token": id, "with": credential.map_or("sign-on".to_owned(), |id| id.to_string())});
    audit::record(database, name, [Entry::new("principal.signed-in", principal, detail)]).await?;
    Ok((id, secret))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TokenSignIn {
    token: String,
}

/// Sign a browser in with a token
#[utoipa::path(tag = "sign-in", request_body = TokenSignIn, responses((status = NO_CONTENT, description = "The session is in a cookie.")))]
#[post("/auth/token")]
pub async fn sign_in_with_token(
    request: HttpRequest,
    pool: Data<PgPool>,
    access: Data<Access>,
    Body(body): Body<TokenSignIn, 4096>,
) -> Result<HttpResponse> {
    cookies::check_from_console(&request)?;
    let Caller::Person(person) = identify(&pool, &access, &body.token).await? else {
        return Err(Error::forbidden("that is a cluster's token; ask an admin for one of your own"));
    };
    let mut transaction = pool.begin().await?;
    let (_, secret) = open(&mut transaction, &access, (person.id, &person.name), Some(person.credential)).await?;
    transaction.commit().await?;
    Ok(HttpResponse::NoContent().cookie(cookies::new(SESSION, secret, access.session_ttl, &access)).finish())
}

/// Open another session as oneself, as for the command line
///
/// It ends no later than the token or session that asks for it.
#[utoipa::path(tag = "sign-in", responses((status = CREATED, description = "Its bearer token is shown only here.", body = WithToken<Token>)))]
#[post("/sessions")]
pub async fn create_session(Viewer(caller): Viewer, pool: Data<PgPool>, access: Data<Access>) -> Result<HttpResponse> {
    let mut transaction = pool.begin().await?;
    let (id, token) = open(&mut transaction, &access, (caller.id, &caller.name), Some(caller.credential)).await?;
    let created: Token = tokens::listing(&caller).one(&mut *transaction, "token", id).await?;
    transaction.commit().await?;
    Ok(HttpResponse::Created().json(WithToken { token_expires_at: created.expires_at, created, token }))
}

/// Sign out
///
/// A token that is not a session is left as it is.
#[utoipa::path(tag = "sign-in", responses((status = NO_CONTENT, description = "The session works no more.")))]
#[delete("/sessions/current")]
pub async fn end_session(Viewer(caller): Viewer, pool: Data<PgPool>, access: Data<Access>) -> Result<HttpResponse> {
    let mut transaction = pool.begin().await?;
    let session = sqlx::query_scalar("SELECT id FROM tokens WHERE id = $1 AND is_session").bind(caller.credential);
    let session: Vec<Uuid> = session.fetch_all(&mut *transaction).await?;
    tokens::revoke(&mut transaction, &caller.name, &session).await?;
    transaction.commit().await?;
    Ok(HttpResponse::NoContent().cookie(cookies::new(SESSION, String::new(), Duration::ZERO, &access)).finish())
}
