//! The server's certificate, which is read again while it runs, since issuers renew it in place.

use std::sync::{Arc, RwLock};

use anyhow::{Context, Result};
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use crate::settings::TlsFiles;

#[derive(Debug)]
pub struct Certificate {
    files: TlsFiles,
    current: RwLock<Arc<CertifiedKey>>,
}

impl Certificate {
    pub fn load(files: TlsFiles) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { current: RwLock::new(read(&files)?), files }))
    }

    /// The last good one stays in use while the files are wrong.
    pub fn reload(&self) -> Result<()> {
        read(&self.files).map(|renewed| *self.current.write().expect("no holder panics") = renewed)
    }

    pub fn config(self: &Arc<Self>) -> ServerConfig {
        let builder = ServerConfig::builder_with_provider(provider().clone()).with_safe_default_protocol_versions();
        builder.expect("ring has them").with_no_client_auth().with_cert_resolver(self.clone())
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.current.read().ok()?.clone())
    }
}

/// The parser's own errors can quote the file, so they are dropped.
fn read(files: &TlsFiles) -> Result<Arc<CertifiedKey>> {
    let text = |path| std::fs::read_to_string(path).unwrap_or_default().replace('\u{feff}', "").into_bytes();
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&text(&files.certificate)).collect();
    let chain = chain.ok().filter(|chain| !chain.is_empty()).context("UNSTICK_TLS_CERT holds no PEM certificate")?;
    let key = PrivateKeyDer::from_pem_slice(&text(&files.key)).ok();
    let key = key.context("UNSTICK_TLS_KEY holds no PEM key; expected one with no password")?;
    let pair = CertifiedKey::from_der(chain, key, provider());
    pair.map(Arc::new).map_err(|error| anyhow::anyhow!("UNSTICK_TLS_KEY does not go with UNSTICK_TLS_CERT: {error}"))
}

fn provider() -> &'static Arc<CryptoProvider> {
    CryptoProvider::get_default().expect("installed at start")
}
