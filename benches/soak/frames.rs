//! Clients that never read, and send the frames that cost a server most.
//! They write HTTP/2 by hand, since a library would join small frames or buffer them all.

use std::{io, time::Duration};

use futures_util::future::try_join_all;
use knight_solver::proto;
use prost::Message;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpStream, tcp::OwnedWriteHalf},
    sync::mpsc,
    time::sleep,
};

use crate::{Trial, check, common::boards::query};

const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RESET: u8 = 3;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
/// Of a type that servers must ignore.
const FILLER: u8 = 0xf0;
const ACK: u8 = 1;
const END_HEADERS: u8 = 4;
/// A little under the window that the server gives each stream.
const WINDOW: usize = 250 << 10;

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    let len = (payload.len() as u32).to_be_bytes();
    [&len[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
}

fn opening(stream: u32) -> Vec<u8> {
    let fields = [
        (":method", "POST"),
        (":scheme", "http"),
        (":path", "/knight.v1.KnightSolver/StreamMinMoves"),
        ("content-type", "application/grpc"),
    ];
    let literal = |text: &str| [&[text.len() as u8], text.as_bytes()].concat();
    let fields = fields.map(|(name, value)| [vec![0], literal(name), literal(value)].concat());
    frame(HEADERS, END_HEADERS, stream, &fields.concat())
}

fn chess_query(has_board: bool) -> proto::MinMovesRequest {
    let board = proto::Board { rows: 8, cols: 8, ..Default::default() };
    query(has_board.then_some(board), [1, 1], [8, 8])
}

fn streamed_query(has_board: bool) -> Vec<u8> {
    let query = Some(chess_query(has_board));
    let message = proto::StreamMinMovesRequest { id: 1, query }.encode_to_vec();
    [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat()
}

/// A connection of `StreamMinMoves` calls, each of which takes 100 bytes of replies and no more.
struct Deaf {
    socket: OwnedWriteHalf,
    streams: u32,
    pongs: mpsc::UnboundedReceiver<()>,
}

impl Deaf {
    async fn connect(trial: &Trial, streams: u32) -> io::Result<Self> {
        let (input, mut socket) = TcpStream::connect(&trial.server.address).await?.into_split();
        let (pong, pongs) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut input = BufReader::new(input);
            let mut head = [0; 9];
            while input.read_exact(&mut head).await.is_ok() {
                let len = u32::from_be_bytes([0, head[0], head[1], head[2]]);
                _ = input.read_exact(&mut vec![0; len as usize]).await;
                if head[3..5] == [PING, ACK] {
                    _ = pong.send(());
                }
            }
        });
        socket.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").await?;
        socket.write_all(&frame(SETTINGS, 0, 0, &[0, 4, 0, 0, 0, 100])).await?;
        let mut deaf = Self { socket, streams, pongs };
        deaf.until_taken().await?;
        deaf.socket.write_all(&frame(SETTINGS, ACK, 0, &[])).await?;
        deaf.on_each(1, opening).await?;
        // More slowly than they are answered, until the replies are stuck.
        for count in 0..40 {
            deaf.on_each(1, |stream| frame(DATA, 0, stream, &streamed_query(count == 0))).await?;
            sleep(Duration::from_millis(20)).await;
        }
        Ok(deaf)
    }

    async fn on_each(&mut self, times: usize, frames: impl Fn(u32) -> Vec<u8>) -> io::Result<()> {
        let all: Vec<_> = (0..self.streams).flat_map(|at| frames(2 * at + 1)).collect();
        for _ in 0..times {
            self.socket.write_all(&all).await?;
        }
        Ok(())
    }

    /// Fails if the server has cut the connection off.
    async fn until_taken(&mut self) -> io::Result<()> {
        self.socket.write_all(&frame(PING, 0, 0, &[0; 8])).await?;
        self.pongs.recv().await.ok_or(io::ErrorKind::ConnectionAborted.into())
    }
}

/// Runs `flood` on each connection, and keeps them all open.
async fn flooded(
    trial: Trial,
    [connections, streams]: [u32; 2],
    flood: impl AsyncFn(&mut Deaf) -> io::Result<()>,
) -> bool {
    let floods = try_join_all((0..connections).map(async |_| {
        let mut deaf = Deaf::connect(&trial, streams).await?;
        flood(&mut deaf).await?;
        deaf.until_taken().await.map(|()| deaf)
    }));
    let floods = floods.await;
    let answer = trial.server.client().await.min_moves(chess_query(true)).await;
    let moves = answer.map(|answer| answer.into_inner().moves);
    check(floods.is_ok(), format!("connections left open: {:?}", floods.as_ref().map(Vec::len)))
        & check(matches!(moves, Ok(6)), format!("a query beside them: {moves:?}"))
        & trial.kept_its_bound()
}

pub(crate) async fn one_query_a_frame(threads: usize) -> bool {
    let message = streamed_query(false);
    flooded(Trial::new(threads, [16, 256], &[]), [7, 128], async |deaf| {
        deaf.on_each(WINDOW / message.len(), |stream| frame(DATA, 0, stream, &message)).await
    })
    .await
}

pub(crate) async fn one_byte_a_frame(threads: usize) -> bool {
    let message = streamed_query(false);
    let bytes = |stream, filler: &[u8]| -> Vec<u8> {
        let byte = |&byte| [&frame(DATA, 0, stream, &[byte]), filler].concat();
        message.iter().flat_map(byte).collect()
    };
    flooded(Trial::new(threads, [16, 16], &[]), [4, 4], async |deaf| {
        // Each of these is alone in its read buffer.
        deaf.on_each(100, |stream| bytes(stream, &frame(FILLER, 0, 0, &[0; 8000]))).await?;
        deaf.on_each(WINDOW / message.len() - 100, |stream| bytes(stream, &[])).await
    })
    .await
}

pub(crate) async fn cancelled_at_once(threads: usize) -> bool {
    const CANCEL: [u8; 4] = [0, 0, 0, 8];
    let call = |at: u32| [opening(2 * at + 1), frame(RESET, 0, 2 * at + 1, &CANCEL)].concat();
    let calls: Vec<_> = (0..500_000).flat_map(call).collect();
    flooded(Trial::new(threads, [16, 16], &[]), [8, 0], async |deaf| {
        deaf.socket.write_all(&calls).await
    })
    .await
}
