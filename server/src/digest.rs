use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

pub fn sha256(value: &impl Serialize) -> Vec<u8> {
    Sha256::digest(json!(value).to_string()).to_vec()
}

/// What an approval names, so that it holds for exactly this.
pub fn digest(value: &impl Serialize) -> String {
    format!("sha256:{}", hex::encode(sha256(value)))
}
