//! The people and programs that call the API.

use chrono::Utc;
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{ObjectSelector, Page, Principal, PrincipalPatch, PrincipalSpec, Role, WithToken};
use unstick_core::time::after;
use uuid::Uuid;

use super::tokens::{self, Holder};
use crate::access::domain::{Person, check_name, check_scope_fits};
use crate::approvals::store::reviews;
use crate::database::error::if_duplicate;
use crate::database::list::{Connectable, List, Rows};
use crate::error::{Error, ErrorKind, Result};
use crate::events::domain::{Entry, SERVER};
use crate::events::store::Transaction;
use crate::input::Precondition;
use crate::paging::Paging;
use crate::secret::{hash, new_token};
use crate::settings::{Access, Rules};

fn select(rows: Rows) -> List<Principal> {
    rows.of(sqlx::query_scalar!(
        r#"SELECT jsonb_build_array(
               to_jsonb(p) || objects || jsonb_build_object('signs_on', sign_on IS NOT NULL, 'etag', to_json(left(encode(
                   sha256(convert_to(concat(role, clusters, disabled, nullif(objects, '{}')), 'UTF8')), 'hex'), 32))::text),
               id) AS "row!: _"
           FROM principals p WHERE ($1::uuid IS NULL OR id = $1) AND ($2::uuid IS NULL OR id < $2) ORDER BY id DESC
           LIMIT $3"#,
        rows.only,
        rows.before,
        rows.limit,
    ))
}

pub async fn one(database: impl Connectable<'_>, id: Uuid) -> Result<Principal> {
    select(Rows::one(id)).one(database, "principal").await
}

pub async fn list(pool: &PgPool, paging: &Paging) -> Result<Page<Principal>> {
    select(Rows::page(paging)?).page(pool, paging).await
}

pub(super) async fn lock(database: &mut PgConnection, id: Uuid) -> Result<Principal> {
    sqlx::query!("SELECT FROM principals WHERE id = $1 FOR NO KEY UPDATE", id).execute(&mut *database).await?;
    one(database, id).await
}

/// It has no token yet.
pub async fn insert(transaction: &mut Transaction, admin: &Person, new: &PrincipalSpec) -> Result<Uuid> {
    let (id, objects) = (Uuid::now_v7(), ObjectSelector::new(&new.namespaces, &new.teams));
    check_name(&new.name)?;
    check_scope_fits(new.role, &new.clusters, &objects)?;
    admin.scope.check(transaction, "clusters", &new.clusters).await?;
    sqlx::query!(
        "INSERT INTO principals (id, name, role, clusters, objects) VALUES ($1, $2, $3, $4, $5)",
        id,
        new.name,
        new.role.to_string(),
        json!(new.clusters),
        json!(objects),
    )
    .execute(&mut **transaction)
    .await
    .map_err(if_duplicate(format!("a principal named {:?} exists", new.name)))?;
    transaction.record(&admin.name, Entry::new("principal.created", id, json!(new)));
    Ok(id)
}

pub async fn create(pool: &PgPool, rules: &Rules, admin: &Person, new: PrincipalSpec) -> Result<WithToken<Principal>> {
    let mut transaction = Transaction::begin(pool).await?;
    let (id, token) = (insert(&mut transaction, admin, &new).await?, new_token());
    let token_expires_at = Some(after(Utc::now(), rules.token_ttl));
    tokens::insert(&mut transaction, &token, Holder::Principal(id), Some(admin), token_expires_at).await?;
    let created = one(&mut *transaction, id).await?;
    transaction.commit().await?;
    Ok(WithToken { created, token, token_expires_at })
}

fn check_unchanged(precondition: &Precondition, Principal { name, etag, .. }: &Principal) -> Result<()> {
    match precondition {
        Precondition::Malformed => {
            Err(Error::malformed("header If-Match: expected the principal's etag, with its quotes"))
        }
        _ if precondition.holds_for(etag.as_deref().unwrap_or_default()) => Ok(()),
        _ => Err(Error::new(
            ErrorKind::Outdated,
            format!(
                "someone has changed {name} since you read it, and nothing was saved; reload, and repeat your change"
            ),
        )),
    }
}

pub async fn change(
    pool: &PgPool,
    access: &Access,
    admin: &Person,
    id: Uuid,
    precondition: &Precondition,
    change: PrincipalPatch,
) -> Result<Principal> {
    let mut transaction = Transaction::begin(pool).await?;
    let changed = change_in(&mut transaction, access, admin, id, precondition, change).await?;
    transaction.commit().await?;
    Ok(changed)
}

pub async fn change_in(
    transaction: &mut Transaction,
    access: &Access,
    admin: &Person,
    id: Uuid,
    precondition: &Precondition,
    change: PrincipalPatch,
) -> Result<Principal> {
    if let Some(clusters) = &change.clusters {
        admin.scope.check(transaction, "clusters", clusters).await?;
    }
    let before = lock(transaction, id).await?;
    check_unchanged(precondition, &before)?;
    let PrincipalPatch { role, clusters, namespaces, teams, disabled } = change;
    let sets_rights = role.is_some() || clusters.is_some() || namespaces.is_some() || teams.is_some();
    if sets_rights && before.signs_on && access.sign_on.is_some() {
        return Err(Error::invalid("its groups set its role and scope at each sign-on; change those, or disable it"));
    }
    let objects = ObjectSelector {
        namespaces: namespaces.unwrap_or(before.objects.namespaces),
        teams: teams.unwrap_or(before.objects.teams),
    };
    sqlx::query!(
        "UPDATE principals SET role = coalesce($2, role), clusters = coalesce($3, clusters),
                               disabled = coalesce($4, disabled), objects = $5
         WHERE id = $1",
        id,
        role.map(|role| role.to_string()),
        clusters.map(|clusters| json!(clusters)),
        disabled,
        json!(objects),
    )
    .execute(&mut **transaction)
    .await?;
    let changed = one(&mut **transaction, id).await?;
    if changed.disabled {
        let sessions = sqlx::query_scalar!("SELECT id FROM tokens WHERE principal_id = $1 AND is_session", id);
        let sessions = sessions.fetch_all(&mut **transaction).await?;
        tokens::revoke(transaction, &admin.name, &sessions).await?;
    }
    check_scope_fits(changed.role, &changed.clusters, &changed.objects)?;
    if changed.name == "admin" && (changed.disabled || changed.role != Role::Admin) {
        return Err(Error::invalid(
            "the principal admin is the way back in, and keeps its role; revoke its token instead",
        ));
    }
    transaction.record(&admin.name, Entry::new("principal.changed", id, json!(changed)));
    reviews::void_barred(transaction, &admin.name, id).await?;
    Ok(changed)
}

/// A configured token replaces the one that was configured or made before, which is also the way back from a lost one.
pub async fn ensure_admin(pool: &PgPool, configured: Option<SecretString>) -> sqlx::Result<()> {
    let mut transaction = Transaction::begin(pool).await?;
    let insert = sqlx::query!(
        "INSERT INTO principals (id, name, role) VALUES ($1, 'admin', 'admin') ON CONFLICT DO NOTHING",
        Uuid::now_v7()
    );
    let is_new = insert.execute(&mut *transaction).await?.rows_affected() == 1;
    let was_configured = configured.is_some();
    let Some(token) = configured.or_else(|| is_new.then(|| new_token().into())) else { return Ok(()) };
    let token = token.expose_secret();
    if token.len() < 16 {
        tracing::warn!("UNSTICK_ADMIN_TOKEN is short enough to guess; use 32 random characters or more");
    }
    let id = sqlx::query_scalar!("SELECT id FROM principals WHERE name = 'admin' FOR NO KEY UPDATE")
        .fetch_one(&mut *transaction)
        .await?;
    let is_valid = sqlx::query_scalar!(
        r#"SELECT revoked_at IS NULL AND (principal_id = $2) IS TRUE AS "is_valid!" FROM tokens WHERE sha256 = $1"#,
        hash(token),
        id,
    );
    match is_valid.fetch_optional(&mut *transaction).await? {
        Some(true) => return Ok(()),
        Some(false) => {
            tracing::warn!(
                "UNSTICK_ADMIN_TOKEN was revoked, replaced or made for another, and is passed over; set a new one"
            );
            return Ok(());
        }
        None => {}
    }
    if is_new {
        transaction.record(SERVER, Entry::new("principal.created", id, json!({"name": "admin", "role": "admin"})));
    }
    let earlier = sqlx::query_scalar!(
        "SELECT id FROM tokens WHERE principal_id = $1 AND created_by IS NULL AND NOT is_session",
        id
    );
    let earlier = earlier.fetch_all(&mut *transaction).await?;
    tokens::revoke(&mut transaction, SERVER, &earlier).await?;
    tokens::insert(&mut transaction, token, Holder::Principal(id), None, None).await?;
    transaction.commit().await?;
    if !was_configured {
        // Apart from the log, which goes to standard error.
        println!("The token of the principal admin, shown only now: {token}");
    }
    Ok(())
}
