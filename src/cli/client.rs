//! Reaches a solver: a server's, or one in this process. Both go through the generated client.

use std::time::Duration;

use clap::Args;
use knight_solver::{Solver, proto::knight_solver_client::KnightSolverClient};
use tonic::{Status, body::Body, transport::Endpoint};
use tower::{ServiceExt, util::BoxCloneSyncService};

use super::failure::{Failure, Result, root_cause};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

type Transport = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Status>;
pub(super) type Client = KnightSolverClient<Transport>;

#[derive(Args, Debug)]
#[command(next_help_heading = "Server")]
pub(super) struct ClientArgs {
    /// Ask this server instead of solving in process, as in http://127.0.0.1:50051
    #[arg(long, env = "KNIGHT_SERVER", value_name = "URL")]
    server: Option<String>,
}

impl ClientArgs {
    pub(super) async fn connect(&self) -> Result<Client> {
        let transport = match &self.server {
            Some(url) => self.dial(url).await?,
            None => {
                let service = knight_solver::service(Solver::default());
                Transport::new(ServiceExt::<http::Request<Body>>::map_err(service, |never| {
                    match never {}
                }))
            }
        };
        Ok(Client::new(transport))
    }

    async fn dial(&self, url: &str) -> Result<Transport> {
        let url = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
        let endpoint = Endpoint::from_shared(url.clone())
            .map_err(|error| {
                Failure::bad_input(format!("--server {url} is no URL: {}", root_cause(&error)))
            })?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(CONNECT_TIMEOUT)
            .keep_alive_timeout(2 * CONNECT_TIMEOUT);
        let channel = endpoint.connect().await;
        let channel = channel.map_err(|error| {
            Failure::no_answer(format!("can't reach {url}: {}", root_cause(&error)))
        })?;
        Ok(Transport::new(channel.map_err(|error| Status::from_error(error.into()))))
    }
}
