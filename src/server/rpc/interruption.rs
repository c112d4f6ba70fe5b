//! What ends a call from outside: its deadline, a shutdown, or the loss of its token.

use std::{sync::Arc, time::Duration};

use futures_util::{
    FutureExt,
    future::{BoxFuture, OptionFuture},
};
use tokio::time::{Instant, sleep, sleep_until};
use tonic::Status;

use super::methods::Role;
use crate::server::shutdown::{Shutdown, shutting_down};

/// How long a health watch stays open at shutdown, so that it can deliver NOT_SERVING.
const WATCH_NOTICE: Duration = Duration::from_millis(100);

/// Completes with the status that ends a call early.
pub(super) async fn interruption(
    shutdown: Arc<Shutdown>,
    role: Role,
    deadline: Option<Instant>,
    revoked: Option<BoxFuture<'static, ()>>,
) -> Status {
    let expired = async {
        match deadline {
            // The timer would round this up to its next tick.
            Some(deadline) if deadline <= Instant::now() => {}
            Some(deadline) => sleep_until(deadline).await,
            None => std::future::pending().await,
        }
    };
    let shut_down = async {
        match role {
            Role::Solver => shutdown.closing.cancelled().await,
            // These streams never end by themselves, so they get no time to.
            Role::Health | Role::Reflection => {
                shutdown.draining.cancelled().then(|()| sleep(WATCH_NOTICE)).await
            }
        }
    };
    tokio::select! {
        biased;
        () = expired => Status::deadline_exceeded("the call's deadline passed"),
        () = shut_down => shutting_down(),
        // So that a client whose token was rotated resumes with its new one.
        Some(()) = OptionFuture::from(revoked) => Status::unavailable("the token was revoked; call again"),
    }
}
