//! The bearer token that calls to the solver must have.

use std::path::Path;

use http::{HeaderMap, header::AUTHORIZATION};
use tonic::Status;

use super::watched::{Files, Watched};

/// Kept as its hash, whose comparison takes constant time and gives away no length.
pub(crate) struct Token(Watched<blake3::Hash>);

impl Token {
    pub(crate) fn load(path: &Path) -> Result<Self, String> {
        Watched::load(vec![path.into()], hash_of_token).map(Self)
    }

    pub(crate) fn refresh(&self) {
        self.0.refresh("token");
    }

    pub(crate) fn authenticate(&self, headers: &HeaderMap) -> Result<(), Status> {
        let header = headers.get(AUTHORIZATION);
        let parts = header.and_then(|header| header.as_bytes().split_at_checked("bearer ".len()));
        match parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer ")) {
            Some((_, given)) if blake3::hash(given.trim_ascii()) == self.0.current() => Ok(()),
            Some(_) => Err(Status::unauthenticated("the token is wrong")),
            None => Err(Status::unauthenticated(
                "this server wants a token, in the header `authorization: Bearer TOKEN`",
            )),
        }
    }
}

fn hash_of_token(files: &Files) -> Result<blake3::Hash, String> {
    let path = files[0].0.display();
    let token = files[0].1.trim_ascii();
    if token.is_empty() || !token.iter().all(u8::is_ascii_graphic) {
        return Err(format!("{path} must hold the token alone, in printable ASCII without spaces"));
    }
    Ok(blake3::hash(token))
}
