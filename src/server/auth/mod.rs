//! Whom the server lets in: TLS and the tokens, which follow their files.

mod tls;
mod token;
mod watched;

pub(super) use self::{tls::Tls, token::Tokens};
pub use self::{tls::TlsOptions, token::tokens_in};
