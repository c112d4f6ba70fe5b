//! A socket that reads ahead: to tell HTTP/2 from HTTP/1, and to keep to HTTP/2's [`Pace`].

use std::{
    io::{self, IoSlice},
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf};

use super::pace::{Pace, Round};

const HTTP2_PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

pub(super) struct Socket<S> {
    socket: S,
    ahead: Bytes,
    /// `None` for HTTP/1.
    pace: Option<Pace>,
}

impl<S: AsyncRead + Unpin> Socket<S> {
    /// Reads until the bytes are either HTTP/2's preface or something else.
    pub(super) async fn greet(mut socket: S) -> io::Result<Self> {
        let mut first = Vec::with_capacity(HTTP2_PREFACE.len());
        while first.len() < HTTP2_PREFACE.len() && HTTP2_PREFACE.starts_with(&first) {
            if socket.read_buf(&mut first).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let pace = first.starts_with(HTTP2_PREFACE).then(|| Pace::after(HTTP2_PREFACE.len()));
        Ok(Self { socket, ahead: first.into(), pace })
    }

    /// `None` for HTTP/1.
    pub(super) fn round(&self) -> Option<Round> {
        self.pace.as_ref().map(|pace| pace.round.clone())
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Socket<S> {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let Self { socket, ahead, pace } = self.get_mut();
        if pace.as_ref().is_some_and(|pace| pace.round.is_full()) {
            return Poll::Pending;
        }
        let mut admit = |bytes: &[u8]| pace.as_mut().map_or(bytes.len(), |pace| pace.admit(bytes));
        if ahead.is_empty() {
            let start = buffer.filled().len();
            ready!(Pin::new(socket).poll_read(cx, buffer))?;
            let end = start + admit(&buffer.filled()[start..]);
            *ahead = Bytes::copy_from_slice(&buffer.filled()[end..]);
            buffer.set_filled(end);
        } else {
            let len = admit(&ahead[..ahead.len().min(buffer.remaining())]);
            buffer.put_slice(&ahead.split_to(len));
        }
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Socket<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(cx)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::server::memory::charges::FRAMES_A_ROUND;

    #[test]
    fn a_round_ends_after_as_many_frames_however_the_bytes_are_read() {
        let mut bytes = HTTP2_PREFACE.to_vec();
        let mut starts = Vec::new();
        for len in [0_u32, 1, 300, 70_000, 22].into_iter().cycle().take(3 * FRAMES_A_ROUND) {
            starts.push(bytes.len());
            bytes.extend(&len.to_be_bytes()[1..]);
            bytes.resize(bytes.len() + 6 + len as usize, 0xff);
        }
        for cut in [1, 2, 7, 4096, bytes.len()] {
            let mut socket = Socket::greet(&bytes[..]).now_or_never().unwrap().unwrap();
            let (mut read, mut piece) = (Vec::<u8>::new(), vec![0; cut]);
            for round in starts.chunks(FRAMES_A_ROUND) {
                socket.round().unwrap().begin();
                while let Some(Ok(len @ 1..)) = socket.read(&mut piece).now_or_never() {
                    read.extend(&piece[..len]);
                }
                // It stops once it knows the length of the round's last frame.
                assert!(read == bytes[..round[FRAMES_A_ROUND - 1] + 3], "in pieces of {cut}");
            }
        }
    }
}
