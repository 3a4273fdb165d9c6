pub mod join_tokens;
pub mod linking;
pub mod principals;
pub mod sessions;
pub mod sign_on;
pub mod tokens;

use std::sync::Arc;

use sqlx::PgPool;
use sqlx::types::Json;
use unstick_core::api::{ClusterSelector, ObjectSelector, Role};
use uuid::Uuid;

use super::domain::{Caller, Collector, Person};
use crate::database::groups::Groups;
use crate::error::{Error, Result};
use crate::scope::domain::Scope;
use crate::secret::hash;
use crate::settings::Access;

/// No token is remembered, so a revocation holds from the next request on.
static LOOK_UPS: Groups<Vec<u8>, Bearer> = Groups::new(10, 200);

#[derive(Clone)]
struct Bearer {
    sha256: Vec<u8>,
    id: Uuid,
    name: String,
    credential: Uuid,
    role: Option<String>,
    clusters: Option<Json<ClusterSelector>>,
    objects: Option<Json<ObjectSelector>>,
    counts_as: Vec<Uuid>,
    refusal: Option<String>,
}

pub async fn identify(pool: &PgPool, access: &Access, token: &str) -> Result<Caller> {
    if token.trim().starts_with(join_tokens::PREFIX) {
        return join_tokens::identify(pool, token.trim()).await.map(Caller::Joiner);
    }
    let (hash, shared, has_sign_on) = (Arc::new(hash(token.trim())), pool.clone(), access.sign_on.is_some());
    let look_up = async move |hashes: &[Arc<Vec<u8>>]| look_up(&shared, has_sign_on, hashes).await;
    let bearer = LOOK_UPS.join(hash, look_up).await?;

    let (id, name, credential) = (bearer.id, bearer.name, bearer.credential);
    match (bearer.refusal, bearer.role.zip(bearer.clusters)) {
        (Some(why), _) => Err(Error::unauthenticated(why)),
        (None, Some((role, clusters))) => {
            let (role, objects) = (role.parse().unwrap_or(Role::Viewer), bearer.objects.unwrap_or_default());
            let scope = Scope::load(pool, clusters.0).await?.narrowed(&objects);
            Ok(Caller::Person(Person { id, name, role, scope, counts_as: bearer.counts_as, credential }))
        }
        (None, None) => Ok(Caller::Collector(Collector { cluster_id: id, name, credential, simulated_at: None })),
    }
}

async fn look_up(pool: &PgPool, has_sign_on: bool, hashes: &[Arc<Vec<u8>>]) -> Result<Vec<Result<Bearer>>> {
    // With a bare $1, or a bare $2 before EXISTS, Postgres would plan this afresh every time.
    let found = sqlx::query_as!(
        Bearer,
        r#"SELECT t.sha256, coalesce(p.id, c.id) AS "id!", coalesce(p.name, c.name) AS "name!", t.id AS credential,
                p.role AS "role?", p.clusters AS "clusters?: _", p.objects AS "objects?: _",
                CASE WHEN $2 THEN t.counts_as ELSE array_remove(ARRAY[p.id], NULL) END AS "counts_as!",
                CASE WHEN c.retired_at >= t.created_at THEN 'the cluster has been retired'
                     WHEN coalesce(t.revoked_at, (SELECT revoked_at FROM tokens WHERE id = t.parent_id)) IS NOT NULL
                     THEN 'the token has been revoked'
                     WHEN t.expires_at <= now() AND t.is_session THEN 'the session has expired; sign in again'
                     WHEN t.expires_at <= now() THEN 'the token has expired; an admin can make another'
                     WHEN p.disabled THEN 'the principal is disabled; ask an admin'
                     WHEN (SELECT $2) AND EXISTS (SELECT FROM principals WHERE id = ANY (t.counts_as) AND disabled)
                     THEN 'whoever made the token is disabled; ask an admin' END AS refusal
         FROM unnest((SELECT $1::bytea[])) hash, LATERAL (SELECT * FROM tokens WHERE sha256 = hash OFFSET 0) t
         LEFT JOIN LATERAL (SELECT * FROM principals WHERE id = t.principal_id OFFSET 0) p ON true
         LEFT JOIN LATERAL (SELECT id, name, retired_at FROM clusters WHERE id = t.cluster_id OFFSET 0) c ON true"#,
        &Vec::from_iter(hashes.iter().map(|hash| hash.to_vec())),
        has_sign_on,
    )
    .fetch_all(pool)
    .await?;
    let own = |hash: &Arc<Vec<u8>>| found.iter().find(|bearer| bearer.sha256 == **hash).cloned();
    Ok(Vec::from_iter(
        hashes.iter().map(|hash| own(hash).ok_or_else(|| Error::unauthenticated("the token is not known"))),
    ))
}
