//! One call, from its first byte to its status.

mod call;
mod interruption;
mod methods;
mod request_body;
mod request_limit;
mod response_body;
#[cfg(test)]
mod tests;

#[cfg(test)]
pub(super) use self::methods::GrpcService;
pub(super) use self::{call::Calls, methods::Methods, request_body::Tenure};
