//! What connections, calls and messages are charged to the [`Quota`](crate::resources::Quota).

pub(super) mod charges;
mod decoded_size;
mod loans;

pub(super) use self::{
    decoded_size::DecodedSize,
    loans::{Loans, holding},
};
