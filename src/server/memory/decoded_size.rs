//! Works out what a message will take once decoded, without decoding it.
//!
//! Two bytes on the wire can become a 40-byte struct, and prost has no cap on elements.

use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

use crate::{
    error::Result,
    limits::MAX_LISTED_BLOCKED,
    model::{bytes_beyond_mask, check_listed, check_move_count, too_many_leaps},
    service::schema::{Field, Schema},
    solver::check_waypoints,
};

/// The most numerous nested message is an obstacle: 40 bytes in a vector that may be half full.
/// Building the board adds 16 for its coordinates, 16 to sort it and 64 in the set. Rounded up.
const MESSAGE_BYTES: usize = 192;
/// 8 bytes, in a vector that may be half full.
const NUMBER_BYTES: usize = 2 * size_of::<i64>();

/// The check on the length of each list of messages. The service would refuse these too, but only after
/// decoding millions of elements.
const LISTS: [(&str, Check); 6] = [
    ("knight.v1.Board.changed_costs", |len| check_listed("changed_costs", len)),
    ("knight.v1.Board.blocked", |len| check_listed("blocked", len)),
    ("knight.v1.Board.freed", |len| check_listed("freed", len)),
    ("knight.v1.ShortestPathRequest.via", check_waypoints),
    // A few too many are left to the service, so that on a stream their query fails alone.
    ("knight.v1.Piece.moves", |len| {
        if len > MAX_LISTED_BLOCKED { check_move_count(len) } else { Ok(()) }
    }),
    ("knight.v1.Piece.leaps", |len| {
        if len > MAX_LISTED_BLOCKED { Err(too_many_leaps()) } else { Ok(()) }
    }),
];
type Check = fn(usize) -> Result<()>;

/// The one field of bytes that becomes more than itself.
const MASK: &str = "knight.v1.Board.blocked_mask";
const COSTS: &str = "knight.v1.Board.costs";

/// Estimates for one type of message.
pub(crate) struct DecodedSize(Schema<Content>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Content {
    Fixed,
    Numbers,
    Bytes,
    Mask,
    Costs,
    /// Messages, with their place in [`LISTS`].
    List(usize),
}

impl DecodedSize {
    /// For a message type that does not contain itself.
    pub(crate) fn new(message: &MessageDescriptor) -> Self {
        Self(Schema::new(message, &content))
    }

    /// An upper bound on the memory of the decoded message.
    pub(crate) fn of(&self, bytes: &[u8]) -> Result<usize> {
        size(&self.0, bytes)
    }

    /// How many of a message's `bytes`, or of its first ones, are masks and costs.
    pub(crate) fn in_maps(&self, bytes: &[u8]) -> usize {
        in_maps(&self.0, bytes)
    }
}

fn content(field: &FieldDescriptor) -> Content {
    let list = LISTS.iter().position(|(name, _)| *name == field.full_name());
    match field.kind() {
        Kind::Message(_) => list.map_or(Content::Fixed, Content::List),
        Kind::Bytes if field.full_name() == MASK => Content::Mask,
        Kind::Bytes if field.full_name() == COSTS => Content::Costs,
        Kind::Bytes | Kind::String => Content::Bytes,
        _ if field.is_list() => Content::Numbers,
        _ => Content::Fixed,
    }
}

fn size(schema: &Schema<Content>, mut bytes: &[u8]) -> Result<usize> {
    let mut total = 0;
    let mut lens = [0; LISTS.len()];
    while let Some((_, field, content)) = schema.next(&mut bytes) {
        let Some(field) = field else { continue };
        if let (Some(inner), Some(content)) = (&field.message, content) {
            total += MESSAGE_BYTES + size(inner, content)?;
        }
        match (field.note, content) {
            (Content::Numbers, packed) => total += NUMBER_BYTES * packed.map_or(1, count_varints),
            (Content::Bytes | Content::Costs, Some(content)) => total += content.len(),
            (Content::Mask, Some(mask)) => total += mask.len() + bytes_beyond_mask(mask),
            (Content::List(list), _) => lens[list] += 1,
            _ => {}
        }
    }
    let mut lists = LISTS.iter().zip(lens).filter(|(_, len)| *len > 0);
    lists.try_for_each(|((_, check), len)| check(len)).map(|()| total)
}

fn in_maps(schema: &Schema<Content>, mut bytes: &[u8]) -> usize {
    let fields = std::iter::from_fn(|| schema.next(&mut bytes));
    let fields = fields.filter_map(|(_, field, content)| field.zip(content));
    let own = |(field, content): (&Field<_>, &[u8])| match (field.note, &field.message) {
        (Content::Mask | Content::Costs, _) => content.len(),
        (Content::Fixed, Some(inner)) => in_maps(inner, content),
        _ => 0,
    };
    fields.map(own).sum()
}

/// Each ends in a byte under 0x80. Sums that fit a byte let a vector instruction take more at once.
fn count_varints(packed: &[u8]) -> usize {
    let count = |chunk: &[u8]| chunk.iter().map(|byte| u8::from(*byte < 0x80)).sum::<u8>();
    packed.chunks(128).map(|chunk| usize::from(count(chunk))).sum()
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};
    use prost::Message;

    use super::*;
    use crate::{
        limits::Limit,
        oracle::cases,
        service::{proto, schema::CONTRACT},
    };

    fn batch_size() -> DecodedSize {
        DecodedSize::new(&CONTRACT.get_message_by_name("knight.v1.BatchMinMovesRequest").unwrap())
    }

    #[test]
    fn each_list_of_messages_has_a_check_and_each_field_of_bytes_is_accounted_for() {
        let found = std::cell::RefCell::new(std::collections::BTreeSet::new());
        let note = |field: &FieldDescriptor| {
            let is_packed_into_varints = !matches!(
                field.kind(),
                Kind::Double
                    | Kind::Float
                    | Kind::Fixed32
                    | Kind::Fixed64
                    | Kind::Sfixed32
                    | Kind::Sfixed64
                    | Kind::String
                    | Kind::Bytes
                    | Kind::Message(_)
            );
            if field.kind() == Kind::Bytes
                || field.is_map()
                || (field.is_list() && !is_packed_into_varints)
            {
                found.borrow_mut().insert(field.full_name().to_owned());
            }
        };
        let service = CONTRACT.services().next().unwrap();
        service.methods().for_each(|method| _ = Schema::new(&method.input(), &note));
        let kept_as_they_are =
            ["blocked_mask_sha256", "costs_sha256"].map(|name| format!("knight.v1.Board.{name}"));
        let known = LISTS
            .iter()
            .map(|(name, _)| *name)
            .chain([MASK, COSTS])
            .map(String::from)
            .chain(kept_as_they_are);
        assert_eq!(found.into_inner(), known.collect());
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
