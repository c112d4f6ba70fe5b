//! The server's certificate, and the authorities for its clients'.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustls::{
    RootCertStore, ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use tokio_rustls::TlsAcceptor;

use super::watched::{Files, Watched};

/// The PEM files for TLS. They are loaded again when they change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TlsOptions {
    /// The server's certificate, then any intermediate ones.
    pub certificate: PathBuf,
    /// Its private key.
    pub key: PathBuf,
    /// For mutual TLS: the authorities that a client's certificate must come from.
    pub client_authorities: Option<PathBuf>,
}

impl TlsOptions {
    /// TLS that asks clients for no certificate.
    pub fn new(certificate: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { certificate: certificate.into(), key: key.into(), client_authorities: None }
    }
}

pub(crate) struct Tls(Watched<TlsAcceptor>);

impl Tls {
    pub(crate) async fn follow(options: &TlsOptions) -> Result<Self, String> {
        let paths =
            [&options.certificate, &options.key].into_iter().chain(&options.client_authorities);
        Watched::follow("certificates", paths.cloned().collect(), acceptor, None).await.map(Self)
    }

    pub(crate) fn acceptor(&self) -> TlsAcceptor {
        self.0.current()
    }
}

fn acceptor(files: &Files) -> Result<TlsAcceptor, String> {
    let unusable = |path: &Path, cause: &dyn std::fmt::Display| {
        format!("can't use {}: {cause}", path.display())
    };
    let certificates = |(path, pem): &(PathBuf, Vec<u8>)| match CertificateDer::pem_slice_iter(pem)
        .collect::<Result<Vec<_>, _>>()
    {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(unusable(path, &"it is not a PEM certificate")),
    };
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds anywhere with a C compiler"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = match files.get(2) {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(authorities) => {
            let mut roots = RootCertStore::empty();
            certificates(authorities)?
                .into_iter()
                .try_for_each(|root| roots.add(root))
                .map_err(|error| unusable(&authorities.0, &error))?;
            let verifier =
                WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&provider))
                    .build();
            verifier.map_err(|error| unusable(&authorities.0, &error))?
        }
    };
    let chain = certificates(&files[0])?;
    // The parser's own error could quote the key.
    let key = PrivateKeyDer::from_pem_slice(&files[1].1)
        .map_err(|_| unusable(&files[1].0, &"it is not a PEM private key"))?;
    let builder =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = builder.and_then(|builder| {
        builder.with_client_cert_verifier(verifier).with_single_cert(chain, key)
    });
    let mut config = config.map_err(|error| {
        format!("can't use {} with the key {}: {error}", files[0].0.display(), files[1].0.display())
    })?;
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(TlsAcceptor::from(Arc::new(config)))
}
