//! The TLS certificates and the bearer token, which follow their files.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use http::{HeaderMap, header::AUTHORIZATION};
use parking_lot::{Mutex, RwLock};
use rustls::{
    RootCertStore, ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use tokio_rustls::TlsAcceptor;
use tonic::Status;

use super::ServerOptions;

/// The files are read again this often. That also catches a swapped symbolic link, which is how
/// Kubernetes updates a secret, and which file events miss.
const POLL: Duration = Duration::from_secs(1);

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

pub(super) struct Credentials {
    tls: Option<Watched<TlsAcceptor>>,
    /// Its hash, whose comparison takes constant time and gives away no length.
    token: Option<Watched<blake3::Hash>>,
}

impl Credentials {
    pub(super) fn load(options: &ServerOptions) -> Result<Self, String> {
        let tls_files = |tls: &TlsOptions| {
            [&tls.certificate, &tls.key]
                .into_iter()
                .chain(&tls.client_authorities)
                .cloned()
                .collect()
        };
        Ok(Self {
            tls: options
                .tls
                .as_ref()
                .map(|tls| Watched::load(tls_files(tls), acceptor))
                .transpose()?,
            token: options
                .token_file
                .clone()
                .map(|path| Watched::load(vec![path], token))
                .transpose()?,
        })
    }

    pub(super) fn tls(&self) -> Option<TlsAcceptor> {
        self.tls.as_ref().map(|tls| tls.current.read().clone())
    }

    pub(super) fn authenticate(&self, headers: &HeaderMap) -> Result<(), Status> {
        let Some(token) = &self.token else { return Ok(()) };
        let parts = headers
            .get(AUTHORIZATION)
            .and_then(|header| header.as_bytes().split_at_checked("bearer ".len()));
        match parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer ")) {
            Some((_, given)) if blake3::hash(given.trim_ascii()) == *token.current.read() => Ok(()),
            Some(_) => Err(Status::unauthenticated("the token is wrong")),
            None => Err(Status::unauthenticated(
                "this server wants a token, in the header `authorization: Bearer TOKEN`",
            )),
        }
    }

    /// Never completes.
    pub(super) async fn keep_fresh(&self) {
        loop {
            tokio::time::sleep(POLL).await;
            self.tls.iter().for_each(|tls| tls.refresh("certificates"));
            self.token.iter().for_each(|token| token.refresh("token"));
        }
    }
}

/// Each file's path and contents.
type Files = Vec<(PathBuf, Vec<u8>)>;

struct Watched<T> {
    paths: Vec<PathBuf>,
    parse: fn(&Files) -> Result<T, String>,
    /// The last reading, good or bad, so that each change is logged once.
    last_seen: Mutex<Result<Files, String>>,
    current: RwLock<T>,
}

impl<T> Watched<T> {
    fn load(paths: Vec<PathBuf>, parse: fn(&Files) -> Result<T, String>) -> Result<Self, String> {
        let files = read(&paths)?;
        Ok(Self {
            current: RwLock::new(parse(&files)?),
            last_seen: Mutex::new(Ok(files)),
            paths,
            parse,
        })
    }

    fn refresh(&self, what: &str) {
        let (files, mut last_seen) = (read(&self.paths), self.last_seen.lock());
        if files == *last_seen {
            return;
        }
        match files.as_ref().map_err(String::clone).and_then(self.parse) {
            Ok(fresh) => {
                *self.current.write() = fresh;
                tracing::info!("reloaded the {what}");
            }
            Err(error) => tracing::warn!(error, "kept the old {what}"),
        }
        *last_seen = files;
    }
}

fn read(paths: &[PathBuf]) -> Result<Files, String> {
    let read = |path: &PathBuf| match std::fs::read(path) {
        Ok(contents) => Ok((path.clone(), contents)),
        Err(error) => Err(format!("can't read {}: {error}", path.display())),
    };
    paths.iter().map(read).collect()
}

fn token(files: &Files) -> Result<blake3::Hash, String> {
    let (path, token) = (files[0].0.display(), files[0].1.trim_ascii());
    if token.is_empty() || !token.iter().all(u8::is_ascii_graphic) {
        return Err(format!("{path} must hold the token alone, in printable ASCII without spaces"));
    }
    Ok(blake3::hash(token))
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
