//! Who is calling. A token belongs to one principal or to one cluster, and only its hash is stored.

use std::future::{Ready, ready};

use actix_web::body::MessageBody;
use actix_web::dev::{Payload, ServiceRequest, ServiceResponse};
use actix_web::http::StatusCode;
use actix_web::http::header::AUTHORIZATION;
use actix_web::middleware::Next;
use actix_web::web::Data;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use sha2::{Digest, Sha256};
use sqlx::{PgConnection, PgPool};
use unstick_core::api::Role;
use uuid::Uuid;

use crate::http::{Error, Result};

#[derive(Clone)]
pub struct Person {
    pub id: Uuid,
    pub name: String,
    pub role: Role,
}

/// The collector of this cluster.
#[derive(Clone)]
pub struct Collector {
    pub cluster_id: Uuid,
    name: String,
}

impl Collector {
    pub fn actor(&self) -> String {
        format!("collector:{}", self.name)
    }
}

#[derive(Clone, Copy)]
pub enum Holder {
    Principal(Uuid),
    Cluster(Uuid),
}

pub fn new_secret() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the operating system gives random numbers");
    hex::encode(bytes)
}

pub fn new_token() -> String {
    format!("unstick_{}", new_secret())
}

pub fn hash(token: &str) -> Vec<u8> {
    Sha256::digest(token).to_vec()
}

pub async fn store_token(database: &mut PgConnection, token: &str, holder: Holder) -> sqlx::Result<()> {
    let (principal, cluster) = match holder {
        Holder::Principal(id) => (Some(id), None),
        Holder::Cluster(id) => (None, Some(id)),
    };
    let insert = sqlx::query("INSERT INTO tokens (sha256, principal_id, cluster_id) VALUES ($1, $2, $3)");
    insert.bind(hash(token)).bind(principal).bind(cluster).execute(database).await.map(drop)
}

/// Runs before any body is read, so a stranger's request costs one look-up.
pub async fn authenticate(
    pool: Data<PgPool>,
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    let unauthorised = |detail| Error::new(StatusCode::UNAUTHORIZED, detail);
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let (_, token) = header
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or_else(|| unauthorised("send a token, as Authorization: Bearer TOKEN"))?;
    let holder: Option<(Uuid, String, Option<String>)> = sqlx::query_as(
        "SELECT coalesce(p.id, c.id), coalesce(p.name, c.name), p.role
         FROM tokens t LEFT JOIN principals p ON p.id = t.principal_id LEFT JOIN clusters c ON c.id = t.cluster_id
         WHERE t.sha256 = $1",
    )
    .bind(hash(token.trim()))
    .fetch_optional(&**pool)
    .await
    .map_err(Error::from)?;
    match holder.ok_or_else(|| unauthorised("the token is not known"))? {
        (id, name, Some(role)) => {
            drop(request.extensions_mut().insert(Person { id, name, role: role.parse().unwrap_or(Role::Viewer) }))
        }
        (cluster_id, name, None) => drop(request.extensions_mut().insert(Collector { cluster_id, name })),
    }
    next.call(request).await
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
