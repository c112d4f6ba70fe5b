//! The fields that each request may have, and a walk over its bytes that does not decode them.

use std::sync::LazyLock;

use foldhash::HashMap;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_reflect::{DescriptorPool, FieldDescriptor, MessageDescriptor};

use super::proto::FILE_DESCRIPTOR_SET;
use crate::error::Error;

pub(crate) static CONTRACT: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(FILE_DESCRIPTOR_SET).expect("build.rs wrote it"));

/// By each message's name within the package.
static REQUESTS: LazyLock<HashMap<String, Schema>> = LazyLock::new(|| {
    let inputs = |service: prost_reflect::ServiceDescriptor| {
        service.methods().map(|own| own.input()).collect::<Vec<_>>()
    };
    let inputs = CONTRACT.services().flat_map(inputs);
    inputs.map(|input| (input.name().into(), Schema::new(&input, &|_| ()))).collect()
});

/// Reads the contract now, which would otherwise add a millisecond to the first call.
pub(super) fn load() {
    LazyLock::force(&REQUESTS);
}

/// The fields of one type of message, each with a note of type `T`.
pub(crate) struct Schema<T = ()> {
    /// As in `knight.v1.Piece`.
    name: String,
    /// Indexed by their numbers.
    fields: Vec<Option<Field<T>>>,
}

pub(crate) struct Field<T> {
    name: String,
    pub(crate) message: Option<Schema<T>>,
    pub(crate) note: T,
}

/// A field on the wire: its number, what it is if that is known, and its content if it has a length.
type Sent<'schema, 'a, T> = (u32, Option<&'schema Field<T>>, Option<&'a [u8]>);

impl<T> Schema<T> {
    /// For a type that does not contain itself.
    pub(crate) fn new(message: &MessageDescriptor, note: &impl Fn(&FieldDescriptor) -> T) -> Self {
        let field = |field: FieldDescriptor| Field {
            name: field.name().into(),
            message: field.kind().as_message().map(|inner| Self::new(inner, note)),
            note: note(&field),
        };
        let last = message.fields().map(|field| field.number()).max().unwrap_or(0);
        let fields = (0..=last).map(|number| message.get_field(number).map(field));
        Self { name: message.full_name().into(), fields: fields.collect() }
    }

    /// Takes the next field off `bytes`. `None` at the end, and at malformed bytes, where decoding stops too.
    /// A field that is cut short has what there is of it.
    #[inline(always)]
    pub(crate) fn next<'a>(&self, bytes: &mut &'a [u8]) -> Option<Sent<'_, 'a, T>> {
        if bytes.is_empty() {
            return None;
        }
        let (number, wire_type) = decode_key(bytes).ok()?;
        let content = match wire_type {
            WireType::Varint => decode_varint(bytes).ok().map(|_| None)?,
            WireType::LengthDelimited => {
                let len = decode_varint(bytes).ok()?.try_into().ok()?;
                Some(bytes.split_off(..bytes.len().min(len))?)
            }
            _ => skip_field(wire_type, number, bytes, DecodeContext::default())
                .ok()
                .map(|()| None)?,
        };
        Some((number, self.fields.get(number as usize).and_then(Option::as_ref), content))
    }
}

impl Schema {
    /// `None` for a reply, which a later server may add fields to.
    pub(super) fn of_request(name: &str) -> Option<&'static Self> {
        REQUESTS.get(name)
    }

    /// The error for the first unknown field, at any depth. prost would skip it, and the server would
    /// then answer another question than the one that was asked.
    pub(super) fn unknown_field(&self, mut bytes: &[u8]) -> Option<Error> {
        loop {
            let (number, field, content) = self.next(&mut bytes)?;
            let Some(field) = field else { return Some(self.refusal(number)) };
            if let (Some(inner), Some(content)) = (&field.message, content)
                && let Some(error) = inner.unknown_field(content)
            {
                return Some(error.within(&field.name));
            }
        }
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
