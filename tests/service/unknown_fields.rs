//! A field that the server does not know is refused, since it may change the question.

use futures_util::{StreamExt, stream};
use knight_solver::proto::{self, stream_min_moves_response::Result as Reply};
use prost::{Message, encoding};
use tonic::{Request, client::Grpc};
use tonic_prost::ProstCodec;

use crate::{harness::*, oracle::Puzzle};

/// Field 99, a number, inside the messages at this path of field numbers.
fn unknown_within(path: &[u32]) -> Vec<u8> {
    let mut bytes = Vec::new();
    match path {
        [] => encoding::uint32::encode(99, &1, &mut bytes),
        [outer, inner @ ..] => encoding::bytes::encode(*outer, &unknown_within(inner), &mut bytes),
    }
    bytes
}

fn good() -> proto::MinMovesRequest {
    query(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8])
}

#[tokio::test]
async fn every_call_refuses_an_unknown_field() {
    let server = Server::start().await;
    let (bare, _connection) = Bare::connect(server.address).await;
    let files = prost_types::FileDescriptorSet::decode(proto::FILE_DESCRIPTOR_SET).unwrap().file;
    let methods = files.iter().flat_map(|file| &file.service).flat_map(|service| &service.method);
    let methods: Vec<_> = methods.filter(|method| !method.name().starts_with("Stream")).collect();
    assert!(methods.len() >= 14);
    for method in methods {
        let call = bare.send(method.name(), &[], enveloped(0, &unknown_within(&[])), true).await;
        let words = format!("unknown field 99 in {}", &method.input_type()[1..]);
        assert_invalid::<()>(Err(call.unwrap().status().await.unwrap()), "99", &words);
    }
}

#[tokio::test]
async fn it_is_found_at_any_depth_and_in_any_message_of_a_call() {
    let server = Server::start().await;
    let (bare, _connection) = Bare::connect(server.address).await;
    let status = async |method, body| {
        Err::<(), _>(bare.send(method, &[], body, true).await.unwrap().status().await.unwrap())
    };
    for (path, field, message) in [
        (&[1][..], "board.99", "Board"),
        (&[2], "start.99", "Square"),
        (&[4], "piece.99", "Piece"),
        (&[4, 1], "piece.leaps.99", "Leap"),
        (&[4, 2], "piece.moves.99", "Move"),
    ] {
        let body = enveloped(0, &[good().encode_to_vec(), unknown_within(path)].concat());
        assert_invalid(status("MinMoves", body).await, field, &format!("in knight.v1.{message};"));
    }
    let first = proto::VerifyTourRequest { board: good().board, ..Default::default() };
    let parts = [first.encode_to_vec(), unknown_within(&[])].map(|part| enveloped(0, &part));
    assert_invalid(status("VerifyTour", parts.concat()).await, "99", "VerifyTourRequest");
}

/// A streamed query as a later client might write it: the second `query` is merged into the first.
#[derive(Clone, PartialEq, Message)]
struct LaterRequest {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(bytes = "vec", repeated, tag = "2")]
    query: Vec<Vec<u8>>,
}

#[tokio::test]
async fn on_a_stream_it_fails_its_query_and_those_that_lean_on_its_board() {
    let server = Server::start().await;
    let bare = || bare_query(&[1, 1], &[8, 8]);
    let queries = [
        (good(), None, Ok(6)),
        (bare(), Some(&[2][..]), Err("start.99")),
        (bare(), None, Ok(6)),
        (good(), Some(&[1]), Err("board.99")),
        (bare(), None, Err("board.99")),
        (good(), None, Ok(6)),
    ];
    let requests = (1..).zip(&queries).map(|(id, (query, path, _))| LaterRequest {
        id,
        query: [query.encode_to_vec()].into_iter().chain(path.map(unknown_within)).collect(),
    });
    let mut client = Grpc::new(server.channel.clone());
    client.ready().await.unwrap();
    let replies = client.streaming(
        Request::new(stream::iter(requests.collect::<Vec<_>>())),
        "/knight.v1.KnightSolver/StreamMinMoves".parse().unwrap(),
        ProstCodec::<_, proto::StreamMinMovesResponse>::new(),
    );
    let replies: Vec<_> = replies.await.unwrap().into_inner().map(Result::unwrap).collect().await;
    assert!(replies.iter().map(|reply| reply.id).eq(1..=6));
    for (reply, (.., expected)) in replies.iter().zip(queries) {
        match reply.result.as_ref().unwrap() {
            Reply::Answer(answer) => assert_eq!(Ok(answer.moves), expected),
            Reply::Error(error) => assert_eq!(Err(error.field.as_str()), expected),
        }
    }
}

#[tokio::test]
async fn on_a_stream_of_batches_it_fails_its_batch() {
    let server = Server::start().await;
    let chess = batch(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8]).encode_to_vec();
    let requests = [vec![chess.clone(), unknown_within(&[2])], vec![chess]];
    let mut client = Grpc::new(server.channel.clone());
    client.ready().await.unwrap();
    let replies = client.streaming(
        Request::new(stream::iter(requests.map(|query| LaterRequest { id: 0, query }))),
        "/knight.v1.KnightSolver/StreamBatchMinMoves".parse().unwrap(),
        ProstCodec::<_, proto::StreamBatchMinMovesResponse>::new(),
    );
    let replies: Vec<_> = replies.await.unwrap().into_inner().map(Result::unwrap).collect().await;
    let [refused, answered] = replies.try_into().unwrap();
    assert_eq!(refused.error.unwrap().field, "piece.99");
    assert_eq!(answered.moves.unwrap().numbers(), [6]);
}

#[tokio::test]
async fn connect_and_grpc_web_refuse_it_too() {
    let server = Server::start().await;
    let post = async |kind, body: Vec<u8>| {
        let target = "POST /knight.v1.KnightSolver/MinMoves";
        let reply = http(server.address, target, &[("content-type", kind)], body).await;
        format!("{reply:?}").replace("%20", " ")
    };
    let message = [good().encode_to_vec(), unknown_within(&[4])].concat();
    for (kind, body) in
        [("application/grpc-web", enveloped(0, &message)), ("application/proto", message)]
    {
        let reply = post(kind, body).await;
        assert!(reply.contains("unknown field 99 in knight.v1.Piece"), "{reply}");
    }
}
