from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DistanceMethod(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DISTANCE_METHOD_UNSPECIFIED: _ClassVar[DistanceMethod]
    DISTANCE_METHOD_BFS: _ClassVar[DistanceMethod]
    DISTANCE_METHOD_BIDIRECTIONAL: _ClassVar[DistanceMethod]
    DISTANCE_METHOD_FORMULA: _ClassVar[DistanceMethod]
    DISTANCE_METHOD_ITERATIVE_DEEPENING: _ClassVar[DistanceMethod]

class TourMethod(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TOUR_METHOD_UNSPECIFIED: _ClassVar[TourMethod]
    TOUR_METHOD_WARNSDORFF: _ClassVar[TourMethod]
    TOUR_METHOD_SQUARES_AND_DIAMONDS: _ClassVar[TourMethod]
    TOUR_METHOD_VANDERMONDE: _ClassVar[TourMethod]
    TOUR_METHOD_DIVIDE_AND_CONQUER: _ClassVar[TourMethod]
    TOUR_METHOD_EXACT_SEARCH: _ClassVar[TourMethod]
    TOUR_METHOD_PLAIN_WARNSDORFF: _ClassVar[TourMethod]

class TourVerdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TOUR_VERDICT_UNSPECIFIED: _ClassVar[TourVerdict]
    TOUR_VERDICT_FOUND: _ClassVar[TourVerdict]
    TOUR_VERDICT_IMPOSSIBLE: _ClassVar[TourVerdict]
    TOUR_VERDICT_UNDECIDED: _ClassVar[TourVerdict]
DISTANCE_METHOD_UNSPECIFIED: DistanceMethod
DISTANCE_METHOD_BFS: DistanceMethod
DISTANCE_METHOD_BIDIRECTIONAL: DistanceMethod
DISTANCE_METHOD_FORMULA: DistanceMethod
DISTANCE_METHOD_ITERATIVE_DEEPENING: DistanceMethod
TOUR_METHOD_UNSPECIFIED: TourMethod
TOUR_METHOD_WARNSDORFF: TourMethod
TOUR_METHOD_SQUARES_AND_DIAMONDS: TourMethod
TOUR_METHOD_VANDERMONDE: TourMethod
TOUR_METHOD_DIVIDE_AND_CONQUER: TourMethod
TOUR_METHOD_EXACT_SEARCH: TourMethod
TOUR_METHOD_PLAIN_WARNSDORFF: TourMethod
TOUR_VERDICT_UNSPECIFIED: TourVerdict
TOUR_VERDICT_FOUND: TourVerdict
TOUR_VERDICT_IMPOSSIBLE: TourVerdict
TOUR_VERDICT_UNDECIDED: TourVerdict

class Board(_message.Message):
    __slots__ = ("rows", "cols", "layers", "infinite", "blocked", "blocked_mask", "freed", "costs", "blocked_mask_sha256", "costs_sha256", "changed_costs")
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLS_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    INFINITE_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_MASK_FIELD_NUMBER: _ClassVar[int]
    FREED_FIELD_NUMBER: _ClassVar[int]
    COSTS_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_MASK_SHA256_FIELD_NUMBER: _ClassVar[int]
    COSTS_SHA256_FIELD_NUMBER: _ClassVar[int]
    CHANGED_COSTS_FIELD_NUMBER: _ClassVar[int]
    rows: int
    cols: int
    layers: _containers.RepeatedScalarFieldContainer[int]
    infinite: bool
    blocked: _containers.RepeatedCompositeFieldContainer[Square]
    blocked_mask: bytes
    freed: _containers.RepeatedCompositeFieldContainer[Square]
    costs: bytes
    blocked_mask_sha256: bytes
    costs_sha256: bytes
    changed_costs: _containers.RepeatedCompositeFieldContainer[SquareCost]
    def __init__(self, rows: _Optional[int] = ..., cols: _Optional[int] = ..., layers: _Optional[_Iterable[int]] = ..., infinite: _Optional[bool] = ..., blocked: _Optional[_Iterable[_Union[Square, _Mapping]]] = ..., blocked_mask: _Optional[bytes] = ..., freed: _Optional[_Iterable[_Union[Square, _Mapping]]] = ..., costs: _Optional[bytes] = ..., blocked_mask_sha256: _Optional[bytes] = ..., costs_sha256: _Optional[bytes] = ..., changed_costs: _Optional[_Iterable[_Union[SquareCost, _Mapping]]] = ...) -> None: ...

class SquareCost(_message.Message):
    __slots__ = ("square", "cost")
    SQUARE_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    square: Square
    cost: int
    def __init__(self, square: _Optional[_Union[Square, _Mapping]] = ..., cost: _Optional[int] = ...) -> None: ...

class IntArray(_message.Message):
    __slots__ = ("width", "data")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    width: int
    data: bytes
    def __init__(self, width: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

class Square(_message.Message):
    __slots__ = ("row", "col", "layers")
    ROW_FIELD_NUMBER: _ClassVar[int]
    COL_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    row: int
    col: int
    layers: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, row: _Optional[int] = ..., col: _Optional[int] = ..., layers: _Optional[_Iterable[int]] = ...) -> None: ...

class Piece(_message.Message):
    __slots__ = ("leaps", "moves", "name")
    LEAPS_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    leaps: _containers.RepeatedCompositeFieldContainer[Leap]
    moves: _containers.RepeatedCompositeFieldContainer[Move]
    name: str
    def __init__(self, leaps: _Optional[_Iterable[_Union[Leap, _Mapping]]] = ..., moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., name: _Optional[str] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ("offset", "over", "weight")
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    OVER_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    offset: _containers.RepeatedScalarFieldContainer[int]
    over: _containers.RepeatedScalarFieldContainer[int]
    weight: int
    def __init__(self, offset: _Optional[_Iterable[int]] = ..., over: _Optional[_Iterable[int]] = ..., weight: _Optional[int] = ...) -> None: ...

class Leap(_message.Message):
    __slots__ = ("a", "b", "weight")
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    a: int
    b: int
    weight: int
    def __init__(self, a: _Optional[int] = ..., b: _Optional[int] = ..., weight: _Optional[int] = ...) -> None: ...

class MinMovesRequest(_message.Message):
    __slots__ = ("board", "start", "target", "piece", "method")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    board: Board
    start: Square
    target: Square
    piece: Piece
    method: DistanceMethod
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., start: _Optional[_Union[Square, _Mapping]] = ..., target: _Optional[_Union[Square, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., method: _Optional[_Union[DistanceMethod, str]] = ...) -> None: ...

class MinMovesResponse(_message.Message):
    __slots__ = ("moves", "method", "cached")
    MOVES_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    CACHED_FIELD_NUMBER: _ClassVar[int]
    moves: int
    method: DistanceMethod
    cached: bool
    def __init__(self, moves: _Optional[int] = ..., method: _Optional[_Union[DistanceMethod, str]] = ..., cached: _Optional[bool] = ...) -> None: ...

class StreamMinMovesRequest(_message.Message):
    __slots__ = ("id", "query")
    ID_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    id: int
    query: MinMovesRequest
    def __init__(self, id: _Optional[int] = ..., query: _Optional[_Union[MinMovesRequest, _Mapping]] = ...) -> None: ...

class StreamMinMovesResponse(_message.Message):
    __slots__ = ("id", "answer", "error")
    ID_FIELD_NUMBER: _ClassVar[int]
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    id: int
    answer: MinMovesResponse
    error: QueryError
    def __init__(self, id: _Optional[int] = ..., answer: _Optional[_Union[MinMovesResponse, _Mapping]] = ..., error: _Optional[_Union[QueryError, _Mapping]] = ...) -> None: ...

class QueryError(_message.Message):
    __slots__ = ("code", "message", "field", "sentence", "exceeded_limit", "retry_after_ms")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    EXCEEDED_LIMIT_FIELD_NUMBER: _ClassVar[int]
    RETRY_AFTER_MS_FIELD_NUMBER: _ClassVar[int]
    code: int
    message: str
    field: str
    sentence: Sentence
    exceeded_limit: ExceededLimit
    retry_after_ms: int
    def __init__(self, code: _Optional[int] = ..., message: _Optional[str] = ..., field: _Optional[str] = ..., sentence: _Optional[_Union[Sentence, _Mapping]] = ..., exceeded_limit: _Optional[_Union[ExceededLimit, _Mapping]] = ..., retry_after_ms: _Optional[int] = ...) -> None: ...

class Sentence(_message.Message):
    __slots__ = ("parts",)
    class Part(_message.Message):
        __slots__ = ("words", "square")
        WORDS_FIELD_NUMBER: _ClassVar[int]
        SQUARE_FIELD_NUMBER: _ClassVar[int]
        words: str
        square: Square
        def __init__(self, words: _Optional[str] = ..., square: _Optional[_Union[Square, _Mapping]] = ...) -> None: ...
    PARTS_FIELD_NUMBER: _ClassVar[int]
    parts: _containers.RepeatedCompositeFieldContainer[Sentence.Part]
    def __init__(self, parts: _Optional[_Iterable[_Union[Sentence.Part, _Mapping]]] = ...) -> None: ...

class ExceededLimit(_message.Message):
    __slots__ = ("name", "most", "asked")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MOST_FIELD_NUMBER: _ClassVar[int]
    ASKED_FIELD_NUMBER: _ClassVar[int]
    name: str
    most: int
    asked: int
    def __init__(self, name: _Optional[str] = ..., most: _Optional[int] = ..., asked: _Optional[int] = ...) -> None: ...

class BatchMinMovesRequest(_message.Message):
    __slots__ = ("board", "piece", "starts", "targets", "all_pairs", "dimensions")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    ALL_PAIRS_FIELD_NUMBER: _ClassVar[int]
    DIMENSIONS_FIELD_NUMBER: _ClassVar[int]
    board: Board
    piece: Piece
    starts: _containers.RepeatedScalarFieldContainer[int]
    targets: _containers.RepeatedScalarFieldContainer[int]
    all_pairs: bool
    dimensions: int
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., starts: _Optional[_Iterable[int]] = ..., targets: _Optional[_Iterable[int]] = ..., all_pairs: _Optional[bool] = ..., dimensions: _Optional[int] = ...) -> None: ...

class BatchMinMovesResponse(_message.Message):
    __slots__ = ("moves",)
    MOVES_FIELD_NUMBER: _ClassVar[int]
    moves: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, moves: _Optional[_Iterable[int]] = ...) -> None: ...

class StreamBatchMinMovesRequest(_message.Message):
    __slots__ = ("id", "batch")
    ID_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    id: int
    batch: BatchMinMovesRequest
    def __init__(self, id: _Optional[int] = ..., batch: _Optional[_Union[BatchMinMovesRequest, _Mapping]] = ...) -> None: ...

class StreamBatchMinMovesResponse(_message.Message):
    __slots__ = ("id", "moves", "failed", "error", "last")
    ID_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    id: int
    moves: IntArray
    failed: _containers.RepeatedCompositeFieldContainer[PairError]
    error: QueryError
    last: bool
    def __init__(self, id: _Optional[int] = ..., moves: _Optional[_Union[IntArray, _Mapping]] = ..., failed: _Optional[_Iterable[_Union[PairError, _Mapping]]] = ..., error: _Optional[_Union[QueryError, _Mapping]] = ..., last: _Optional[bool] = ...) -> None: ...

class PairError(_message.Message):
    __slots__ = ("index", "error")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    index: int
    error: QueryError
    def __init__(self, index: _Optional[int] = ..., error: _Optional[_Union[QueryError, _Mapping]] = ...) -> None: ...

class ShortestPathRequest(_message.Message):
    __slots__ = ("board", "start", "target", "piece", "count_paths", "via", "any_order")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    COUNT_PATHS_FIELD_NUMBER: _ClassVar[int]
    VIA_FIELD_NUMBER: _ClassVar[int]
    ANY_ORDER_FIELD_NUMBER: _ClassVar[int]
    board: Board
    start: Square
    target: Square
    piece: Piece
    count_paths: bool
    via: _containers.RepeatedCompositeFieldContainer[Square]
    any_order: bool
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., start: _Optional[_Union[Square, _Mapping]] = ..., target: _Optional[_Union[Square, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., count_paths: _Optional[bool] = ..., via: _Optional[_Iterable[_Union[Square, _Mapping]]] = ..., any_order: _Optional[bool] = ...) -> None: ...

class ShortestPathResponse(_message.Message):
    __slots__ = ("moves", "path", "number_of_paths")
    MOVES_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    NUMBER_OF_PATHS_FIELD_NUMBER: _ClassVar[int]
    moves: int
    path: _containers.RepeatedCompositeFieldContainer[Square]
    number_of_paths: str
    def __init__(self, moves: _Optional[int] = ..., path: _Optional[_Iterable[_Union[Square, _Mapping]]] = ..., number_of_paths: _Optional[str] = ...) -> None: ...

class ListPathsRequest(_message.Message):
    __slots__ = ("board", "start", "target", "piece", "limit")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    board: Board
    start: Square
    target: Square
    piece: Piece
    limit: int
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., start: _Optional[_Union[Square, _Mapping]] = ..., target: _Optional[_Union[Square, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., limit: _Optional[int] = ...) -> None: ...

class ListPathsResponse(_message.Message):
    __slots__ = ("path",)
    PATH_FIELD_NUMBER: _ClassVar[int]
    path: _containers.RepeatedCompositeFieldContainer[Square]
    def __init__(self, path: _Optional[_Iterable[_Union[Square, _Mapping]]] = ...) -> None: ...

class FindRoutesRequest(_message.Message):
    __slots__ = ("board", "piece", "starts", "targets", "nearest", "capture", "max_cost", "steps", "dimensions")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    NEAREST_FIELD_NUMBER: _ClassVar[int]
    CAPTURE_FIELD_NUMBER: _ClassVar[int]
    MAX_COST_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    DIMENSIONS_FIELD_NUMBER: _ClassVar[int]
    board: Board
    piece: Piece
    starts: _containers.RepeatedScalarFieldContainer[int]
    targets: _containers.RepeatedScalarFieldContainer[int]
    nearest: bool
    capture: bool
    max_cost: int
    steps: int
    dimensions: int
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., starts: _Optional[_Iterable[int]] = ..., targets: _Optional[_Iterable[int]] = ..., nearest: _Optional[bool] = ..., capture: _Optional[bool] = ..., max_cost: _Optional[int] = ..., steps: _Optional[int] = ..., dimensions: _Optional[int] = ...) -> None: ...

class FindRoutesResponse(_message.Message):
    __slots__ = ("routes",)
    ROUTES_FIELD_NUMBER: _ClassVar[int]
    routes: _containers.RepeatedCompositeFieldContainer[Route]
    def __init__(self, routes: _Optional[_Iterable[_Union[Route, _Mapping]]] = ...) -> None: ...

class Route(_message.Message):
    __slots__ = ("cost", "moves", "target", "squares")
    COST_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    SQUARES_FIELD_NUMBER: _ClassVar[int]
    cost: int
    moves: int
    target: int
    squares: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, cost: _Optional[int] = ..., moves: _Optional[int] = ..., target: _Optional[int] = ..., squares: _Optional[_Iterable[int]] = ...) -> None: ...

class ReachRequest(_message.Message):
    __slots__ = ("board", "piece", "starts", "max_cost", "dimensions", "captures", "each_start")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    MAX_COST_FIELD_NUMBER: _ClassVar[int]
    DIMENSIONS_FIELD_NUMBER: _ClassVar[int]
    CAPTURES_FIELD_NUMBER: _ClassVar[int]
    EACH_START_FIELD_NUMBER: _ClassVar[int]
    board: Board
    piece: Piece
    starts: _containers.RepeatedScalarFieldContainer[int]
    max_cost: int
    dimensions: int
    captures: _containers.RepeatedScalarFieldContainer[int]
    each_start: bool
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., starts: _Optional[_Iterable[int]] = ..., max_cost: _Optional[int] = ..., dimensions: _Optional[int] = ..., captures: _Optional[_Iterable[int]] = ..., each_start: _Optional[bool] = ...) -> None: ...

class ReachResponse(_message.Message):
    __slots__ = ("squares", "costs", "start_indexes")
    SQUARES_FIELD_NUMBER: _ClassVar[int]
    COSTS_FIELD_NUMBER: _ClassVar[int]
    START_INDEXES_FIELD_NUMBER: _ClassVar[int]
    squares: _containers.RepeatedScalarFieldContainer[int]
    costs: _containers.RepeatedScalarFieldContainer[int]
    start_indexes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, squares: _Optional[_Iterable[int]] = ..., costs: _Optional[_Iterable[int]] = ..., start_indexes: _Optional[_Iterable[int]] = ...) -> None: ...

class CostFieldRequest(_message.Message):
    __slots__ = ("board", "piece", "starts", "targets", "max_cost", "next_moves")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    MAX_COST_FIELD_NUMBER: _ClassVar[int]
    NEXT_MOVES_FIELD_NUMBER: _ClassVar[int]
    board: Board
    piece: Piece
    starts: _containers.RepeatedScalarFieldContainer[int]
    targets: _containers.RepeatedScalarFieldContainer[int]
    max_cost: int
    next_moves: bool
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., starts: _Optional[_Iterable[int]] = ..., targets: _Optional[_Iterable[int]] = ..., max_cost: _Optional[int] = ..., next_moves: _Optional[bool] = ...) -> None: ...

class CostFieldResponse(_message.Message):
    __slots__ = ("costs", "next_moves", "offsets")
    COSTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_MOVES_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    costs: IntArray
    next_moves: IntArray
    offsets: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, costs: _Optional[_Union[IntArray, _Mapping]] = ..., next_moves: _Optional[_Union[IntArray, _Mapping]] = ..., offsets: _Optional[_Iterable[int]] = ...) -> None: ...

class DistanceFieldRequest(_message.Message):
    __slots__ = ("board", "start", "piece", "summary_only", "raw")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_ONLY_FIELD_NUMBER: _ClassVar[int]
    RAW_FIELD_NUMBER: _ClassVar[int]
    board: Board
    start: Square
    piece: Piece
    summary_only: bool
    raw: bool
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., start: _Optional[_Union[Square, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., summary_only: _Optional[bool] = ..., raw: _Optional[bool] = ...) -> None: ...

class DistanceFieldResponse(_message.Message):
    __slots__ = ("moves", "squares_at_distance", "raw_moves")
    MOVES_FIELD_NUMBER: _ClassVar[int]
    SQUARES_AT_DISTANCE_FIELD_NUMBER: _ClassVar[int]
    RAW_MOVES_FIELD_NUMBER: _ClassVar[int]
    moves: _containers.RepeatedScalarFieldContainer[int]
    squares_at_distance: _containers.RepeatedScalarFieldContainer[int]
    raw_moves: IntArray
    def __init__(self, moves: _Optional[_Iterable[int]] = ..., squares_at_distance: _Optional[_Iterable[int]] = ..., raw_moves: _Optional[_Union[IntArray, _Mapping]] = ...) -> None: ...

class DiameterRequest(_message.Message):
    __slots__ = ("board", "piece")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    board: Board
    piece: Piece
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ...) -> None: ...

class DiameterResponse(_message.Message):
    __slots__ = ("moves", "start", "target", "connected")
    MOVES_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    CONNECTED_FIELD_NUMBER: _ClassVar[int]
    moves: int
    start: Square
    target: Square
    connected: bool
    def __init__(self, moves: _Optional[int] = ..., start: _Optional[_Union[Square, _Mapping]] = ..., target: _Optional[_Union[Square, _Mapping]] = ..., connected: _Optional[bool] = ...) -> None: ...

class FindTourRequest(_message.Message):
    __slots__ = ("board", "piece", "start", "closed", "reachable_only", "method", "offset", "limit", "end", "raw", "seed")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    REACHABLE_ONLY_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    RAW_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    board: Board
    piece: Piece
    start: Square
    closed: bool
    reachable_only: bool
    method: TourMethod
    offset: int
    limit: int
    end: Square
    raw: bool
    seed: int
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., start: _Optional[_Union[Square, _Mapping]] = ..., closed: _Optional[bool] = ..., reachable_only: _Optional[bool] = ..., method: _Optional[_Union[TourMethod, str]] = ..., offset: _Optional[int] = ..., limit: _Optional[int] = ..., end: _Optional[_Union[Square, _Mapping]] = ..., raw: _Optional[bool] = ..., seed: _Optional[int] = ...) -> None: ...

class FindTourResponse(_message.Message):
    __slots__ = ("verdict", "reason", "method", "length", "squares", "sentence", "raw_squares")
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    SQUARES_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    RAW_SQUARES_FIELD_NUMBER: _ClassVar[int]
    verdict: TourVerdict
    reason: str
    method: TourMethod
    length: int
    squares: _containers.RepeatedScalarFieldContainer[int]
    sentence: Sentence
    raw_squares: IntArray
    def __init__(self, verdict: _Optional[_Union[TourVerdict, str]] = ..., reason: _Optional[str] = ..., method: _Optional[_Union[TourMethod, str]] = ..., length: _Optional[int] = ..., squares: _Optional[_Iterable[int]] = ..., sentence: _Optional[_Union[Sentence, _Mapping]] = ..., raw_squares: _Optional[_Union[IntArray, _Mapping]] = ...) -> None: ...

class VerifyTourRequest(_message.Message):
    __slots__ = ("board", "piece", "reachable_only", "squares")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    REACHABLE_ONLY_FIELD_NUMBER: _ClassVar[int]
    SQUARES_FIELD_NUMBER: _ClassVar[int]
    board: Board
    piece: Piece
    reachable_only: bool
    squares: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., reachable_only: _Optional[bool] = ..., squares: _Optional[_Iterable[int]] = ...) -> None: ...

class VerifyTourResponse(_message.Message):
    __slots__ = ("valid", "closed", "reason", "position", "sentence")
    VALID_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    valid: bool
    closed: bool
    reason: str
    position: int
    sentence: Sentence
    def __init__(self, valid: _Optional[bool] = ..., closed: _Optional[bool] = ..., reason: _Optional[str] = ..., position: _Optional[int] = ..., sentence: _Optional[_Union[Sentence, _Mapping]] = ...) -> None: ...

class CountToursRequest(_message.Message):
    __slots__ = ("board", "piece", "closed", "start", "end")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    board: Board
    piece: Piece
    closed: bool
    start: Square
    end: Square
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., closed: _Optional[bool] = ..., start: _Optional[_Union[Square, _Mapping]] = ..., end: _Optional[_Union[Square, _Mapping]] = ...) -> None: ...

class CountToursResponse(_message.Message):
    __slots__ = ("progress", "tours")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    TOURS_FIELD_NUMBER: _ClassVar[int]
    progress: float
    tours: str
    def __init__(self, progress: _Optional[float] = ..., tours: _Optional[str] = ...) -> None: ...

class ReturnTimeRequest(_message.Message):
    __slots__ = ("board", "start", "piece")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    board: Board
    start: Square
    piece: Piece
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., start: _Optional[_Union[Square, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ...) -> None: ...

class ReturnTimeResponse(_message.Message):
    __slots__ = ("mean_moves", "exact", "edges", "degree")
    MEAN_MOVES_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    EDGES_FIELD_NUMBER: _ClassVar[int]
    DEGREE_FIELD_NUMBER: _ClassVar[int]
    mean_moves: float
    exact: str
    edges: str
    degree: int
    def __init__(self, mean_moves: _Optional[float] = ..., exact: _Optional[str] = ..., edges: _Optional[str] = ..., degree: _Optional[int] = ...) -> None: ...

class HittingTimeRequest(_message.Message):
    __slots__ = ("board", "start", "target", "piece")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    board: Board
    start: Square
    target: Square
    piece: Piece
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., start: _Optional[_Union[Square, _Mapping]] = ..., target: _Optional[_Union[Square, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ...) -> None: ...

class HittingTimeResponse(_message.Message):
    __slots__ = ("mean_moves",)
    MEAN_MOVES_FIELD_NUMBER: _ClassVar[int]
    mean_moves: float
    def __init__(self, mean_moves: _Optional[float] = ...) -> None: ...

class HittingTimeFieldRequest(_message.Message):
    __slots__ = ("board", "piece", "targets", "until_illegal")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    UNTIL_ILLEGAL_FIELD_NUMBER: _ClassVar[int]
    board: Board
    piece: Piece
    targets: _containers.RepeatedScalarFieldContainer[int]
    until_illegal: bool
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., targets: _Optional[_Iterable[int]] = ..., until_illegal: _Optional[bool] = ...) -> None: ...

class HittingTimeFieldResponse(_message.Message):
    __slots__ = ("mean_moves",)
    MEAN_MOVES_FIELD_NUMBER: _ClassVar[int]
    mean_moves: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, mean_moves: _Optional[_Iterable[float]] = ...) -> None: ...

class SimulateWalksRequest(_message.Message):
    __slots__ = ("board", "start", "target", "piece", "walks", "seed", "cover")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    WALKS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    COVER_FIELD_NUMBER: _ClassVar[int]
    board: Board
    start: Square
    target: Square
    piece: Piece
    walks: int
    seed: int
    cover: bool
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., start: _Optional[_Union[Square, _Mapping]] = ..., target: _Optional[_Union[Square, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., walks: _Optional[int] = ..., seed: _Optional[int] = ..., cover: _Optional[bool] = ...) -> None: ...

class SimulateWalksResponse(_message.Message):
    __slots__ = ("mean_moves", "standard_error", "walks")
    MEAN_MOVES_FIELD_NUMBER: _ClassVar[int]
    STANDARD_ERROR_FIELD_NUMBER: _ClassVar[int]
    WALKS_FIELD_NUMBER: _ClassVar[int]
    mean_moves: float
    standard_error: float
    walks: int
    def __init__(self, mean_moves: _Optional[float] = ..., standard_error: _Optional[float] = ..., walks: _Optional[int] = ...) -> None: ...

class CountWalksRequest(_message.Message):
    __slots__ = ("board", "start", "target", "piece", "moves")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    board: Board
    start: Square
    target: Square
    piece: Piece
    moves: int
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., start: _Optional[_Union[Square, _Mapping]] = ..., target: _Optional[_Union[Square, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., moves: _Optional[int] = ...) -> None: ...

class CountWalksResponse(_message.Message):
    __slots__ = ("walks", "probability")
    WALKS_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    walks: str
    probability: float
    def __init__(self, walks: _Optional[str] = ..., probability: _Optional[float] = ...) -> None: ...

class GetCacheStatsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetCacheStatsResponse(_message.Message):
    __slots__ = ("hits", "misses", "searches", "evictions", "entries", "bytes", "capacity_bytes", "answer_hits", "answer_misses")
    HITS_FIELD_NUMBER: _ClassVar[int]
    MISSES_FIELD_NUMBER: _ClassVar[int]
    SEARCHES_FIELD_NUMBER: _ClassVar[int]
    EVICTIONS_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    BYTES_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_BYTES_FIELD_NUMBER: _ClassVar[int]
    ANSWER_HITS_FIELD_NUMBER: _ClassVar[int]
    ANSWER_MISSES_FIELD_NUMBER: _ClassVar[int]
    hits: int
    misses: int
    searches: int
    evictions: int
    entries: int
    bytes: int
    capacity_bytes: int
    answer_hits: int
    answer_misses: int
    def __init__(self, hits: _Optional[int] = ..., misses: _Optional[int] = ..., searches: _Optional[int] = ..., evictions: _Optional[int] = ..., entries: _Optional[int] = ..., bytes: _Optional[int] = ..., capacity_bytes: _Optional[int] = ..., answer_hits: _Optional[int] = ..., answer_misses: _Optional[int] = ...) -> None: ...
