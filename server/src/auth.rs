//! Who is calling. A token belongs to one principal or to one cluster, or lets clusters join.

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

use crate::enrolment::join_tokens;
use crate::http::{Error, Result, Throttle};
use crate::scope::Scope;
use crate::settings::Access;
use crate::sign_in::cookies;
use crate::tokens;

#[derive(Clone)]
pub struct Person {
    pub id: Uuid,
    pub name: String,
    pub role: Role,
    pub scope: Scope,
    /// Itself, and with sign-on everyone in the chain of its token's makers.
    pub counts_as: Vec<Uuid>,
    /// The id of the token or session that it came with.
    pub credential: Uuid,
}

/// Who asked for or approved something. Two that count as anyone in common are one person.
#[derive(Clone, sqlx::FromRow)]
pub struct Identity {
    #[sqlx(rename = "requested_by")]
    pub principal: Uuid,
    #[sqlx(rename = "requested_as")]
    pub counts_as: Vec<Uuid>,
}

impl Identity {
    pub fn overlaps(&self, counts_as: &[Uuid]) -> bool {
        self.counts_as.iter().any(|id| counts_as.contains(id))
    }
}

impl Person {
    pub fn identity(&self) -> Identity {
        Identity { principal: self.id, counts_as: self.counts_as.clone() }
    }
}

/// The collector of this cluster.
#[derive(Clone)]
pub struct Collector {
    pub cluster_id: Uuid,
    pub name: String,
    /// The id of the token that it came with.
    pub credential: Uuid,
    /// What time it is in a simulated cluster. Otherwise the database's clock counts.
    pub simulated_at: Option<DateTime<Utc>>,
}

impl Collector {
    pub fn actor(&self) -> String {
        format!("collector:{}{}", self.name, if self.simulated_at.is_some() { " (simulated)" } else { "" })
    }
}

/// A collector that came with the join token of this id.
#[derive(Clone)]
pub struct Joiner(pub Uuid);

#[derive(sqlx::FromRow)]
struct Bearer {
    id: Uuid,
    name: String,
    credential: Uuid,
    /// This and the next are `None` for a cluster.
    role: Option<String>,
    clusters: Option<Json<ClusterSelector>>,
    counts_as: Vec<Uuid>,
    simulated: Option<bool>,
    refusal: Option<String>,
}

pub enum Caller {
    Person(Person),
    Cluster { id: Uuid, name: String, credential: Uuid, is_simulated: bool },
    Joiner(Joiner),
}

pub fn unauthorised(detail: &str) -> Error {
    Error::new(StatusCode::UNAUTHORIZED, detail)
}

/// Runs before any body is read, so a stranger's request costs one look-up.
pub async fn authenticate(
    pool: Data<PgPool>,
    access: Data<Access>,
    throttle: Data<Throttle>,
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = match header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
        Some((_, token)) => token.to_owned(),
        None => cookies::session(request.request(), &access)?
            .ok_or_else(|| unauthorised("send a token, as Authorization: Bearer TOKEN"))?,
    };
    let _turn = throttle.admit(tokens::hash(token.trim())).await?;
    let caller = identify(&pool, &access, &token).await?;
    // A collector can make itself more credentials.
    let _clusters_turn = match &caller {
        Caller::Cluster { id, .. } => Some(throttle.admit(id.as_bytes().to_vec()).await?),
        _ => None,
    };
    match caller {
        Caller::Person(person) => {
            tracing::Span::current().record("caller", &person.name);
            request.extensions_mut().insert(person);
        }
        Caller::Cluster { id, name, credential, is_simulated } => {
            let simulated_at = simulated_time(&request, is_simulated)?;
            let collector = Collector { cluster_id: id, name, credential, simulated_at };
            tracing::Span::current().record("caller", collector.actor());
            request.extensions_mut().insert(collector);
        }
        Caller::Joiner(joiner) => drop(request.extensions_mut().insert(joiner)),
    }
    next.call(request).await
}

pub async fn identify(pool: &PgPool, access: &Access, token: &str) -> Result<Caller> {
    if token.trim().starts_with(join_tokens::PREFIX) {
        return join_tokens::identify(pool, token.trim()).await.map(Caller::Joiner);
    }
    // With a bare $2 before EXISTS, Postgres would plan this afresh for every request.
    let bearer: Option<Bearer> = sqlx::query_as(
        "SELECT coalesce(p.id, c.id) AS id, coalesce(p.name, c.name) AS name, t.id AS credential, p.role, p.clusters, c.simulated,
                CASE WHEN $2 THEN t.counts_as ELSE array_remove(ARRAY[p.id], NULL) END AS counts_as,
                CASE WHEN c.retired_at >= t.created_at THEN 'the cluster has been retired'
                     WHEN coalesce(t.revoked_at, parent.revoked_at) IS NOT NULL THEN 'the token has been revoked'
                     WHEN t.expires_at <= now() AND t.is_session THEN 'the session has expired; sign in again'
                     WHEN t.expires_at <= now() THEN 'the token has expired; an admin can make another'
                     WHEN p.disabled THEN 'the principal is disabled; ask an admin'
                     WHEN (SELECT $2) AND EXISTS (SELECT FROM principals WHERE id = ANY (t.counts_as) AND disabled)
                     THEN 'whoever made the token is disabled; ask an admin' END AS refusal
         FROM tokens t LEFT JOIN principals p ON p.id = t.principal_id LEFT JOIN clusters c ON c.id = t.cluster_id
         LEFT JOIN tokens parent ON parent.id = t.parent_id WHERE t.sha256 = $1",
    )
    .bind(tokens::hash(token.trim()))
    .bind(access.sign_on.is_some())
    .fetch_optional(pool)
    .await?;
    match bearer.ok_or_else(|| unauthorised("the token is not known"))? {
        Bearer { refusal: Some(why), .. } => Err(unauthorised(&why)),
        Bearer { id, name, credential, role: Some(role), clusters: Some(clusters), counts_as, .. } => {
            let (role, scope) = (role.parse().unwrap_or(Role::Viewer), Scope::load(pool, clusters.0).await?);
            Ok(Caller::Person(Person { id, name, role, scope, counts_as, credential }))
        }
        Bearer { id, name, credential, simulated: Some(is_simulated), .. } => {
            Ok(Caller::Cluster { id, name, credential, is_simulated })
        }
        Bearer { .. } => Err(unauthorised("the token is not known")),
    }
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
        ready(request.extensions().get().cloned().ok_or_else(|| {
            Error::forbidden("this route takes a cluster's own token; a join token goes in UNSTICK_JOIN_TOKEN")
        }))
    }
}

impl FromRequest for Joiner {
    type Error = Error;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(request.extensions().get().cloned().ok_or_else(|| Error::forbidden("this route takes a join token")))
    }
}

fn person(request: &HttpRequest, least: Role) -> Result<Person> {
    match request.extensions().get::<Person>() {
        Some(person) if person.role >= least => Ok(person.clone()),
        Some(person) => Err(Error::forbidden(format!("this needs the role {least}, and yours is {}", person.role))),
        None => Err(Error::forbidden("a cluster's token or a join token works only on the collector's routes")),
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
