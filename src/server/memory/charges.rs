//! Every estimate of the server's own memory, and the buffer sizes that they follow from.

use http::HeaderMap;
use prost::Name;
use prost_reflect::{FieldDescriptor, MessageDescriptor};

use crate::{
    limits::{KIB, MAX_REQUEST_BYTES, MIB},
    service::proto,
};

/// How much a client may send on one call before the server has read it.
pub(crate) const STREAM_WINDOW: usize = 256 * KIB;
/// Up to this, what has arrived and is unread is covered by [`CALL`].
pub(crate) const FREE_INBOX: usize = 4 * KIB;
/// How much of that is read at a time.
pub(crate) const REQUEST_PIECE: usize = 16 * KIB;
/// h2 keeps about 256 bytes for each frame that it has read, until the round is over.
pub(crate) const FRAMES_A_ROUND: usize = 32;
/// Once so much of a reply waits in h2, no more is made until it has left.
pub(crate) const SEND_QUEUE: usize = 4 * KIB;
/// What a frame counts for there beside its bytes, so that a stream has at most four.
pub(crate) const QUEUED_FRAME: usize = KIB;
/// What a socket takes beyond the bytes that are on their way. Linux would allow megabytes, and
/// count them against a container's limit.
#[cfg(target_os = "linux")]
pub(crate) const UNSENT_IN_KERNEL: u32 = 128 << 10;
pub(crate) const MAX_HEADER_BYTES: usize = 16 * KIB;

/// HTTP/2 has a 16 KiB frame each way, one read ahead, its tables of headers, and its first few
/// streams. HTTP/1 has twice the headers each way.
pub(crate) const CONNECTION: usize = 4 * MAX_HEADER_BYTES;
/// Each further one has a task of about 1 KiB, and in h2 its state and up to six frames to send.
pub(crate) const STREAM: usize = 3 * KIB;
pub(crate) const STREAMS_A_LOAN: usize = 4;
/// rustls holds up to 64 KiB that is unsent, and a 16 KiB record that is being read, twice.
pub(crate) const TLS: usize = 96 * KIB;

/// tonic's 8 KiB buffer each way, which small messages fit, and as much again for the call's
/// headers and futures.
pub(crate) const CALL: usize = 2 * (2 * 8 * KIB);

/// What headers take beyond the 8 KiB that [`CALL`] has for them. Each has an entry of about 100
/// bytes, in a table that may be half full.
pub(crate) fn many_headers(headers: &HeaderMap) -> usize {
    let bytes = headers.iter().map(|(name, value)| 200 + name.as_str().len() + value.len());
    bytes.sum::<usize>().saturating_sub(8 * KIB)
}

pub(crate) const ADMIN_CONNECTIONS: usize = 32;
pub(crate) const ADMIN_STREAMS: usize = 4;
/// All that the admin port may hold: 6 MiB.
pub(crate) const ADMIN_PORT: usize = ADMIN_CONNECTIONS * (CONNECTION + ADMIN_STREAMS * CALL);

/// A call whose buffers have grown: the one for requests to twice a [`REQUEST_PIECE`], and the one
/// for replies to twice the 32 KiB at which tonic sends them. The piece being read takes the place
/// of their first buffers.
pub(crate) const REQUEST_STREAM: usize = CALL + 2 * REQUEST_PIECE + 2 * 32 * KIB;

/// A reply takes a little over 256 KiB encoded. With the reply before it, and a compressed copy or its
/// JSON, that is under 1 MiB. So are 32 KiB of small replies as JSON.
pub(crate) const REPLY_STREAM: usize = MIB;

/// Loans are made in whole steps, so that a stream of like messages borrows only once.
pub(crate) const STEP: usize = 16 * KIB;

/// A message as it arrived, and its copy: in tonic's buffer, or made while its own is resized.
pub(crate) fn undecoded(len: usize) -> usize {
    2 * len
}

/// What a message that is still to come will probably need, as it does if it is mostly a mask.
pub(crate) fn likely(len: usize) -> usize {
    undecoded(len) + len
}

/// The compressed message; the `most` that it may become, in a vector that doubles; and zstd's window.
pub(crate) fn decompressing(len: usize, most: usize) -> usize {
    len + 2 * most + MAX_REQUEST_BYTES
}

/// A dynamic message keeps its fields in a B-tree, whose first node has room for eleven values.
const JSON_OBJECT: usize = 768;
/// A dynamic value in a list, whose vector holds about three for each while it doubles.
const JSON_ELEMENT: usize = 168;

/// The memory that converting this JSON to a binary message takes.
pub(crate) fn reading_json(json: &[u8]) -> usize {
    let cost = |byte: &u8| match byte {
        b'{' => JSON_OBJECT,
        b',' | b'[' => JSON_ELEMENT,
        // The text, the parser's copy of a string, its decoded bytes, and the binary message in a
        // vector that holds three times that while it doubles.
        _ => 6,
    };
    json.iter().map(cost).sum()
}

/// The memory that converting a binary reply to JSON takes.
pub(crate) fn writing_json(binary_len: usize, reply: &MessageDescriptor) -> usize {
    /// The longest path's 100,000 squares each take an object, a list of up to six layers and text:
    /// about 1,600 bytes.
    const LONGEST_PATH: usize = 160 * MIB;
    if listed_messages(reply).any(|own| own.full_name() != proto::Square::full_name()) {
        // A message with any field, such as a route, takes at least 4 bytes.
        return JSON_OBJECT / 4 * binary_len;
    }
    // Of other replies a path is the densest, with an object for each 6 bytes.
    (JSON_OBJECT / 6 * binary_len).min(LONGEST_PATH)
}

/// The types of a reply's lists of messages. A streamed reply that has none is a short list of numbers,
/// which [`REPLY_STREAM`] covers.
pub(crate) fn listed_messages(
    reply: &MessageDescriptor,
) -> impl Iterator<Item = MessageDescriptor> {
    reply
        .fields()
        .filter(FieldDescriptor::is_list)
        .filter_map(|list| list.kind().as_message().cloned())
}

/// Replies up to this size become JSON on the network thread, and uncharged.
pub(crate) const QUICK_REPLY: usize = 4 * KIB;

#[cfg(test)]
mod tests {
    use prost_reflect::Value;

    use super::*;

    #[test]
    fn the_charges_for_json_follow_the_size_of_a_dynamic_value() {
        let node = 16 + 11 * (size_of::<u32>() + size_of::<Value>());
        assert!(node <= JSON_OBJECT, "{node}");
        let shortest_element = reading_json(b",1");
        assert!(3 * size_of::<Value>() <= shortest_element, "{}", size_of::<Value>());
    }
}
