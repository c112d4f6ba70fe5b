//! A request's board, with the maps that it sends or names.

use ring::digest::{SHA256, digest};

use super::{proto, wire};
use crate::{
    error::{Error, ErrorKind, Result, fault},
    limits::{KIB, MAX_DIMENSIONS},
    model::{Board, Graph, check_dimensions},
    solver::{Layer, Solver},
    text::counted,
};

/// The dimensions of an infinite board: the start's or, without a usable one, the obstacles'.
pub(super) fn dimensions(board: Option<&proto::Board>, start: Option<&proto::Square>) -> usize {
    let squares = start.into_iter().chain(board.and_then(|board| board.blocked.first()));
    squares
        .map(|square| 2 + square.layers.len())
        .find(|&count| count <= MAX_DIMENSIONS)
        .unwrap_or(2)
}

/// Charged to the call that `solver` is serving.
pub(super) async fn graph(
    solver: &Solver,
    board: Option<proto::Board>,
    piece: Option<&proto::Piece>,
    start: Option<&proto::Square>,
) -> Result<Graph> {
    let dimensions = dimensions(board.as_ref(), start);
    let board = any_board(solver, wire::required("board", board)?, dimensions).await?;
    charged_graph(solver, board, piece).await
}

/// The same for a request with packed squares, which may state its `dimensions`.
pub(super) async fn packed_graph(
    solver: &Solver,
    board: Option<proto::Board>,
    piece: Option<&proto::Piece>,
    dimensions: u32,
) -> Result<Graph> {
    let stated = stated_dimensions(dimensions)?;
    let board = any_board(solver, wire::required("board", board)?, stated.unwrap_or(2)).await?;
    check_stated(&board, stated)?;
    charged_graph(solver, board, piece).await
}

pub(super) fn stated_dimensions(dimensions: u32) -> Result<Option<usize>> {
    (dimensions > 0).then(|| check_dimensions(dimensions as usize, "dimensions")).transpose()
}

pub(super) fn check_stated(board: &Board, dimensions: Option<usize>) -> Result<()> {
    let Some(count) = dimensions.filter(|&count| count != board.dimensions()) else {
        return Ok(());
    };
    let message =
        format!("dimensions is {count}, and the {board} board has {}", board.dimensions());
    Err(Error::invalid("dimensions", message))
}

async fn charged_graph(
    solver: &Solver,
    board: Board,
    piece: Option<&proto::Piece>,
) -> Result<Graph> {
    let graph = Graph::new(board, wire::piece(piece)?);
    solver.caller().memory.hold(graph.moves_bytes()).await?;
    Ok(graph)
}

/// Whether sorting and hashing it would hold up a network thread.
pub(super) fn is_large(board: &proto::Board) -> bool {
    board.blocked.len() + board.freed.len() + board.changed_costs.len() > 2048
        || board.blocked_mask.len() + board.costs.len() > 256 * KIB
}

/// Builds a large board off the network threads, but not on the compute pool: its answer may well
/// be in the cache.
pub(super) async fn any_board(
    solver: &Solver,
    wire: proto::Board,
    dimensions: usize,
) -> Result<Board> {
    if !is_large(&wire) {
        return board(solver, wire, dimensions);
    }
    // The call's memory goes with the task, which runs on if the call is dropped.
    let solver = solver.clone();
    let task = tokio::task::spawn_blocking(move || (board(&solver, wire, dimensions), solver));
    task.await.map_err(|_| fault())?.0
}

/// `dimensions` applies only if the board is infinite.
pub(super) fn board(solver: &Solver, mut wire: proto::Board, dimensions: usize) -> Result<Board> {
    let changes = std::mem::take(&mut wire.changed_costs);
    let board = with_maps(solver, wire, dimensions)?;
    if let Some(index) = changes.iter().position(|own| own.square.is_none() || own.cost > 255) {
        let field = |name| format!("board.changed_costs[{index}].{name}");
        wire::required(&field("square"), changes[index].square.as_ref())?;
        return Err(Error::invalid(
            field("cost"),
            format!("costs run from 0 to 255, not {}", changes[index].cost),
        ));
    }
    let squares = changes.iter().map(|own| {
        own.square.iter().flat_map(|at| [&at.row, &at.col].into_iter().chain(&at.layers))
    });
    let squares = board.listed("changed_costs", squares)?;
    board.with_cost_changes(&squares, changes.iter().map(|own| own.cost as u8))
}

fn with_maps(solver: &Solver, wire: proto::Board, dimensions: usize) -> Result<Board> {
    let open = open_board(&wire, dimensions)?;
    let listed = |name, squares: &[proto::Square]| {
        open.listed(name, squares.iter().map(|at| [&at.row, &at.col].into_iter().chain(&at.layers)))
    };
    let blocked = listed("blocked", &wire.blocked)?;
    let freed = listed("freed", &wire.freed)?;
    let board = match &wire.blocked_mask_sha256[..] {
        [] if wire.blocked_mask.is_empty() && !wire.costs_sha256.is_empty() => {
            Ok(open.clone().with_edits(&blocked, &freed))
        }
        [] => open.clone().with_obstacles(wire.blocked_mask, &blocked, &freed),
        hash => named_map(solver, &open, Layer::Mask, wire.blocked_mask, hash)
            .map(|map| map.with_edits(&blocked, &freed)),
    };
    let costed = match &wire.costs_sha256[..] {
        [] if wire.costs.is_empty() => return board,
        [] => open.with_costs(wire.costs),
        hash => named_map(solver, &open, Layer::Costs, wire.costs, hash),
    };
    let is_missing = |error: &Error| error.kind() == ErrorKind::NotFound;
    match (board, costed) {
        (Ok(board), Ok(costed)) => Ok(board.with_costs_of(&costed)),
        // So that one more try is enough.
        (Err(mask), Err(costs)) if is_missing(&mask) && is_missing(&costs) => {
            Err(not_found(Layer::Mask, "blocked_mask and costs"))
        }
        (Err(error), _) | (_, Err(error)) => Err(error),
    }
}

fn open_board(wire: &proto::Board, dimensions: usize) -> Result<Board> {
    if !wire.infinite {
        check_dimensions(2 + wire.layers.len(), "board.layers")?;
        return Board::new(&wire::coordinates(wire.rows, wire.cols, &wire.layers));
    }
    let set = [
        ("rows", wire.rows != 0),
        ("cols", wire.cols != 0),
        ("layers", !wire.layers.is_empty()),
        ("blocked_mask_sha256", !wire.blocked_mask_sha256.is_empty()),
        ("costs_sha256", !wire.costs_sha256.is_empty()),
    ];
    if let Some((name, _)) = set.iter().find(|(_, is_set)| *is_set) {
        return Err(Error::invalid(
            format!("board.{name}"),
            format!("an infinite board has no {name}; leave it unset"),
        ));
    }
    Board::infinite(dimensions)
}

/// The `open` board with one layer: `bytes`, which are then kept, or else what `hash` stands for.
fn named_map(
    solver: &Solver,
    open: &Board,
    layer: Layer,
    bytes: Vec<u8>,
    hash: &[u8],
) -> Result<Board> {
    let name = field_name(layer);
    let invalid = |fault: String| Error::invalid(format!("board.{name}_sha256"), fault);
    let Ok(hash) = <&[u8; 32]>::try_from(hash) else {
        let given = counted(hash.len(), "byte");
        return Err(invalid(format!(
            "{name}_sha256 has {given}; a SHA-256 has 32, not written in hex"
        )));
    };
    let is_its_hash = || digest(&SHA256, &bytes).as_ref() == hash;
    if !bytes.is_empty() && !is_its_hash() {
        return Err(invalid(format!("{name}_sha256 is not the SHA-256 of {name}")));
    }
    if let Some(map) = solver.kept_map(open, layer, hash) {
        return Ok(map);
    }
    if bytes.is_empty() && !is_its_hash() {
        return Err(not_found(layer, name));
    }
    let map = match layer {
        Layer::Mask => open.clone().with_mask(bytes),
        Layer::Costs => open.clone().with_costs(bytes),
    }?;
    solver.keep_map(&map, layer, hash);
    Ok(map)
}

fn field_name(layer: Layer) -> &'static str {
    match layer {
        Layer::Mask => "blocked_mask",
        Layer::Costs => "costs",
    }
}

fn not_found(first: Layer, names: &str) -> Error {
    let message = format!(
        "this replica does not have the {names} that the board names by hash; send the request again with the bytes too"
    );
    Error::not_found(format!("board.{}_sha256", field_name(first)), message)
}
