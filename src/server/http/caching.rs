//! How long a cache may keep the response to a call that was made with GET.

use http::{HeaderValue, StatusCode};
use prost::Name;
use prost_reflect::{FieldDescriptor, MessageDescriptor};

use crate::service::proto::Board;

/// Only the answer to a question about a board lasts; any other is about this replica. An hour bounds how
/// long a path or a simulation from an older release is served.
pub(super) fn cache_control(
    request: &MessageDescriptor,
    status: StatusCode,
    is_guarded: bool,
) -> HeaderValue {
    let is_board = |field: FieldDescriptor| {
        field.kind().as_message().is_some_and(|own| own.full_name() == Board::full_name())
    };
    let is_lasting = status == StatusCode::OK && request.fields().any(is_board);
    HeaderValue::from_static(match (is_lasting, is_guarded) {
        (false, _) => "no-store",
        (true, true) => "private, max-age=3600",
        (true, false) => "max-age=3600",
    })
}
