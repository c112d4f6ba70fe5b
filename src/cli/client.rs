//! Reaches a solver: a server's, or one in this process. Both go through the generated client.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;
use http::{HeaderValue, header::AUTHORIZATION};
use knight_solver::{
    Solver, SolverOptions, is_loopback, proto::knight_solver_client::KnightSolverClient, tokens_in,
};
use tonic::{
    Request, Status,
    body::Body,
    transport::{Certificate, ClientTlsConfig, Endpoint, Identity},
};
use tower::{ServiceExt, util::BoxCloneSyncService};

use super::{
    failure::{Failure, Result, root_cause},
    notation,
    quantities::{positive_time, work_size},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const CONCURRENT_CALLS: usize = 16;

type Transport = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Status>;
pub(super) type Client = KnightSolverClient<Transport>;

#[derive(Args, Debug)]
#[command(next_help_heading = "Server")]
pub(super) struct ClientArgs {
    /// Ask this server instead of solving in process, as in http://127.0.0.1:50051 or unix:PATH
    #[arg(long, env = "KNIGHT_SERVER", value_name = "URL")]
    server: Option<String>,
    /// Send the first bearer token in this file. Without TLS, only to loopback or an http:// address
    #[arg(long, env = "KNIGHT_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Trust these PEM certificates for https, instead of the system's
    #[arg(long, env = "KNIGHT_CA_CERT", value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    /// Show this PEM certificate to a server that asks for one
    #[arg(long, env = "KNIGHT_CLIENT_CERT", value_name = "FILE", requires = "client_key")]
    client_cert: Option<PathBuf>,
    /// The PEM key of that certificate
    #[arg(long, env = "KNIGHT_CLIENT_KEY", value_name = "FILE", requires = "client_cert")]
    client_key: Option<PathBuf>,
    /// In process, the most processor time that one query takes, as in 5m [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = positive_time, help_heading = IN_PROCESS)]
    max_query_time: Option<Duration>,
    /// In process, the most memory for work, as in 4GiB [default: 1GiB, or less to fit a container]
    #[arg(long, value_name = "SIZE", value_parser = work_size, help_heading = IN_PROCESS)]
    work_memory: Option<usize>,
}

const IN_PROCESS: &str = "Limits";

impl ClientArgs {
    pub(super) async fn connect(&self) -> Result<Client> {
        let transport = match &self.server {
            Some(url) if self.max_query_time.is_some() || self.work_memory.is_some() => {
                return Err(Failure::bad_input(format!(
                    "--max-query-time and --work-memory apply in process; {url} has its own limits"
                )));
            }
            Some(url) => self.dial(url).await?,
            None => {
                // No other replica could take the work, so none is turned away for waiting.
                let mut options = SolverOptions::with_memory(None, self.work_memory);
                options.queue_size = usize::MAX;
                options.queue_timeout = Duration::MAX;
                options.max_query_time = self.max_query_time.unwrap_or(options.max_query_time);
                let service = knight_solver::service(Solver::new(options))
                    .max_decoding_message_size(usize::MAX);
                Transport::new(ServiceExt::<http::Request<Body>>::map_err(service, |never| {
                    match never {}
                }))
            }
        };
        Ok(Client::new(transport))
    }

    /// How many calls to have under way, where there are many to make.
    pub(super) fn concurrency(&self) -> usize {
        if self.server.is_some() {
            CONCURRENT_CALLS
        } else {
            SolverOptions::default().threads.get()
        }
    }

    async fn dial(&self, address: &str) -> Result<Transport> {
        let wants_tls = self.ca_cert.is_some() || self.client_cert.is_some();
        let is_unix = address.starts_with("unix:");
        let url = match address.split_once("://") {
            _ if is_unix && !wants_tls => address.to_owned(),
            _ if is_unix => {
                return Err(Failure::bad_input(
                    "certificates need an https URL, not a Unix socket",
                ));
            }
            None => format!("{}://{address}", if wants_tls { "https" } else { "http" }),
            Some(("https", _)) => address.to_owned(),
            Some(("http", _)) if !wants_tls => address.to_owned(),
            Some(("http", _)) => {
                return Err(Failure::bad_input(format!(
                    "certificates need an https URL, not {address}"
                )));
            }
            Some(_) => {
                return Err(Failure::bad_input(format!(
                    "--server {address} is neither http nor https"
                )));
            }
        };
        let unusable = |error: tonic::transport::Error| {
            Failure::bad_input(format!("can't use {url}: {}", root_cause(&error)))
        };
        let mut endpoint = Endpoint::from_shared(url.clone()).map_err(unusable)?;
        if url.starts_with("https") {
            endpoint = endpoint.tls_config(self.tls()?).map_err(unusable)?;
        } else if self.token_file.is_some()
            && !is_unix
            && !address.starts_with("http://")
            && !endpoint.uri().host().is_some_and(is_loopback)
        {
            return Err(Failure::bad_input(format!(
                "the token would go to {address} in the clear; \
                 write https://{address} for TLS, or {url} to allow that"
            )));
        }
        let token = self.token_file.as_deref().map(bearer).transpose()?;
        let endpoint = endpoint
            .http2_keep_alive_interval(CONNECT_TIMEOUT)
            .keep_alive_timeout(2 * CONNECT_TIMEOUT);
        let unreachable = |cause: &dyn std::error::Error| {
            Failure::no_answer(format!("can't reach {url}: {cause}"))
        };
        let connected = tokio::time::timeout(CONNECT_TIMEOUT, endpoint.connect())
            .await
            .map_err(|late| unreachable(&late))?;
        let channel = connected.map_err(|error| unreachable(root_cause(&error)))?;
        let channel = channel.map_request(move |mut request: http::Request<Body>| {
            request.headers_mut().extend(token.clone().map(|token| (AUTHORIZATION, token)));
            request
        });
        Ok(Transport::new(channel.map_err(|error| Status::from_error(error.into()))))
    }

    fn tls(&self) -> Result<ClientTlsConfig> {
        let mut tls = match &self.ca_cert {
            Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(path)?)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        if let (Some(certificate), Some(key)) = (&self.client_cert, &self.client_key) {
            tls = tls.identity(Identity::from_pem(read(certificate)?, read(key)?));
        }
        Ok(tls)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| Failure::unreadable(path, &error))
}

fn bearer(path: &Path) -> Result<HeaderValue> {
    let first = tokens_in(path, &read(path)?).swap_remove(0).map_err(Failure::bad_input)?;
    let header = HeaderValue::try_from(format!("Bearer {first}"));
    let mut header = header.map_err(|error| Failure::bad_input(error.to_string()))?;
    header.set_sensitive(true);
    Ok(header)
}

/// A request with the `knight-affinity` header, by which a proxy can keep a board and start on the
/// replica that has them cached.
pub(super) fn with_affinity<T>(message: T, sides: &[i64], start: &[i64]) -> Request<T> {
    let mut request = Request::new(message);
    if let Ok(value) =
        format!("{}:{}", notation::board_text(sides), notation::joined(start, ":")).parse()
    {
        request.metadata_mut().insert("knight-affinity", value);
    }
    request
}
