//! How long a request message may be. A board's mask and costs have an allowance of their own.

use crate::{
    error::{Error, Result},
    limits::{KIB, Limit, MAX_MAP_BYTES, MAX_REQUEST_BYTES},
    server::{memory::DecodedSize, protocol::Codec},
    text::byte_size,
};

/// No other string in a request is longer.
const LONGEST_NAME: usize = KIB;

/// The limit for messages of one type, in one codec.
#[derive(Clone, Copy)]
pub(super) struct RequestLimit<'a>(pub(super) &'a DecodedSize, pub(super) Codec);

impl RequestLimit<'_> {
    /// How much of a message to make room for before each [`Self::check`]. The first shows whether it has a map
    /// at all, and the last is more than any may have.
    pub(super) fn steps(self) -> impl Iterator<Item = usize> + use<> {
        let most = self.most();
        let doubled = (0..).map(|times| MAX_REQUEST_BYTES << times);
        doubled.take_while(move |&len| len < most).chain([most]).map(|len| len + 1)
    }

    /// By the length alone.
    pub(super) fn check_len(self, len: usize) -> Result<()> {
        if len <= self.most() { Ok(()) } else { Err(too_large(Some(len))) }
    }

    /// For a message or its first bytes. `len` is that of the whole, where it is known.
    pub(super) fn check(self, bytes: &[u8], len: Option<usize>) -> Result<()> {
        let in_maps = || match self {
            Self(sizes, Codec::Proto) => sizes.in_maps(bytes),
            Self(_, Codec::Json) => in_long_strings(bytes),
        };
        match bytes.len().checked_sub(MAX_REQUEST_BYTES) {
            Some(excess @ 1..) if excess > in_maps().min(self.most_in_maps()) => {
                Err(too_large(len))
            }
            _ => Ok(()),
        }
    }

    fn most(self) -> usize {
        MAX_REQUEST_BYTES + self.most_in_maps()
    }

    fn most_in_maps(self) -> usize {
        // JSON has them in base64.
        if self.1 == Codec::Json { MAX_MAP_BYTES.div_ceil(3) * 4 } else { MAX_MAP_BYTES }
    }
}

/// A guess at what is in maps, which holds until the JSON has become a binary message.
fn in_long_strings(json: &[u8]) -> usize {
    let mut quotes = memchr::memchr_iter(b'"', json);
    let lens = std::iter::from_fn(|| {
        let open = quotes.next()?;
        Some(quotes.next().unwrap_or(json.len()) - open - 1)
    });
    lens.filter(|&len| len > LONGEST_NAME).sum()
}

fn too_large(len: Option<usize>) -> Error {
    let words = len.map_or("more than is allowed".into(), |len| byte_size(len).to_string());
    Error::past(
        Limit::RequestBytes,
        len.map(|len| len as u64),
        format!("the request takes {words}"),
    )
}
