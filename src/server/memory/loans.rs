//! The memory that is borrowed while one message is converted or sent.

use bytes::Bytes;

use crate::{
    error::{Result, fault},
    resources::{CallMemory, Reservation, Term},
};

#[derive(Default)]
pub(crate) struct Loans(Vec<Reservation>);

impl Loans {
    /// Waits for `bytes`, of which a part is to last while a reply is sent.
    pub(crate) async fn lasting(memory: &CallMemory, bytes: usize) -> Result<Self> {
        let mut loans = Self::default();
        loans.extend(memory.lend(bytes, Term::Lasting).await?);
        Ok(loans)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.iter().map(Reservation::bytes).sum()
    }

    pub(crate) fn extend(&mut self, loans: impl IntoIterator<Item = Reservation>) {
        self.0.extend(loans.into_iter().filter(|loan| loan.bytes() > 0));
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

    /// Takes up to `bytes` out of these loans.
    pub(crate) fn split_off(&mut self, mut bytes: usize) -> Vec<Reservation> {
        let parts = self.0.iter_mut().map(|loan| {
            let part = loan.split_off(bytes);
            bytes -= part.bytes();
            part
        });
        parts.collect()
    }
}

/// The same bytes, which keep `loan` for as long as any part of them is held.
pub(crate) fn holding(bytes: Bytes, loan: impl Send + 'static) -> Bytes {
    struct Owner<Loan>(Bytes, Loan);

    impl<Loan> AsRef<[u8]> for Owner<Loan> {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }

    Bytes::from_owner(Owner(bytes, loan))
}
