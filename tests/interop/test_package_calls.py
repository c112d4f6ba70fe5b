"""Every call of the Python package, blocking and with asyncio."""

import inspect
import pickle
import re
import select
import socket
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import grpc
import numpy as np
import oracle
import pandas as pd
import pytest

import knight_solver as ks
from knight_solver import Board, Move, Piece, Query
from knight_solver._call import SERVICE

CHESS = (8, 8)


@pytest.mark.parametrize("shape", [(7, 9), (101, 150)])
def test_a_map_in_any_memory_layout_gives_the_oracles_field(solver, shape):
    walls = oracle.maze(*shape)
    expected = oracle.field(walls)
    strided = np.repeat(walls, 2, axis=1)[:, ::2]
    listed = Board(*shape).edited(blocked=np.argwhere(walls) + 1)
    for board in (walls, np.asfortranarray(walls), strided, Board.from_map(walls.tolist()), listed):
        np.testing.assert_array_equal(solver.distance_field(board, (1, 1)), expected)
    counts = np.bincount(expected[expected >= 0])
    np.testing.assert_array_equal(solver.squares_at_distance(walls, (1, 1)), counts)


def test_distances_take_any_board_piece_and_method(solver):
    assert solver.min_moves((6, 6), (1, 1), np.array([4, 5]), method="bidirectional") == 3
    assert solver.min_moves((3, 3), (1, 1), (2, 2)) == -1
    assert solver.min_moves(Board.infinite(), (0, 0), (2 * 10**17, -(10**17))) == 10**17
    assert solver.min_moves_batch(Board.infinite(3), (0, 0, 0), (0, 4, 2)).tolist() == [2]
    box = np.zeros((4, 5, 6), bool)
    box[0, 1, 2] = True
    moves = solver.distance_field(box, (1, 1, 1))
    assert (moves.shape, moves[0, 1, 2], moves[0, 2, 1]) == ((4, 5, 6), -1, 1)
    for camel in ("camel", Piece(leaps=[(1, 3)])):
        assert solver.min_moves(CHESS, (1, 1), (2, 4), piece=camel) == 1
    lame = Piece(moves=[Move((2, 1), over=[(1, 0)])])
    boards = [CHESS, Board(*CHESS).edited(blocked=(2, 1))]
    assert [solver.min_moves(board, (1, 1), (3, 2), piece=lame) for board in boards] == [1, -1]
    assert solver.cache_stats().capacity_bytes == 512 << 20


def test_a_piece_made_from_iterators_stays_itself(solver):
    walker = Piece(moves=map(Move, [(1, 0), (0, 1)]))
    assert [solver.min_moves(CHESS, (1, 1), (8, 8), piece=walker) for _ in range(2)] == [14, 14]
    lame = Piece(moves=[Move(iter((2, 1)), over=iter([(1, 0)]))])
    assert solver.min_moves(Board(*CHESS).edited(blocked=(2, 1)), (1, 1), (3, 2), piece=lame) == -1


def test_edits_apply_in_order(solver):
    walls = oracle.maze(12, 12)
    board, random = Board.from_map(walls), np.random.default_rng(1759)
    for _ in range(30):
        blocked, freed = random.integers(2, 7, (2, 4, 2))
        board = board.edited(blocked=blocked, freed=freed)
        walls[tuple(freed.T - 1)], walls[tuple(blocked.T - 1)] = False, True
        assert np.array_equal(solver.distance_field(board, (1, 1)), oracle.field(walls))
    for empty in (Board(4, 4, 4), Board.infinite(3)):
        board = empty.edited(blocked=(1, 2, 3))
        boards = board, board.edited(freed=(1, 2, 3))
        assert [solver.min_moves(board, (1, 1, 1), (1, 2, 3)) for board in boards] == [-1, 1]


def test_a_query_can_be_pickled_for_another_process(solver):
    board = Board.from_map(np.zeros((100, 100), bool)).edited(blocked=(2, 4))
    query = Query(board, (1, 1), (2, 4), piece=Piece(leaps=[(1, 3)]))
    [answer] = solver.stream_min_moves([pickle.loads(pickle.dumps(query))])
    assert answer.moves == -1


def test_settings_at_their_edges(serve, connect):
    _, address = serve()
    assert connect(address, timeout=float("inf")).count_walks(CHESS, np.int64(0)).walks == 64
    with pytest.raises(ks.DeadlineExceeded, match=r"timeout=0\.05"):
        connect(address, timeout=0.05).hitting_time((1500, 1500), (1, 1), (9, 9))
    with pytest.raises(ks.InvalidRequest, match=r"^token must be one line of printable ASCII$"):
        connect(address, token="old\nnew").cache_stats()
    with pytest.raises(ks.InvalidRequest, match="affinity must be"):
        connect(address).with_options(affinity="niveau-é").cache_stats()


def test_paths(solver):
    path = solver.shortest_path(CHESS, (1, 1), (8, 8), count_paths=True)
    assert (path.moves, path.number_of_paths, path.squares.shape) == (6, 108, (7, 2))
    listed = [squares.tolist() for squares in solver.list_paths(CHESS, (1, 1), (8, 8))]
    assert len(listed) == 108 and path.squares.tolist() in listed
    assert len(list(solver.list_paths(CHESS, (1, 1), (8, 8), limit=5))) == 5
    via = solver.shortest_path(CHESS, (1, 1), (4, 7), via=[(3, 5), (2, 3)], any_order=True)
    assert via.squares.tolist() == [[1, 1], [2, 3], [3, 5], [4, 7]]
    none = solver.shortest_path((3, 3), (1, 1), (2, 2))
    assert (none.moves, none.squares.shape, none.number_of_paths) == (-1, (0, 2), None)


def test_long_batches_are_split_and_joined_in_order(solver):
    walls = oracle.maze(40, 50)
    free, expected = oracle.free_squares(walls), oracle.field(walls)
    many = free[np.random.default_rng(1).integers(len(free), size=260_000)]
    moves = oracle.at(expected, many)
    np.testing.assert_array_equal(solver.min_moves_batch(walls, (1, 1), many), moves)
    np.testing.assert_array_equal(solver.min_moves_batch(walls, many, [(1, 1)]), moves)
    np.testing.assert_array_equal(solver.min_moves_batch(walls, np.ones_like(many), many), moves)
    ends = np.array([(1, 1), (2, 3)])
    table = np.stack([moves, oracle.at(oracle.field(walls, (2, 3)), many)])
    np.testing.assert_array_equal(solver.min_moves_table(walls, ends, many), table)
    np.testing.assert_array_equal(solver.min_moves_table(walls, many, ends), table.T)
    assert solver.min_moves_batch(walls, (1, 1), []).shape == (0,)
    assert solver.min_moves_table(walls, ends, []).shape == (2, 0)
    many[250_007] = 0
    with pytest.raises(ks.InvalidRequest, match=r"^targets\[250007\] \(0, 0\) is off") as bad:
        solver.min_moves_batch(walls, (1, 1), many)
    assert (bad.value.field, bad.value.index) == ("targets[250007].row", 250_007)


def test_good_rows_come_beside_the_bad_and_progress_rises_to_one(solver):
    walls = oracle.maze(40, 50)
    wall, free = np.argwhere(walls)[0] + 1, oracle.free_squares(walls)
    starts, targets = np.array([(1, 1), wall, (1, 1)]), np.concatenate([free, [(41, 1)]])
    row = [*oracle.at(oracle.field(walls), free), -2]
    bad, shares = [], []
    table = solver.min_moves_table(walls, starts, targets, on_error=bad.append)
    assert table.tolist() == [row, [-2] * len(row), row]
    assert [(error.index, error.field) for error in bad[:2]] == [
        ((0, len(free)), f"targets[{len(free)}].row"),
        ((1, 0), "starts[1]"),
    ]
    bad.clear()
    ends = np.repeat(starts, len(targets), axis=0), np.tile(targets, (3, 1))
    moves = solver.min_moves_batch(walls, *ends, progress=shares.append, on_error=bad.append)
    np.testing.assert_array_equal(moves, table.ravel())
    assert [error.index for error in bad] == np.flatnonzero(moves == -2).tolist()
    assert len(shares) > 1 and shares == sorted(shares) and shares[-1] == 1


def test_a_bad_square_is_refused_before_the_pairs_ahead_of_it_are_worked_on(solver):
    walls = oracle.maze(300, 300)
    starts = oracle.free_squares(walls)[:1000]
    starts[-1] = np.argwhere(walls)[0] + 1
    with pytest.raises(ks.InvalidRequest, match=r"starts\[999\] .* is blocked"):
        solver.min_moves_table(walls, starts, starts[:5])
    assert solver.cache_stats().entries == 1
    opened = Board.from_map(walls).edited(freed=starts[-1])
    assert not solver.min_moves_batch(opened, starts, starts).any()


def test_columns_of_nullable_integers_are_squares(solver):
    frame = pd.DataFrame({"row": [2, 8, None], "col": [3, 8, 1]}, dtype="Int64")
    assert solver.min_moves_batch(CHESS, (1, 1), frame.dropna()).tolist() == [1, 6]
    assert solver.min_moves(CHESS, (1, 1), frame.iloc[1]) == 6
    with pytest.raises(ks.InvalidRequest, match="none missing"):
        solver.min_moves_batch(CHESS, (1, 1), frame)


def test_a_field_is_filled_in_place(solver):
    board = Board(2000, 2000).edited(blocked=(9, 9))
    tracemalloc.start()
    field = solver.distance_field(board, (1, 1))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (field[8, 8], field[-1, -1]) == (-1, 1334) and peak < 1.2 * field.nbytes


def test_a_level_may_be_larger_than_any_other_request(solver):
    costs = np.full((4200, 4200), 2, np.uint8)
    level = Board.from_map(np.eye(4200, k=1, dtype=bool), costs=costs)
    assert solver.find_routes(level, (1, 1), (3, 2))[0].cost == 2


def test_a_batch_of_huge_coordinates_is_split_by_its_size(solver):
    far = np.full((120_000, 8), 10**18)
    assert not solver.min_moves_batch(Board.infinite(8), far, far).any()


def test_a_cost_field_goes_by_weights_and_changed_costs(solver):
    walls = np.zeros((3, 3), bool)
    walls[:2, 1] = True
    # The example in python-tcod's documentation of dijkstra2d.
    for piece in ("wazir*2+ferz*3", Piece(leaps=[(0, 1, 2), (1, 1, 3)])):
        field = solver.cost_field(walls, starts=(1, 1), piece=piece)
        assert field.costs.tolist() == [[0, -1, 10], [2, -1, 8], [4, 5, 7]]
    row = Board(1, 3).with_changed_costs([(1, 2), (1, 3)], 9).with_changed_costs((1, 3), [200])
    right = Piece(moves=[Move((0, 1), weight=255)])
    field = solver.cost_field(row, targets=(1, 3), piece=right, next_moves=True)
    assert field.costs.tolist() == [[209 * 255, 200 * 255, 0]]
    assert (field.next_moves.tolist(), field.offsets.tolist()) == ([[0, 0, -1]], [[0, 1]])
    assert solver.min_moves(row, (1, 1), (1, 3), piece=right) == 2
    with pytest.raises(ks.InvalidRequest, match="weight"):
        Piece(leaps=[(1, 2, 0)])


def test_each_unit_has_its_own_reach_and_captures(solver):
    board = Board(8, 8).edited(blocked=[(2, 3), (3, 2)])
    reach = solver.reach(board, [(1, 1), (8, 8)], max_cost=1, captures=(2, 3), each_start=True)
    assert reach.start_indexes.tolist() == [0, 0, 1, 1, 1]
    assert reach.squares[:2].tolist() == [[1, 1], [2, 3]]


def test_the_calls_that_get_costs_are_those_that_the_contract_names():
    contract = (Path(__file__).parents[2] / "proto/knight/v1/solver.proto").read_text()
    named = re.search(r"Only (.*) go by costs", contract).group(1)
    limited = [own.name for own in SERVICE.methods if "max_cost" in own.input_type.fields_by_name]
    assert limited == re.findall(r"[A-Z]\w+", named)


def test_routes_and_reach_go_by_costs(solver):
    costs = np.full((40, 40), 3.0)
    costs[1, 2] = 200
    level = Board.from_map(costs=costs)
    [route] = solver.find_routes(level, (1, 1), (4, 4))
    assert (route.cost, route.moves, route.target) == (6, 2, None)
    assert route.squares.tolist() == [[3, 2], [4, 4]]
    [route] = solver.find_routes(level, (1, 1), [(2, 3), (4, 4)], nearest=True, steps=1)
    assert (route.target, route.squares.tolist()) == (1, [[3, 2]])
    guarded = level.edited(blocked=(3, 2))
    for capture, cost in [(True, 3), (False, -1)]:
        assert solver.find_routes(guarded, (1, 1), (3, 2), capture=capture)[0].cost == cost
    assert solver.find_routes(level, (1, 1), (4, 4), max_cost=5)[0].moves == -1
    reach = solver.reach(level, (1, 1), max_cost=5)
    assert (reach.squares.tolist(), reach.costs.tolist()) == ([[1, 1], [3, 2]], [0, 3])
    opened = Board.from_map(np.ones((100, 100), bool)).edited(freed=[(1, 1), (2, 3)])
    assert solver.reach(opened, (1, 1)).squares.tolist() == [[1, 1], [2, 3]]


def test_masked_squares_are_blocked(solver):
    walls = oracle.maze(12, 12)
    expected, free = oracle.field(walls), np.zeros(walls.shape, bool)
    upper = walls & (np.arange(12) < 6)[:, None]
    terrain = np.ma.masked_invalid(np.where(walls, np.nan, 1))
    for board in (
        np.ma.array(free, mask=walls),
        Board.from_map(costs=terrain),
        Board.from_map(costs=list(terrain)),
        Board.from_map(costs=np.ma.masked_equal(1 - walls, 0)),
        Board.from_map(upper, costs=np.ma.array(np.ones(walls.shape), mask=walls & ~upper)),
    ):
        reach = solver.reach(board, (1, 1))
        assert len(reach.costs) == (expected >= 0).sum()
        np.testing.assert_array_equal(reach.costs, oracle.at(expected, reach.squares))


def test_a_cost_of_zero_means_what_blocked_says(solver):
    costs = np.full(CHESS, 3)
    costs[1, 2] = 0
    for blocked, cost in [(costs == 0, -1), (np.zeros(costs.shape, bool), 0)]:
        [route] = solver.find_routes(Board.from_map(blocked, costs=costs), (1, 1), (2, 3))
        assert route.cost == cost


def test_tours(solver):
    board = (200, 200)
    tour = solver.find_tour(board, closed=True, start=(3, 4))
    assert tour and (tour.length, tour.method) == (40_000, "divide_and_conquer")
    assert solver.verify_tour(board, tour.squares) == ks.TourCheck(True, True, "", None)
    stretch = solver.find_tour(board, closed=True, start=(3, 4), offset=30_000, limit=5)
    np.testing.assert_array_equal(stretch.squares, tour.squares[30_000:30_005])
    check = solver.verify_tour(board, np.delete(tour.squares, 20_000, axis=0))
    assert not check and check.position == 20_001
    ended = solver.find_tour((5, 5), start=(1, 1), end=(5, 5), method="exact_search")
    assert ended.squares[[0, -1]].tolist() == [[1, 1], [5, 5]]
    none = solver.find_tour((4, 4))
    assert not none and none.verdict == "impossible" and none.reason
    guesses = []
    assert solver.count_tours((6, 6), closed=True, progress=guesses.append) == 9862
    assert guesses[-1] == 1


def test_the_whole_board(solver):
    assert solver.diameter((2, 3)) == ks.Diameter(1, (1, 1), (2, 3), False)
    assert solver.diameter((8, 8, 8), piece="wazir").moves == 21
    ring = [[0, 15, 12], [15, np.inf, 7], [12, 7, 16]]
    np.testing.assert_allclose(solver.hitting_time_field((3, 3), (1, 1)), ring, rtol=1e-9)
    times = solver.hitting_time_field((150, 200), [(1, 1), (150, 199)])
    assert np.argwhere(times == 0).tolist() == [[0, 0], [149, 198]]
    assert solver.hitting_time_field(CHESS, until_illegal=True)[0, 0] == pytest.approx(1.952525)
    cover = solver.simulate_walks((3, 3), (1, 1), cover=True)
    assert abs(cover.mean_moves - 28) < 5 * cover.standard_error
    tours = [solver.find_tour(CHESS, method="plain_warnsdorff", seed=seed) for seed in (1, 1, 2)]
    assert {tour.method for tour in tours} == {"plain_warnsdorff"}
    assert tours[0].squares.tolist() == tours[1].squares.tolist() != tours[2].squares.tolist()


def test_walks(solver):
    assert solver.return_time(CHESS, (1, 1)) == ks.ReturnTime(168, Fraction(168), 168, 2)
    assert solver.return_time((3, 3), (2, 2)).exact is None
    # The rim of 3 x 3 is a cycle of eight.
    assert solver.hitting_time((3, 3), (1, 1), (3, 3)) == pytest.approx(16)
    simulation = solver.simulate_walks((3, 3), (1, 1), (3, 3), walks=4000, seed=7)
    assert abs(simulation.mean_moves - 16) < 5 * simulation.standard_error
    assert simulation.walks == 4000
    # More digits than `int` reads.
    assert solver.count_walks((3, 3), 20_000, start=(1, 1)).walks == 2**20_000
    assert solver.count_walks(CHESS, 1, start=(1, 1)) == ks.WalkCount(2, 0.25)


def test_a_stream_mixes_boards_and_pieces_and_a_bad_query_fails_alone(solver):
    board = Board(*CHESS)
    queries = [
        Query(board, (1, 1), (2, 4), piece="camel"),
        Query(board, (1, 1), (2, 4)),
        Query(board, (9, 1), (2, 4)),
        Query((3, 3), (1, 1), (2, 2)),
        Query(board, (1, 1), (2, 2)),
    ]
    answers = list(solver.stream_min_moves(queries))
    assert [answer.query for answer in answers] == queries
    assert [answer.moves for answer in answers if not answer.error] == [1, 2, -1, 4]
    with pytest.raises(ks.InvalidRequest, match="off the 8 x 8 board"):
        _ = answers[2].moves
    assert list(solver.stream_min_moves([])) == []


def test_a_stream_goes_from_batches_to_single_queries_and_back(solver):
    near = [Query(CHESS, (1, 1), (row % 10, 2)) for row in range(1500)]
    odd = [
        Query(CHESS, (1, 1), (2, 4), piece="camel+zebra", method="formula"),
        Query(CHESS, (1, 1), (2, 3, 1)),
        Query(Board.infinite(), (0, 0, 0), (0, 4, 2)),
    ]
    answers = list(solver.stream_min_moves([*near, *odd, *near, Query((0, 8), (1, 1), (1, 1))]))
    outcomes = [answer.error.field if answer.error else answer.moves for answer in answers]
    column = ["target.row", 3, 4, 1, 2, 3, 4, 3, 4, "target.row"] * 150
    assert outcomes == [*column, "method", "target.layers", 2, *column, "board.rows"]


def test_an_error_among_the_queries_comes_after_the_earlier_answers(solver):
    def queries():
        yield Query(CHESS, (1, 1), (8, 8))
        yield (CHESS, (1, 1), (8, 8))

    answers = solver.stream_min_moves(queries())
    assert next(answers).moves == 6
    with pytest.raises(TypeError, match="Query objects"):
        next(answers)


def test_the_servers_errors_are_exceptions_with_values(solver):
    with pytest.raises(ks.InvalidRequest, match="off the 8 x 8 board") as invalid:
        solver.min_moves(CHESS, (0, 1), (1, 1))
    assert pickle.loads(pickle.dumps(invalid.value)).field == "start.row"
    with pytest.raises(ks.LimitExceeded) as past:
        solver.distance_field((10**5, 10**5), (1, 1))
    assert (past.value.limit, past.value.most, past.value.asked) == ("array_squares", 10**8, 10**10)
    endless = (4, 10**18), (1, 1), (1, 10**18)
    with pytest.raises(ks.DeadlineExceeded):
        solver.with_options(timeout=0.2).min_moves(*endless, method="iterative_deepening")


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda _: Board.from_map(np.eye(8, dtype=int)), "must be boolean"),
        (lambda _: Board.from_map(costs=np.full(CHESS, 256)), "0 to 255"),
        (lambda _: Board.from_map(costs=np.full(CHESS, 1.5)), "whole numbers"),
        (lambda _: Board.from_map(costs=np.full(CHESS, np.nan)), "whole numbers"),
        (lambda _: Board.from_map(np.ones((2, 8), bool), costs=np.ones((8, 2))), "one shape"),
        (lambda _: Board.from_map(costs=np.eye(8)), r"blocked=\(costs == 0\)"),
        (lambda solver: solver.reach(CHESS, np.nonzero([[0, 0], [1, 1]])), "np.argwhere"),
        (lambda solver: solver.reach(CHESS, np.ma.masked_equal([(1, 1), (2, 3)], 3)), "masked"),
        (lambda solver: solver.reach(CHESS, [np.ma.masked_equal((2, 3), 3)]), "masked"),
        (lambda solver: solver.min_moves(CHESS, (1, 1), np.ma.masked_equal((2, 3), 3)), "target"),
        (lambda _: Board(8), "two or more sides"),
        (lambda solver: solver.min_moves("8x8", (1, 1), (2, 3)), "must be a Board"),
        (lambda solver: solver.min_moves(CHESS, (1.5, 1), (2, 3)), "start must be"),
        (lambda solver: solver.min_moves(CHESS, (1, 1), (2**63, 3)), "target must be"),
        (lambda solver: solver.min_moves(CHESS, (1, 1), (2, 3), method="magic"), "one of bfs"),
        (lambda solver: solver.min_moves(CHESS, (1, 1), (2, 3), piece=(1, 2)), "or a Piece"),
        (lambda solver: solver.min_moves_batch(CHESS, (1, 1), np.ones((2, 4), int)), r"\(2, 4\)"),
        (lambda solver: solver.min_moves_batch(CHESS, (1, 1), [(1, 2), (3,)]), "differ in length"),
        (lambda solver: solver.min_moves_batch(CHESS, (1, 1), [(1.5, 2)]), "integers"),
        (lambda solver: solver.min_moves_batch(CHESS, [(1, 1)] * 2, [(1, 1)] * 3), "as many"),
        (lambda solver: solver.min_moves_batch(CHESS, (1, 1), {(2, 3)}), "not a set"),
        (lambda solver: solver.reach(CHESS, (1, 1), max_cost=-1), "max_cost must be"),
        (lambda solver: solver.find_routes(CHESS, (1, 1), (2, 3), steps=2**32), "steps must be"),
        (lambda solver: solver.simulate_walks(CHESS, (1, 1), walks=0), "walks must be"),
        (lambda solver: solver.count_walks(CHESS, 1e3), "moves must be"),
        (lambda _: Piece(moves=[]), "needs leaps, moves or a name"),
        (lambda _: Piece(moves=[(2, 1)]), "moves such as"),
        (lambda _: Move((2, 1), over=(1, 0)), "is written as"),
        (lambda _: Move((2, 1), over=[(1, 0, 0)]), "another length"),
    ],
)
def test_what_could_be_misread_is_refused_before_it_is_sent(mistake, words):
    client = ks.Client()
    client.close()
    with pytest.raises(ks.InvalidRequest, match=words):
        mistake(client)


def test_tls_and_the_token(serve, connect, pems, tmp_path):
    ca, pem = pems
    token = tmp_path / "token"
    token.write_text("open-sesame\n")
    flags = f"--tls-cert={pem}", f"--tls-key={pem}", f"--tls-client-ca={ca}"
    _, address = serve(*flags, f"--token-file={token}")
    tls = {"ca_cert": ca, "client_cert": pem, "client_key": pem}
    assert connect(address, token=token.read_text, **tls).min_moves(CHESS, (1, 1), (8, 8)) == 6
    with pytest.raises(ks.Unauthenticated, match="the token is wrong"):
        connect(f"https://{address}", token="other", **tls).cache_stats()
    with pytest.raises(ks.Unavailable, match=address):
        connect(address, ca_cert=ca, attempts=1).cache_stats()


def test_a_token_leaves_this_machine_in_the_clear_only_if_the_address_says_so():
    # A client connects at its first call, and these make none.
    for address in ("solver.invalid:1", "192.0.2.1:1", "[2001:db8::1]:1", "localhost.invalid:1"):
        with pytest.raises(ValueError, match="in the clear"):
            ks.Client(address, token="open-sesame")
        ks.Client(address)
        for scheme in ("http", "https"):
            ks.Client(f"{scheme}://{address}", token="open-sesame")
    for address in ("localhost:1", "LOCALHOST", "127.0.0.2:1", "[::1]:1", "[::1]"):
        ks.Client(address, token="open-sesame")
    for address in ("game.localhost:1", "localhost.:1", "[::ffff:127.0.0.1]:1", "unix:/run/knight"):
        ks.Client(address, token="open-sesame")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "dns:///localhost", "ipv4:127.0.0.1"])
def test_a_call_to_this_machine_passes_by_the_environments_proxy(serve, host):
    address = serve()[1].replace("127.0.0.1", host)
    client = f"ks.Client({address!r}, token='open-sesame', timeout=5)"
    program = f"import knight_solver as ks; print({client}.min_moves((8, 8), (1, 1), (8, 8)))"
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        variables = {"https_proxy": f"http://127.0.0.1:{proxy.getsockname()[1]}"}
        assert subprocess.check_output([sys.executable, "-c", program], env=variables) == b"6\n"
        assert not select.select([proxy], [], [], 0)[0]


def test_threads_that_start_together_open_one_channel(serve, monkeypatch):
    opened, dial = [], grpc.insecure_channel

    def slow_dial(*arguments):
        opened.append(arguments)
        time.sleep(0.1)
        return dial(*arguments)

    monkeypatch.setattr(grpc, "insecure_channel", slow_dial)
    with ks.Client(serve()[1]) as solver, ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: solver.min_moves(CHESS, (1, 1), (8, 8)), range(8))) == {6}
    assert len(opened) == 1


def test_help_shows_a_methods_own_arguments_and_text():
    for client in (ks.Client(), ks.AsyncClient()):
        assert list(inspect.signature(client.min_moves).parameters)[:2] == ["board", "start"]
        assert "fewest moves" in client.min_moves.__doc__
