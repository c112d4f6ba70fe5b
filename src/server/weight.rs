//! Works out what a message will take once decoded, without decoding it.
//!
//! Two bytes on the wire can become a 40-byte struct, and prost has no cap on elements.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_reflect::{Kind, MessageDescriptor};

use crate::{
    board::too_many_blocked, error::Result, limits::MAX_LISTED_BLOCKED, piece::too_many_leaps,
};

/// A list's element in a vector that doubles as it grows, and its copy in domain types.
const MESSAGE_BYTES: usize = 192;
const NUMBER_BYTES: usize = 16;

/// The fields of a message that can take more memory than a fixed amount.
pub(super) struct Shape(Vec<Field>);

struct Field {
    number: u32,
    name: String,
    content: Content,
}

enum Content {
    Message(Shape),
    Numbers,
    Bytes,
}

impl Shape {
    /// For a message type that does not contain itself.
    pub(super) fn of(message: &MessageDescriptor) -> Self {
        let fields = message.fields().filter_map(|field| {
            let content = match field.kind() {
                Kind::Message(inner) => Content::Message(Self::of(&inner)),
                Kind::Bytes | Kind::String => Content::Bytes,
                _ => field.is_list().then_some(Content::Numbers)?,
            };
            Some(Field { number: field.number(), name: field.name().to_owned(), content })
        });
        Self(fields.collect())
    }

    /// An upper bound on the memory of the decoded message. Weighing stops at malformed bytes, as
    /// decoding will.
    pub(super) fn weigh(&self, mut bytes: &[u8]) -> Result<usize> {
        let (mut weight, mut elements) = (0, 0);
        let mut list = "";
        while let Ok((number, wire_type)) = decode_key(&mut bytes) {
            let field = self.0.iter().find(|field| field.number == number);
            if wire_type != WireType::LengthDelimited {
                weight += if field.is_some() { NUMBER_BYTES } else { 0 };
                match skip_field(wire_type, number, &mut bytes, DecodeContext::default()) {
                    Ok(()) => continue,
                    Err(_) => break,
                }
            }
            let len = decode_varint(&mut bytes).ok().and_then(|len| usize::try_from(len).ok());
            let Some(content) = len.and_then(|len| bytes.split_off(..len)) else { break };
            let Some(field) = field else { continue };
            weight += match &field.content {
                Content::Bytes => content.len(),
                Content::Numbers => {
                    NUMBER_BYTES * content.iter().filter(|byte| **byte < 0x80).count()
                }
                Content::Message(shape) => {
                    (elements, list) = (elements + 1, &field.name);
                    MESSAGE_BYTES + shape.weigh(content)?
                }
            };
        }
        // The service would refuse these too, but only after decoding millions of elements.
        match list {
            "blocked" if elements > MAX_LISTED_BLOCKED => Err(too_many_blocked(elements)),
            "leaps" if elements > MAX_LISTED_BLOCKED => Err(too_many_leaps()),
            _ => Ok(weight),
        }
    }
}
