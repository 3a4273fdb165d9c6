//! The people and programs that call the API.

use actix_web::web::{Data, Json};
use actix_web::{HttpResponse, get, post};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use sqlx::PgPool;
use unstick_core::api::{NewPrincipal, Page, Principal, WithToken};
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use crate::audit::{self, Entry};
use crate::auth::{self, Admin, Holder, Viewer};
use crate::http::{Body, Error, Listing, Paging, Result, check_line};

pub fn routes(config: &mut ServiceConfig) {
    config.service(create_principal).service(list_principals).service(get_own_principal);
}

fn listing() -> Listing {
    Listing::new("to_jsonb(p)", "principals p", "p.id")
}

/// Create a principal and its token (admin)
#[utoipa::path(tag = "principals", request_body = NewPrincipal, responses(
    (status = CREATED, description = "The token is shown only here.", body = WithToken<Principal>),
))]
#[post("/principals")]
async fn create_principal(
    Admin(admin): Admin,
    pool: Data<PgPool>,
    Body(new): Body<NewPrincipal>,
) -> Result<HttpResponse> {
    check_line("name", &new.name, 200)?;
    if ["collector:", "system:"].iter().any(|prefix| new.name.to_lowercase().starts_with(prefix)) {
        return Err(Error::invalid("name: collector: and system: are kept for the audit log's own actors"));
    }
    let (id, token) = (Uuid::now_v7(), auth::new_token());
    let mut transaction = pool.begin().await?;
    sqlx::query("INSERT INTO principals (id, name, role) VALUES ($1, $2, $3)")
        .bind(id)
        .bind(&new.name)
        .bind(new.role.to_string())
        .execute(&mut *transaction)
        .await
        .map_err(Error::if_duplicate(format!("a principal named {:?} exists", new.name)))?;
    auth::store_token(&mut transaction, &token, Holder::Principal(id)).await?;
    audit::record(&mut transaction, &admin.name, [Entry::new("principal.created", id, json!(new))]).await?;
    let created: Principal = listing().one(&mut *transaction, "principal", id).await?;
    transaction.commit().await?;
    Ok(HttpResponse::Created().json(WithToken { created, token }))
}

/// List principals (admin)
#[utoipa::path(tag = "principals", params(Paging), responses((status = OK, description = "A page of principals.", body = Page<Principal>)))]
#[get("/principals")]
async fn list_principals(_: Admin, pool: Data<PgPool>, paging: Paging) -> Result<Json<Page<Principal>>> {
    listing().page::<Uuid, _>(&**pool, &paging).await
}

/// Show whose token this is
#[utoipa::path(tag = "principals", responses((status = OK, description = "The caller.", body = Principal)))]
#[get("/principals/me")]
async fn get_own_principal(Viewer(caller): Viewer, pool: Data<PgPool>) -> Result<Json<Principal>> {
    listing().one(&**pool, "principal", caller.id).await.map(Json)
}

/// A configured token replaces the principal's earlier one, which is also the way back from a lost token.
pub async fn ensure_admin(pool: &PgPool, configured: Option<SecretString>) -> sqlx::Result<()> {
    let mut transaction = pool.begin().await?;
    let is_new =
        sqlx::query("INSERT INTO principals (id, name, role) VALUES ($1, 'admin', 'admin') ON CONFLICT DO NOTHING")
            .bind(Uuid::now_v7())
            .execute(&mut *transaction)
            .await?
            .rows_affected()
            == 1;
    let was_configured = configured.is_some();
    let Some(token) = configured.or_else(|| is_new.then(|| auth::new_token().into())) else { return Ok(()) };
    let token = token.expose_secret();
    if token.len() < 16 {
        tracing::warn!("UNSTICK_ADMIN_TOKEN is short enough to guess; use 32 random characters or more");
    }
    let id: Uuid = sqlx::query_scalar("SELECT id FROM principals WHERE name = 'admin' FOR NO KEY UPDATE")
        .fetch_one(&mut *transaction)
        .await?;
    let replaced: Vec<Vec<u8>> = sqlx::query_scalar("DELETE FROM tokens WHERE principal_id = $1 RETURNING sha256")
        .bind(id)
        .fetch_all(&mut *transaction)
        .await?;
    if replaced == [auth::hash(token)] {
        return transaction.rollback().await;
    }
    auth::store_token(&mut transaction, token, Holder::Principal(id)).await?;
    let action = if is_new { "principal.created" } else { "principal.token-replaced" };
    audit::record(&mut transaction, audit::SERVER, [Entry::new(action, id, json!({"name": "admin", "role": "admin"}))])
        .await?;
    transaction.commit().await?;
    if !was_configured {
        // Standard output, since the log goes to standard error and is often shipped elsewhere.
        println!("The token of the principal admin, shown only now: {token}");
    }
    Ok(())
}
