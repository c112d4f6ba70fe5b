"""The blocking client."""

import itertools
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, ClassVar, Concatenate, ParamSpec, Self, TypeVar

import grpc

from . import _batches, _distances, _tours, _walks
from ._attempts import Attempts
from ._call import Call, Plan
from ._connection import BaseClient, described_as, streams
from ._errors import KnightError
from ._proto import solver_pb2 as pb
from ._stream import Answer, Backlog, Query

P = ParamSpec("P")
T = TypeVar("T")


def _method(plan: Callable[P, Plan[T]]) -> Callable[Concatenate["Client", P], T]:
    @described_as(plan)
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        steps, replies = plan(*args, **kwargs), None
        while True:
            try:
                call = next(steps) if replies is None else steps.send(replies)
            except StopIteration as end:
                result: T = end.value
                return result
            replies = self._all_replies(call)

    return method


def _listing(
    plan: Callable[P, tuple[Call, Callable[[Any], T]]],
) -> Callable[Concatenate["Client", P], Generator[T, None, None]]:
    """For replies whose order is fixed, so that a new call can skip those already given."""

    @described_as(plan)
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Generator[T, None, None]:
        call, read = plan(*args, **kwargs)
        attempts, given = Attempts(self._settings, timeout=None), 0
        while True:
            try:
                for reply in itertools.islice(self._replies(call, attempts), given, None):
                    given += 1
                    attempts.start_afresh()
                    yield read(reply)
                return
            except grpc.RpcError as error:
                time.sleep(attempts.pause_after(error))

    return method


class Client(BaseClient):
    """A connection to a server or a proxy. Threads may share it."""

    _library: ClassVar[Any] = grpc

    min_moves = _method(_distances.min_moves)
    min_moves_batch = _method(_batches.min_moves_batch)
    min_moves_table = _method(_batches.min_moves_table)
    shortest_path = _method(_distances.shortest_path)
    list_paths = _listing(_distances.list_paths)
    distance_field = _method(_distances.distance_field)
    squares_at_distance = _method(_distances.squares_at_distance)
    find_routes = _method(_batches.find_routes)
    reach = _method(_batches.reach)
    cost_field = _method(_batches.cost_field)
    find_tour = _method(_tours.find_tour)
    verify_tour = _method(_tours.verify_tour)
    count_tours = _method(_tours.count_tours)
    return_time = _method(_walks.return_time)
    hitting_time = _method(_walks.hitting_time)
    simulate_walks = _method(_walks.simulate_walks)
    count_walks = _method(_walks.count_walks)
    cache_stats = _method(_distances.cache_stats)

    def stream_min_moves(self, queries: Iterable[Query]) -> Generator[Answer, None, None]:
        """Answers queries in order, as they come. A broken stream resumes where it was.

        `queries` is read on another thread, and may wait for earlier answers.
        """
        feed = _Feed(Backlog(Attempts(self._settings, timeout=None)))
        threading.Thread(target=feed.take, args=[iter(queries)], daemon=True).start()
        try:
            while feed.wait_for_query():
                try:
                    yield from feed.answers(self._channel.stub("StreamMinMoves"))
                except (grpc.RpcError, KnightError) as error:
                    self._channel.check_open()
                    time.sleep(feed.backlog.pause_after(error))
        finally:
            feed.stop()
        if feed.backlog.source_error:
            raise feed.backlog.source_error

    def close(self) -> None:
        if opened := self._channel.retire():
            opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _all_replies(self, call: Call) -> list[Any]:
        attempts = Attempts(self._settings, self._settings.timeout, call.note)
        while True:
            try:
                return list(self._replies(call, attempts))
            except grpc.RpcError as error:
                time.sleep(attempts.pause_after(error))

    def _replies(self, call: Call, attempts: Attempts) -> Iterator[Any]:
        started = self._start(call, attempts)
        if not streams(call.method)[1]:
            attempts.note_answer()
            yield started
            return
        try:
            for reply in started:
                attempts.note_answer()
                if call.on_reply:
                    call.on_reply(reply)
                yield reply
        finally:
            started.cancel()


class _Feed:
    """Shares a backlog between three threads: its taker, gRPC's sender and the user's."""

    def __init__(self, backlog: Backlog) -> None:
        self.backlog = backlog
        self._changed = threading.Condition()

    def take(self, queries: Iterator[Query]) -> None:
        try:
            for query in queries:
                with self._changed:
                    self.backlog.add(query)
                    self._changed.notify_all()
                    self._changed.wait_for(self.backlog.may_take)
                    if self.backlog.has_all:
                        return
        except BaseException as error:  # noqa: BLE001 (the reader of the answers raises it)
            self.backlog.source_error = error
        self.stop()

    def stop(self) -> None:
        with self._changed:
            self.backlog.has_all = True
            self._changed.notify_all()

    def wait_for_query(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self.backlog.queries or self.backlog.has_all)
            return bool(self.backlog.queries)

    def answers(self, stub: Any) -> Iterator[Answer]:
        """Those of one call."""
        is_over = False

        def requests() -> Iterator[pb.StreamMinMovesRequest]:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: is_over or self.backlog.may_send())
                    if is_over or not self.backlog.has_unsent():
                        return
                    request = self.backlog.next_request()
                yield request

        replies = stub(requests(), metadata=self.backlog.begin_call())
        try:
            for reply in replies:
                with self._changed:
                    answer = self.backlog.answer(reply)
                    self._changed.notify_all()
                yield answer
            self.backlog.check_end()
        finally:
            with self._changed:
                is_over = True
                self._changed.notify_all()
            replies.cancel()
