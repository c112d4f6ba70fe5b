//! A request may be as long as its map needs, and no longer than 16 MiB apart from that.

use knight_solver::proto::{Board, FindRoutesRequest};
use prost::Message;
use serde_json::{Value, json};
use tonic::{Code, codec::CompressionEncoding};

use crate::{
    binary::{assert_prints, file},
    harness::*,
    oracle::Puzzle,
};

const SIDE: usize = 4200;

/// One move, which costs 7, on a level of 19 MiB.
fn request() -> FindRoutesRequest {
    let request = routes(&Puzzle::knight(&[SIDE as i64; 2]), &[1, 1], &[2, 3]);
    let (mut blocked_mask, costs) = (vec![0; SIDE * SIDE / 8], vec![7; SIDE * SIDE]);
    blocked_mask[SIDE] = 1;
    let board = Board { blocked_mask, costs, ..request.board.clone().unwrap() };
    FindRoutesRequest { board: Some(board), ..request }
}

#[tokio::test]
async fn a_large_level_is_taken_in_every_protocol_with_memory_to_match_its_size() {
    let server = Server::patient(|solver| solver.work_bytes = 200 * MIB).await;
    for mut client in [server.client(), server.client().send_compressed(CompressionEncoding::Gzip)]
    {
        assert_eq!(client.find_routes(request()).await.unwrap().into_inner().routes[0].cost, 7);
    }
    let post = async |kind, body: Vec<u8>| {
        let target = "POST /knight.v1.KnightSolver/FindRoutes";
        http(server.address, target, &[("content-type", kind)], body).await
    };
    assert_eq!(post("application/proto", request().encode_to_vec()).await.status(), 200);
    // Three costs of 7, in base64.
    let board = json!({ "rows": SIDE, "cols": SIDE, "costs": "BwcH".repeat(SIDE * SIDE / 3) });
    let body = json!({ "board": board, "starts": [1, 1], "targets": [2, 3] });
    let reply = post("application/json", body.to_string().into()).await;
    assert_eq!(serde_json::from_slice::<Value>(reply.body()).unwrap()["routes"][0]["cost"], "7");
}

#[tokio::test]
async fn it_makes_no_room_for_other_fields_and_is_charged_to_the_work_memory() {
    let server = Server::patient(|_| {}).await;
    let padded = FindRoutesRequest { targets: vec![FAR; 2 * MIB], ..request() };
    assert_fails(server.routes(padded).await, Code::ResourceExhausted, "the limit is 16.0 MiB");
    let cramped = Server::patient(|solver| solver.work_bytes = 16 * MIB).await;
    assert_fails(cramped.routes(request()).await, Code::ResourceExhausted, "--work-memory");
}

#[tokio::test]
async fn a_length_alone_gets_no_more_memory_than_a_request_without_a_map() {
    let server = Server::start().await;
    let (bare, _connection) = Bare::connect(server.address).await;
    let header = [&[0][..], &129_000_000_u32.to_be_bytes()].concat();
    let _call = bare.send("MinMoves", &[], header, false).await.unwrap();
    let charged = async || metric(server.address, "knight_work_memory_bytes").await as usize;
    until(async || charged().await > 16 * MIB).await;
    assert!(charged().await < 50 * MIB);
}

#[tokio::test]
async fn the_command_line_takes_it_in_process() {
    let folder = tempfile::tempdir().unwrap();
    let costs = file(&folder, "costs.txt", ("7".repeat(SIDE) + "\n").repeat(SIDE));
    let line = format!("route {SIDE}x{SIDE} 1,1 2,3 --costs {costs} --plain");
    assert_prints(&line, "1,1 to 2,3 costs 7 in 1 move: 2,3").await;
}
