//! The notice as JSON, signed as the Standard Webhooks specification says.

use chrono::Utc;
use reqwest::header::CONTENT_TYPE;
use serde_json::json;
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP, Webhook};
use unstick_core::api::Notice;

use super::{Channel, Failure, post};

pub async fn send(Channel { receiver, http, .. }: &Channel, notice: &Notice) -> Result<(), Failure> {
    let (id, timestamp, body) = (notice.id.to_string(), Utc::now().timestamp(), json!(notice).to_string());
    let signature = Webhook::new(receiver.secret.as_deref().unwrap_or_default())
        .and_then(|key| key.sign(&id, timestamp, body.as_bytes()))
        .map_err(|_| Failure::new("its secret cannot sign"))?;
    let request = http.post(&receiver.url).header(CONTENT_TYPE, "application/json").header(HEADER_WEBHOOK_ID, id);
    post(request.header(HEADER_WEBHOOK_TIMESTAMP, timestamp).header(HEADER_WEBHOOK_SIGNATURE, signature).body(body))
        .await
}
