//! Who is calling. A token belongs to one principal or to one cluster.

use std::future::{Ready, ready};

use actix_web::body::MessageBody;
use actix_web::dev::{Payload, ServiceRequest, ServiceResponse};
use actix_web::http::StatusCode;
use actix_web::http::header::AUTHORIZATION;
use actix_web::middleware::Next;
use actix_web::web::Data;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use chrono::{DateTime, Utc};
use sqlx::PgPool;
use sqlx::types::Json;
use unstick_core::api::{ClusterSelector, Role};
use unstick_core::protocol::SIMULATED_TIME;
use uuid::Uuid;

use crate::http::{Error, Result};
use crate::scope::Scope;
use crate::tokens;

#[derive(Clone)]
pub struct Person {
    pub id: Uuid,
    pub name: String,
    pub role: Role,
    pub scope: Scope,
}

/// The collector of this cluster.
#[derive(Clone)]
pub struct Collector {
    pub cluster_id: Uuid,
    name: String,
    /// What time it is in a simulated cluster. Otherwise the database's clock counts.
    pub simulated_at: Option<DateTime<Utc>>,
}

impl Collector {
    pub fn actor(&self) -> String {
        format!("collector:{}", self.name)
    }
}

#[derive(sqlx::FromRow)]
struct Bearer {
    id: Uuid,
    name: String,
    /// `None` for a cluster.
    role: Option<String>,
    clusters: Option<Json<ClusterSelector>>,
    simulated: Option<bool>,
    refusal: Option<String>,
}

/// Runs before any body is read, so a stranger's request costs one look-up.
pub async fn authenticate(
    pool: Data<PgPool>,
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    let unauthorised = |detail: &str| Error::new(StatusCode::UNAUTHORIZED, detail);
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let (_, token) = header
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or_else(|| unauthorised("send a token, as Authorization: Bearer TOKEN"))?;
    let bearer: Option<Bearer> = sqlx::query_as(
        "SELECT coalesce(p.id, c.id) AS id, coalesce(p.name, c.name) AS name, p.role, p.clusters, c.simulated,
                CASE WHEN t.revoked_at IS NOT NULL THEN 'the token has been revoked'
                     WHEN t.expires_at <= now() THEN 'the token has expired; an admin can make another'
                     WHEN p.disabled THEN 'the principal is disabled' END AS refusal
         FROM tokens t LEFT JOIN principals p ON p.id = t.principal_id LEFT JOIN clusters c ON c.id = t.cluster_id
         WHERE t.sha256 = $1",
    )
    .bind(tokens::hash(token.trim()))
    .fetch_optional(&**pool)
    .await
    .map_err(Error::from)?;
    match bearer.ok_or_else(|| unauthorised("the token is not known"))? {
        Bearer { refusal: Some(why), .. } => return Err(unauthorised(&why).into()),
        Bearer { id, name, role: Some(role), clusters: Some(clusters), .. } => {
            let scope = Scope::load(&pool, clusters.0).await.map_err(Error::from)?;
            request.extensions_mut().insert(Person { id, name, role: role.parse().unwrap_or(Role::Viewer), scope });
        }
        Bearer { id, name, simulated, .. } => {
            let simulated_at = simulated_time(&request, simulated == Some(true))?;
            request.extensions_mut().insert(Collector { cluster_id: id, name, simulated_at });
        }
    }
    next.call(request).await
}

fn simulated_time(request: &ServiceRequest, is_simulated: bool) -> Result<Option<DateTime<Utc>>> {
    let Some(header) = request.headers().get(SIMULATED_TIME) else { return Ok(None) };
    if !is_simulated {
        return Err(Error::forbidden(format!("header {SIMULATED_TIME}: only a simulated cluster may set the time")));
    }
    let time = header.to_str().ok().and_then(|text| text.parse().ok());
    let time = time.filter(|time| (DateTime::UNIX_EPOCH..=Utc::now()).contains(time));
    let wrong =
        || Error::malformed(format!("header {SIMULATED_TIME}: expected a past time, such as 2025-03-01T10:00:00Z"));
    time.map(Some).ok_or_else(wrong)
}

impl FromRequest for Collector {
    type Error = Error;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(request.extensions().get().cloned().ok_or_else(|| Error::forbidden("this route takes a cluster's token")))
    }
}

fn person(request: &HttpRequest, least: Role) -> Result<Person> {
    match request.extensions().get::<Person>() {
        Some(person) if person.role >= least => Ok(person.clone()),
        Some(person) => Err(Error::forbidden(format!("this needs the role {least}, and yours is {}", person.role))),
        None => Err(Error::forbidden("a cluster's token works only on the collector's routes")),
    }
}

/// A handler states the least role that may call it by taking one of these as its first argument.
macro_rules! roles {
    ($($role:ident),+) => {$(
        pub struct $role(pub Person);

        impl FromRequest for $role {
            type Error = Error;
            type Future = Ready<Result<Self>>;

            fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
                ready(person(request, Role::$role).map(Self))
            }
        }
    )+};
}

roles!(Viewer, Operator, Approver, Admin);
