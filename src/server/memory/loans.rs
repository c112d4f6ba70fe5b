//! The memory that is borrowed while one message is converted.

use crate::{
    error::{Result, fault},
    resources::{CallMemory, Reservation},
};

#[derive(Default)]
pub(crate) struct Loans(Vec<Reservation>);

impl Loans {
    pub(crate) fn bytes(&self) -> usize {
        self.0.iter().map(Reservation::bytes).sum()
    }

    pub(crate) fn add(&mut self, loan: Reservation) {
        self.0.push(loan);
    }

    /// The loans go with `work`, since it runs on if the call is dropped.
    pub(crate) async fn run_off_network_threads<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let loans = std::mem::take(self);
        let task = tokio::task::spawn_blocking(move || (work(), loans));
        let (output, loans) = task.await.map_err(|_| fault())?;
        *self = loans;
        Ok(output)
    }

    /// Gives back all but `bytes`, which `call` keeps until it ends. Returns how many it got.
    pub(crate) fn settle(self, bytes: usize, call: &CallMemory) -> usize {
        let mut kept = 0;
        for mut loan in self.0 {
            loan.shrink_to(bytes - kept);
            kept += loan.bytes();
            call.keep(loan);
        }
        kept
    }
}
