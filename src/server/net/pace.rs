//! Limits how many HTTP/2 frames h2 is given at a time.
//!
//! h2 reads all that a socket has before it returns, and never shrinks its table of waiting frames.
//! A flood of tiny ones would make that table many times the size of the bytes.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use crate::server::memory::charges::FRAMES_A_ROUND;

/// A 24-bit length, then a type, flags and a stream.
const FRAME_HEADER: usize = 9;
const LENGTH: usize = 3;

/// How many more frames may be read. A socket is pending once there are none, and wakes nobody, so
/// whoever reads from it must then begin another round.
#[derive(Clone)]
pub(super) struct Round(Arc<AtomicUsize>);

impl Round {
    pub(super) fn begin(&self) {
        self.0.store(FRAMES_A_ROUND, Relaxed);
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.load(Relaxed) == 0
    }
}

/// Follows where the frames in a connection's bytes begin.
pub(super) struct Pace {
    pub(super) round: Round,
    /// The bytes before the next frame.
    skip: usize,
    /// That frame's length, from as many of its bytes as have come.
    length: usize,
    length_bytes: usize,
}

impl Pace {
    pub(super) fn after(preface: usize) -> Self {
        Self {
            round: Round(Arc::new(FRAMES_A_ROUND.into())),
            skip: preface,
            length: 0,
            length_bytes: 0,
        }
    }

    /// How many of the connection's next `bytes` belong to this round.
    pub(super) fn admit(&mut self, bytes: &[u8]) -> usize {
        let mut at = 0;
        while !self.round.is_full() {
            let skipped = self.skip.min(bytes.len() - at);
            self.skip -= skipped;
            at += skipped;
            let Some(&byte) = bytes.get(at) else { break };
            at += 1;
            self.length = self.length << 8 | usize::from(byte);
            self.length_bytes = (self.length_bytes + 1) % LENGTH;
            if self.length_bytes == 0 {
                self.skip = FRAME_HEADER - LENGTH + std::mem::take(&mut self.length);
                self.round.0.fetch_sub(1, Relaxed);
            }
        }
        at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_ends_after_as_many_frames_however_the_bytes_are_cut() {
        let mut bytes = vec![0xff; 24];
        let mut starts = Vec::new();
        for len in [0_u32, 1, 300, 70_000, 22].into_iter().cycle().take(3 * FRAMES_A_ROUND) {
            starts.push(bytes.len());
            bytes.extend(&len.to_be_bytes()[1..]);
            bytes.resize(bytes.len() + 6 + len as usize, 0xff);
        }
        for cut in [1, 2, 7, 4096, bytes.len()] {
            let (mut pace, mut at) = (Pace::after(24), 0);
            for round in starts.chunks(FRAMES_A_ROUND) {
                pace.round.begin();
                while !pace.round.is_full() {
                    at += pace.admit(&bytes[at..bytes.len().min(at + cut)]);
                }
                assert_eq!(at, round[FRAMES_A_ROUND - 1] + LENGTH, "in pieces of {cut}");
            }
        }
    }
}
