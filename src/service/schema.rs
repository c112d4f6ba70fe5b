//! The fields that each request may have.
//!
//! prost skips a field that it does not know, and a server that did so would answer another question
//! than the one that was asked.

use std::sync::LazyLock;

use foldhash::HashMap;
use prost::{
    Message,
    encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field},
};
use prost_types::{DescriptorProto, FileDescriptorSet};

use super::proto::FILE_DESCRIPTOR_SET;
use crate::error::Error;

/// The fields of one type of message.
pub(super) struct Schema {
    /// As in `knight.v1.Piece`.
    name: String,
    /// Indexed by their numbers.
    fields: Vec<Option<Field>>,
}

struct Field {
    name: String,
    message: Option<Schema>,
}

/// By each message's name within the package.
static REQUESTS: LazyLock<HashMap<String, Schema>> = LazyLock::new(|| {
    let files = FileDescriptorSet::decode(FILE_DESCRIPTOR_SET).expect("build.rs wrote it").file;
    let types = files.iter().flat_map(|file| {
        file.message_type.iter().map(|own| (format!(".{}.{}", file.package(), own.name()), own))
    });
    let types: HashMap<_, _> = types.collect();
    let methods = files.iter().flat_map(|file| &file.service).flat_map(|service| &service.method);
    let inputs = methods.map(|method| method.input_type());
    inputs.map(|name| (types[name].name().into(), Schema::new(name, &types))).collect()
});

impl Schema {
    /// `None` for a reply, which a later server may add fields to.
    pub(super) fn of_request(name: &str) -> Option<&'static Self> {
        REQUESTS.get(name)
    }

    /// For a type that does not contain itself.
    fn new(name: &str, types: &HashMap<String, &DescriptorProto>) -> Self {
        let declared = &types[name].field;
        let field = |number| {
            let field = declared.iter().find(|field| field.number() == number)?;
            let inner = Some(field.type_name()).filter(|inner| types.contains_key(*inner));
            Some(Field {
                name: field.name().into(),
                message: inner.map(|name| Self::new(name, types)),
            })
        };
        let last = declared.iter().map(|field| field.number()).max().unwrap_or(0);
        Self { name: name[1..].into(), fields: (0..=last).map(field).collect() }
    }

    /// The error for the first unknown field, at any depth. It stops at malformed bytes, as decoding will.
    pub(super) fn unknown_field(&self, mut bytes: &[u8]) -> Option<Error> {
        while !bytes.is_empty() {
            let (number, wire_type) = decode_key(&mut bytes).ok()?;
            let Some(Some(field)) = self.fields.get(number as usize) else {
                return Some(self.refusal(number));
            };
            match (wire_type, &field.message) {
                (WireType::Varint, _) => _ = decode_varint(&mut bytes).ok()?,
                (WireType::LengthDelimited, Some(inner)) => {
                    let len = decode_varint(&mut bytes).ok()?.try_into().ok()?;
                    if let Some(error) = inner.unknown_field(bytes.split_off(..len)?) {
                        return Some(error.within(&field.name));
                    }
                }
                _ => skip_field(wire_type, number, &mut bytes, DecodeContext::default()).ok()?,
            }
        }
        None
    }

    #[cold]
    fn refusal(&self, number: u32) -> Error {
        let message = format!(
            "unknown field {number} in {}; this server may be older than its client",
            self.name
        );
        Error::invalid(number.to_string(), message)
    }
}
