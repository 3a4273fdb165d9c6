//! The one principal that a person is, with the role and scope that their groups give.

use serde_json::{Map, Value, json};
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use uuid::Uuid;

use super::sessions;
use crate::audit::{self, Entry, SERVER};
use crate::http::{Error, Result};
use crate::settings::{Access, Grant, SignOn};
use crate::{principals, tokens};

/// Returns the secret of a new session.
pub async fn admit(pool: &PgPool, access: &Access, settings: &SignOn, claims: &Map<String, Value>) -> Result<String> {
    let text = |claim: &str| claims.get(claim).and_then(Value::as_str);
    let sign_on = [settings.issuer.as_str(), text("sub").unwrap_or_default()];
    let mut transaction = pool.begin().await?;
    let known = sqlx::query_as("SELECT id, name FROM principals WHERE sign_on = $1 FOR NO KEY UPDATE").bind(sign_on);
    let known: Option<(Uuid, String)> = known.fetch_optional(&mut *transaction).await?;
    let Some(grant) = grant(settings, claims) else {
        if let Some((id, _)) = known {
            shut_out(&mut transaction, id).await?;
            transaction.commit().await?;
        }
        return Err(Error::forbidden("none of your groups has a role here; ask an admin"));
    };
    let (id, name) = match known {
        Some(known) => known,
        None => {
            let missing = || Error::forbidden(format!("the identity provider gave no claim {:?}", settings.name_claim));
            let name = text(&settings.name_claim).ok_or_else(missing)?;
            let is_verified = claims.get("email_verified").map(|value| *value == true || value == "true");
            enrol(&mut transaction, name, sign_on, is_verified.filter(|_| settings.name_claim == "email")).await?
        }
    };
    let is_disabled: bool = sqlx::query_scalar("SELECT disabled FROM principals WHERE id = $1")
        .bind(id)
        .fetch_one(&mut *transaction)
        .await?;
    if is_disabled {
        return Err(Error::forbidden("your principal is disabled; ask an admin"));
    }
    let follow =
        sqlx::query("UPDATE principals SET role = $2, clusters = $3 WHERE id = $1 AND (role, clusters) <> ($2, $3)");
    if follow
        .bind(id)
        .bind(grant.role.to_string())
        .bind(Json(&grant.clusters))
        .execute(&mut *transaction)
        .await?
        .rows_affected()
        == 1
    {
        let detail = json!({"name": name, "role": grant.role, "clusters": grant.clusters, "group": grant.group});
        audit::record(&mut transaction, SERVER, [Entry::new("principal.changed", id, detail)]).await?;
    }
    let (_, secret) = sessions::open(&mut transaction, access, (id, &name), None).await?;
    transaction.commit().await?;
    Ok(secret)
}

/// The highest role, and among equals the first. Scopes are never joined, or a wide viewer would approve widely.
fn grant<'s>(settings: &'s SignOn, claims: &Map<String, Value>) -> Option<&'s Grant> {
    let groups = claims.get(&settings.groups_claim)?;
    let groups = groups.as_array().map_or(std::slice::from_ref(groups), Vec::as_slice);
    settings
        .grants
        .iter()
        .rev()
        .filter(|grant| groups.iter().any(|group| *group == grant.group))
        .max_by_key(|grant| grant.role)
}

/// Takes over a principal of the same name that has only had tokens, so that the person is not two.
async fn enrol(
    database: &mut PgConnection,
    name: &str,
    sign_on: [&str; 2],
    is_verified: Option<bool>,
) -> Result<(Uuid, String)> {
    principals::check_name(name)?;
    if is_verified == Some(false) {
        return Err(Error::forbidden("the identity provider has not verified your email address"));
    }
    let enrolled: Option<(Uuid, String)> = sqlx::query_as(
        "INSERT INTO principals AS p (id, name, role, sign_on) VALUES ($1, $2, 'viewer', $3)
         ON CONFLICT (lower(name)) DO UPDATE SET sign_on = $3 WHERE (p.sign_on IS NULL OR p.sign_on = $3) AND p.name <> 'admin'
         RETURNING id, name",
    )
    .bind(Uuid::now_v7())
    .bind(name)
    .bind(sign_on)
    .fetch_optional(&mut *database)
    .await?;
    let (id, name) = enrolled
        .ok_or_else(|| Error::forbidden(format!("the name {name:?} belongs to someone else here; ask an admin")))?;
    audit::record(database, SERVER, [Entry::new("principal.linked", id, json!({"name": name, "sign_on": sign_on}))])
        .await?;
    Ok((id, name))
}

/// Someone who has lost their groups keeps no session, nor any token that they hold or made, and their approvals stop counting.
async fn shut_out(database: &mut PgConnection, id: Uuid) -> sqlx::Result<()> {
    let held = sqlx::query_scalar(
        "WITH demoted AS (UPDATE principals SET role = 'viewer' WHERE id = $1) SELECT id FROM tokens WHERE $1 = ANY (counts_as)",
    );
    let held: Vec<Uuid> = held.bind(id).fetch_all(&mut *database).await?;
    audit::record(database, SERVER, [Entry::new("principal.changed", id, json!({"role": "viewer", "group": null}))])
        .await?;
    tokens::revoke(database, SERVER, &held).await
}
