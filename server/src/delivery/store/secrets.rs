//! A stored receiver has its URL and its secret encrypted together, in place of the URL. A replica that cannot read
//! that still finds a receiver, and fails to reach it, so nothing is lost.

use serde_json::json;
use sqlx::PgPool;
use sqlx::types::Json;
use unstick_analysis::wording::some;
use unstick_core::api::Receiver;
use uuid::Uuid;

use crate::encryption::{Keys, PREFIX};

pub const UNREADABLE: &str = "its secrets were encrypted with a key that UNSTICK_ENCRYPTION_KEYS lacks";

/// As it is to be stored.
pub fn encrypt(keys: &Keys, receiver: &Receiver) -> Receiver {
    match keys.encrypt(json!([receiver.url, receiver.secret]).to_string().into_bytes()) {
        Some(url) => Receiver { url, secret: receiver.secret.as_ref().map(|_| PREFIX.to_owned()), ..receiver.clone() },
        None => receiver.clone(),
    }
}

/// `None` if its key is missing.
pub fn decrypt(keys: &Keys, stored: &Receiver) -> Option<Receiver> {
    if !stored.url.starts_with(PREFIX) {
        return Some(stored.clone());
    }
    let (url, secret) = serde_json::from_slice(&keys.decrypt(&stored.url)?).ok()?;
    Some(Receiver { url, secret, ..stored.clone() })
}

struct Stored {
    id: Uuid,
    name: String,
    receiver: Json<Receiver>,
}

async fn all(pool: &PgPool) -> sqlx::Result<Vec<Stored>> {
    sqlx::query_as!(Stored, r#"SELECT id, name, receiver AS "receiver: _" FROM destinations ORDER BY name"#)
        .fetch_all(pool)
        .await
}

/// Encrypts with the first key whatever is plain or under another.
pub async fn encrypt_all(pool: &PgPool, keys: &Keys) -> sqlx::Result<()> {
    let Some(prefix) = keys.prefix() else { return Ok(()) };
    for other in all(pool).await?.into_iter().filter(|one| !one.receiver.url.starts_with(prefix)) {
        let Some(plain) = decrypt(keys, &other.receiver) else { continue };
        let replace = sqlx::query!(
            "UPDATE destinations SET receiver = $3 WHERE id = $1 AND receiver = $2",
            other.id,
            json!(other.receiver),
            json!(encrypt(keys, &plain)),
        );
        if replace.execute(pool).await?.rows_affected() == 1 {
            tracing::info!("the secrets of the destination {:?} are now encrypted with the first key", other.name);
        }
    }
    Ok(())
}

pub async fn warning(pool: &PgPool, keys: &Keys) -> sqlx::Result<Option<String>> {
    let all = all(pool).await?;
    let unreadable =
        Vec::from_iter(all.iter().filter(|one| decrypt(keys, &one.receiver).is_none()).map(|one| &one.name));
    Ok(if !unreadable.is_empty() {
        let names = some(unreadable, 5);
        Some(format!("nothing is delivered to {names}: {UNREADABLE}; add that key, or give the receiver again"))
    } else {
        let is_plain = keys.prefix().is_none() && !all.is_empty();
        is_plain.then(|| "destinations' secrets are stored in plain text; set UNSTICK_ENCRYPTION_KEYS".to_owned())
    })
}
