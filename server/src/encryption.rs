//! AES-256-GCM, with keys that the database never sees.

use std::str::FromStr;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use sha2::{Digest, Sha256};

/// What is encrypted reads `encrypted:KEY_ID:BASE64`, of a nonce and the text.
pub const PREFIX: &str = "encrypted:";

/// The first encrypts, and any decrypts. Each is after the prefix of what it has encrypted.
#[derive(Default)]
pub struct Keys(Vec<(String, LessSafeKey)>);

impl FromStr for Keys {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let key = |(index, text): (usize, &str)| {
            let bytes = BASE64_STANDARD.decode(text).unwrap_or_default();
            let key = UnboundKey::new(&AES_256_GCM, &bytes)
                .map_err(|_| format!("key {} is not 32 bytes in base64", index + 1))?;
            Ok((format!("{PREFIX}{}:", hex::encode(&Sha256::digest(&bytes)[..4])), LessSafeKey::new(key)))
        };
        let keys = text.split([',', '\n']).map(str::trim).filter(|key| !key.is_empty());
        keys.enumerate().map(key).collect::<Result<_, _>>().map(Self)
    }
}

impl Keys {
    /// Of what is encrypted from now on. `None` with no key.
    pub fn prefix(&self) -> Option<&str> {
        self.0.first().map(|(prefix, _)| prefix.as_str())
    }

    /// `None` with no key.
    pub fn encrypt(&self, mut plain: Vec<u8>) -> Option<String> {
        let ((prefix, key), mut nonce) = (self.0.first()?, [0; NONCE_LEN]);
        getrandom::fill(&mut nonce).expect("the operating system gives random numbers");
        key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut plain)
            .expect("it is short");
        Some(format!("{prefix}{}", BASE64_STANDARD.encode([&nonce, &plain[..]].concat())))
    }

    /// `None` if its key is not here, or it has been altered.
    pub fn decrypt(&self, text: &str) -> Option<Vec<u8>> {
        let (text, key) = self.0.iter().find_map(|(prefix, key)| Some((text.strip_prefix(prefix.as_str())?, key)))?;
        let mut bytes = BASE64_STANDARD.decode(text).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk_mut()?;
        key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), sealed).ok().map(|plain| plain.to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_key_decrypts_a_text_and_only_if_that_is_unaltered() {
        let [old, new] = [1, 2].map(|byte| BASE64_STANDARD.encode([byte; 32]));
        let keys = |text: &str| text.parse::<Keys>().unwrap();
        let text = keys(&old).encrypt(b"secret".to_vec()).unwrap();
        assert_ne!(keys(&old).encrypt(b"secret".to_vec()).unwrap(), text);
        assert_eq!(keys(&format!("{new},\r\n {old}\r\n")).decrypt(&text).unwrap(), b"secret");
        assert_eq!(keys(&new).decrypt(&text), None);
        for end in 0..text.len() {
            let altered =
                format!("{}{}{}", &text[..end], if &text[end..=end] == "A" { "B" } else { "A" }, &text[end + 1..]);
            assert_eq!([keys(&old).decrypt(&text[..end]), keys(&old).decrypt(&altered)], [None, None]);
        }
        assert_eq!(format!("{new},short").parse::<Keys>().err().unwrap(), "key 2 is not 32 bytes in base64");
    }
}
