//! The bearer tokens, one of which each call to the solver must have.

use std::{io::Read, path::Path, sync::Arc};

use encoding_rs_io::DecodeReaderBytes;
use http::{HeaderMap, header::AUTHORIZATION};
use tonic::Status;

use super::watched::{Files, Watched};

const SHORT: usize = 16;

/// Kept as hashes, whose comparison takes constant time and gives away no length.
pub(crate) struct Tokens(Watched<Arc<[blake3::Hash]>>);

impl Tokens {
    pub(crate) async fn follow(path: &Path) -> Result<Self, String> {
        Watched::follow("tokens", vec![path.into()], hashes, Some(sound_hashes)).await.map(Self)
    }

    /// The future completes when the call's token is revoked.
    pub(crate) fn authenticate(
        &self,
        headers: &HeaderMap,
    ) -> Result<impl Future<Output = ()> + use<>, Status> {
        let header = headers.get(AUTHORIZATION);
        let parts = header.and_then(|header| header.as_bytes().split_at_checked("bearer ".len()));
        let bearer = parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer "));
        match bearer.map(|(_, token)| blake3::hash(token.trim_ascii())) {
            Some(given) if self.0.current().contains(&given) => {
                Ok(self.0.until(move |tokens| !tokens.contains(&given)))
            }
            Some(_) => Err(Status::unauthenticated("the token is wrong")),
            None => Err(Status::unauthenticated(
                "this server wants a token, in the header `authorization: Bearer TOKEN`",
            )),
        }
    }
}

/// The tokens in a token file, or for each line that is none, what is wrong. It is never empty.
///
/// A `#` starts a comment, unless it is inside a word: cutting a token there would shorten it.
pub fn tokens_in(path: &Path, contents: &[u8]) -> Vec<Result<String, String>> {
    let fault = |fault: &str| {
        let rule = "must hold the tokens alone, one a line, in printable ASCII without spaces";
        Err(format!("{} {rule}; {fault}", path.display()))
    };
    let mut text = Vec::new();
    // Reading from memory can't fail.
    _ = DecodeReaderBytes::new(contents).read_to_end(&mut text);
    let token = |(number, line): (usize, &str)| {
        let mut words = line.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
        let word = words.next()?;
        Some(match word.bytes().all(|byte| byte.is_ascii_graphic()) && words.next().is_none() {
            true => Ok(word.to_owned()),
            false => fault(&format!("line {number} is not one")),
        })
    };
    let tokens: Vec<_> =
        (1..).zip(String::from_utf8_lossy(&text).lines()).filter_map(token).collect();
    if tokens.is_empty() { vec![fault("it has none")] } else { tokens }
}

fn hashes(files: &Files) -> Result<Arc<[blake3::Hash]>, String> {
    let (path, contents) = &files[0];
    let tokens = tokens_in(path, contents).into_iter().collect::<Result<Vec<_>, _>>()?;
    if tokens.len() > 1 && tokens.iter().any(|token| token.len() < SHORT) {
        tracing::warn!("a token is short enough to guess; was one wrapped?");
    }
    Ok(sound_hashes(files))
}

/// A token that is no longer in the file is revoked, whatever else is wrong with that.
fn sound_hashes(files: &Files) -> Arc<[blake3::Hash]> {
    let tokens = files.iter().flat_map(|(path, contents)| tokens_in(path, contents));
    tokens.flatten().map(|token| blake3::hash(token.as_bytes())).collect()
}
