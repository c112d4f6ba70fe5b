//! Limits how many HTTP/2 frames h2 is given at a time.
//!
//! h2 reads all that a socket has before it returns, and never shrinks its table of waiting frames.
//! A flood of tiny ones would make that table many times the size of the bytes.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use crate::server::memory::charges::FRAMES_A_ROUND;

/// A 24-bit length, then a type, flags and a stream.
const FRAME_HEADER: usize = 9;
const LENGTH: usize = 3;

/// Counts the frames that have been read. Once it is full, the socket is pending and wakes nobody, so
/// its reader must begin another round.
#[derive(Clone, Default)]
pub(super) struct Round(Arc<Progress>);

#[derive(Default)]
struct Progress {
    frames: AtomicUsize,
    has_heard: AtomicBool,
}

impl Round {
    pub(super) fn begin(&self) {
        self.0.frames.store(0, Relaxed);
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.frames.load(Relaxed) == FRAMES_A_ROUND
    }

    /// Whether any bytes have come since this was last asked.
    pub(super) fn has_heard_more(&self) -> bool {
        self.0.has_heard.swap(false, Relaxed)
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
        Self { round: Round::default(), skip: preface, length: 0, length_bytes: 0 }
    }

    /// How many of the connection's next `bytes` belong to this round.
    pub(super) fn admit(&mut self, bytes: &[u8]) -> usize {
        self.round.0.has_heard.store(true, Relaxed);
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
                self.round.0.frames.fetch_add(1, Relaxed);
            }
        }
        at
    }
}
