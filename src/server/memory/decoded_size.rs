//! Works out what a message will take once decoded, without decoding it.
//!
//! Two bytes on the wire can become a 40-byte struct, and prost has no cap on elements.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_reflect::{Kind, MessageDescriptor};

use crate::{
    error::Result,
    limits::MAX_LISTED_BLOCKED,
    model::{bytes_beyond_mask, check_listed, check_move_count, too_many_leaps},
    solver::check_waypoints,
};

/// The most numerous nested message is an obstacle: 40 bytes in a vector that may be half full.
/// Building the board adds 16 for its coordinates, 16 to sort it and 64 in the set. Rounded up.
const MESSAGE_BYTES: usize = 192;
/// 8 bytes, in a vector that may be half full.
const NUMBER_BYTES: usize = 2 * size_of::<i64>();

/// Estimates for one type of message, from the fields that can take more than a fixed amount.
pub(crate) struct DecodedSize(Vec<Field>);

struct Field {
    number: u32,
    name: String,
    content: Content,
}

enum Content {
    Message(DecodedSize),
    Numbers,
    Bytes,
    Mask,
}

impl DecodedSize {
    /// For a message type that does not contain itself.
    pub(crate) fn new(message: &MessageDescriptor) -> Self {
        let fields = message.fields().filter_map(|field| {
            let content = match field.kind() {
                Kind::Message(inner) => Content::Message(Self::new(&inner)),
                Kind::Bytes if field.name() == "blocked_mask" => Content::Mask,
                Kind::Bytes | Kind::String => Content::Bytes,
                _ => field.is_list().then_some(Content::Numbers)?,
            };
            Some(Field { number: field.number(), name: field.name().to_owned(), content })
        });
        Self(fields.collect())
    }

    /// An upper bound on the memory of the decoded message. It stops at malformed bytes, as
    /// decoding will.
    pub(crate) fn of(&self, mut bytes: &[u8]) -> Result<usize> {
        let mut size = 0;
        let mut lists = Lists::default();
        while let Ok((number, wire_type)) = decode_key(&mut bytes) {
            let field = self.0.iter().find(|field| field.number == number);
            if wire_type != WireType::LengthDelimited {
                size += if field.is_some() { NUMBER_BYTES } else { 0 };
                match skip_field(wire_type, number, &mut bytes, DecodeContext::default()) {
                    Ok(()) => continue,
                    Err(_) => break,
                }
            }
            let len = decode_varint(&mut bytes).ok().and_then(|len| usize::try_from(len).ok());
            let Some(content) = len.and_then(|len| bytes.split_off(..len)) else { break };
            let Some(field) = field else { continue };
            size += match &field.content {
                Content::Bytes => content.len(),
                Content::Mask => content.len() + bytes_beyond_mask(content),
                Content::Numbers => NUMBER_BYTES * count_varints(content),
                Content::Message(inner) => {
                    lists.count(&field.name);
                    MESSAGE_BYTES + inner.of(content)?
                }
            };
        }
        lists.check().map(|()| size)
    }
}

/// Each ends in a byte under 0x80. Sums that fit a byte let a vector instruction take more at once.
fn count_varints(packed: &[u8]) -> usize {
    let count = |chunk: &[u8]| chunk.iter().map(|byte| u8::from(*byte < 0x80)).sum::<u8>();
    packed.chunks(128).map(|chunk| usize::from(count(chunk))).sum()
}

/// The lengths of the lists of messages that have a limit.
#[derive(Default)]
struct Lists {
    blocked: usize,
    freed: usize,
    leaps: usize,
    moves: usize,
    via: usize,
}

impl Lists {
    fn count(&mut self, name: &str) {
        match name {
            "blocked" => self.blocked += 1,
            "freed" => self.freed += 1,
            "leaps" => self.leaps += 1,
            "moves" => self.moves += 1,
            "via" => self.via += 1,
            _ => {}
        }
    }

    /// The service would refuse these too, but only after decoding millions of elements.
    fn check(&self) -> Result<()> {
        check_listed("blocked", self.blocked)?;
        check_listed("freed", self.freed)?;
        check_waypoints(self.via)?;
        // A few too many are left to the service, so that on a stream their query fails alone.
        if self.moves > MAX_LISTED_BLOCKED {
            check_move_count(self.moves)?;
        }
        if self.leaps > MAX_LISTED_BLOCKED { Err(too_many_leaps()) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};
    use prost::Message;
    use prost_reflect::DescriptorPool;

    use super::DecodedSize;
    use crate::{limits::Limit, oracle::cases, service::proto};

    fn batch_size() -> DecodedSize {
        let pool = DescriptorPool::decode(proto::FILE_DESCRIPTOR_SET).unwrap();
        DecodedSize::new(&pool.get_message_by_name("knight.v1.BatchMinMovesRequest").unwrap())
    }

    fn batch(blocked: Vec<proto::Square>, blocked_mask: Vec<u8>, starts: Vec<i64>) -> Vec<u8> {
        let board = Some(proto::Board { blocked, blocked_mask, ..Default::default() });
        proto::BatchMinMovesRequest { board, starts, ..Default::default() }.encode_to_vec()
    }

    #[test]
    fn too_long_a_list_is_refused_before_it_is_decoded() {
        let listing = |count| batch(vec![proto::Square::default(); count], vec![], vec![]);
        assert!(batch_size().of(&listing(250_000)).is_ok());
        let error = batch_size().of(&listing(250_001)).unwrap_err();
        assert_eq!((error.limit(), error.asked()), (Some(Limit::ListedBlocked), Some(250_001)));
    }

    proptest! {
        #![proptest_config(cases(300))]

        #[test]
        fn the_estimate_covers_what_decoding_allocates(
            layers in vec(vec(-200..200_i64, 0..7), 0..70),
            mask in vec(any::<u8>(), 0..300),
            starts in vec(prop_oneof![-60..60_i64, any::<i64>()], 0..300),
        ) {
            let square = |layers| proto::Square { layers, ..Default::default() };
            let bytes = batch(layers.into_iter().map(square).collect(), mask, starts);
            let decoded = proto::BatchMinMovesRequest::decode(&bytes[..]).unwrap();
            let board = decoded.board.unwrap();
            let layers: usize = board.blocked.iter().map(|square| square.layers.capacity()).sum();
            let allocated = board.blocked.capacity() * size_of::<proto::Square>()
                + (layers + decoded.starts.capacity()) * size_of::<i64>()
                + board.blocked_mask.capacity();
            prop_assert!(batch_size().of(&bytes).unwrap() >= allocated);
        }

        #[test]
        fn a_message_that_is_cut_short_is_no_larger(starts in vec(any::<i64>(), 0..9), cut in 0..120_usize) {
            let bytes = batch(vec![proto::Square::default(); 3], vec![7; 9], starts);
            let part = &bytes[..cut.min(bytes.len())];
            prop_assert!(batch_size().of(part).unwrap() <= batch_size().of(&bytes).unwrap());
        }
    }
}
