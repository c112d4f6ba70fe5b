//! The codec of the generated stubs: prost's, except that it refuses a request with an unknown field.

use std::cell::Cell;

use bytes::Buf;
use prost::{Message, Name};
use tonic::{
    Status,
    codec::{Codec, DecodeBuf, Decoder},
};
use tonic_prost::{ProstCodec, ProstDecoder, ProstEncoder};

use super::schema::Schema;
use crate::error::Error;

tokio::task_local! {
    /// tonic owns a stream's decoder and ends the stream at its first error, so a refusal that is to
    /// concern one message only is handed over here.
    static REFUSAL: Cell<Option<Error>>;
}

/// Runs `decode`, which reads at most one message. If that has an unknown field it is decoded all the
/// same, and the error comes beside it.
#[inline]
pub(super) fn with_refusal<T>(decode: impl FnOnce() -> T) -> (T, Option<Error>) {
    REFUSAL.sync_scope(Cell::new(None), || (decode(), REFUSAL.with(Cell::take)))
}

pub(super) struct StrictCodec<Sent, Read>(ProstCodec<Sent, Read>);

impl<Sent, Read> Default for StrictCodec<Sent, Read> {
    fn default() -> Self {
        Self(ProstCodec::new())
    }
}

impl<Sent: Message + 'static, Read: Name + Default + 'static> Codec for StrictCodec<Sent, Read> {
    type Encode = Sent;
    type Decode = Read;
    type Encoder = ProstEncoder<Sent>;
    type Decoder = StrictDecoder<Read>;

    fn encoder(&mut self) -> Self::Encoder {
        self.0.encoder()
    }

    fn decoder(&mut self) -> Self::Decoder {
        StrictDecoder { schema: Schema::of_request(Read::NAME), lenient: self.0.decoder() }
    }
}

pub(super) struct StrictDecoder<Read> {
    schema: Option<&'static Schema>,
    lenient: ProstDecoder<Read>,
}

impl<Read: Message + Default> Decoder for StrictDecoder<Read> {
    type Item = Read;
    type Error = Status;

    fn decode(&mut self, message: &mut DecodeBuf<'_>) -> Result<Option<Read>, Status> {
        debug_assert_eq!(message.chunk().len(), message.remaining());
        if let Some(error) = self.schema.and_then(|schema| schema.unknown_field(message.chunk())) {
            REFUSAL.try_with(|refusal| refusal.set(Some(error.clone()))).map_err(|_| error)?;
        }
        self.lenient.decode(message)
    }
}
