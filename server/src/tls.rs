//! The server's certificate, which is read again while it runs, since issuers renew it in place.

use std::sync::{Arc, RwLock};

use anyhow::{Context, Result};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::{ClientHello, ParsedCertificate, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{RootCertStore, ServerConfig};
use unstick_process::tls;

use crate::settings::TlsFiles;

#[derive(Debug)]
pub struct Certificate {
    files: TlsFiles,
    current: RwLock<Arc<CertifiedKey>>,
}

impl Certificate {
    pub fn load(files: TlsFiles) -> Result<Arc<Self>> {
        let first = read(&files)?;
        warn_of_ca(&first);
        Ok(Arc::new(Self { current: RwLock::new(first), files }))
    }

    /// The last good one stays in use while the files are wrong.
    pub fn reload(&self) -> Result<()> {
        let renewed = read(&self.files)?;
        if std::mem::replace(&mut *self.current.write().expect("no holder panics"), renewed.clone()).cert
            != renewed.cert
        {
            warn_of_ca(&renewed);
        }
        Ok(())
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

/// It is served all the same, since browsers and curl take it.
fn warn_of_ca(pair: &CertifiedKey) {
    let (no_roots, algorithms) = (RootCertStore::empty(), provider().signature_verification_algorithms.all);
    let verified = pair.end_entity_cert().and_then(ParsedCertificate::try_from).and_then(|certificate| {
        verify_server_cert_signed_by_trust_anchor(&certificate, &no_roots, &[], UnixTime::now(), algorithms)
    });
    if verified.is_err_and(|error| tls::is_ca_as_server(&format!("{error:?}"))) {
        tracing::warn!("no collector or command line can connect with UNSTICK_TLS_CERT: {}", tls::CA_AS_SERVER);
    }
}

fn provider() -> &'static Arc<CryptoProvider> {
    CryptoProvider::get_default().expect("installed at start")
}
