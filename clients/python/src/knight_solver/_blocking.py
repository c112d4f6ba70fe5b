"""The blocking client."""

import itertools
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import Any, ClassVar, Concatenate, ParamSpec, Self, TypeVar

import grpc

from . import _batches, _distances, _routes, _tours, _walks
from ._attempts import Attempts
from ._call import Call, Plan
from ._connection import BaseClient, Channel, described_as, replies_stream
from ._errors import silent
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
        with Attempts(self._settings, timeout=None) as attempts:
            given = 0
            while True:
                try:
                    for reply in itertools.islice(self._replies(call, attempts), given, None):
                        given += 1
                        attempts.start_afresh()
                        yield read(reply)
                    return
                except grpc.RpcError as error:
                    time.sleep(attempts.pause_after(error, call.upload))

    return method


class Client(BaseClient):
    """A connection to a server or a proxy. Threads may share it, and it can be pickled."""

    _is_async: ClassVar[bool] = False

    min_moves = _method(_distances.min_moves)
    min_moves_batch = _method(_batches.min_moves_batch)
    min_moves_table = _method(_batches.min_moves_table)
    shortest_path = _method(_distances.shortest_path)
    list_paths = _listing(_distances.list_paths)
    distance_field = _method(_distances.distance_field)
    squares_at_distance = _method(_distances.squares_at_distance)
    diameter = _method(_distances.diameter)
    find_routes = _method(_routes.find_routes)
    reach = _method(_routes.reach)
    cost_field = _method(_routes.cost_field)
    find_tour = _method(_tours.find_tour)
    verify_tour = _method(_tours.verify_tour)
    count_tours = _method(_tours.count_tours)
    return_time = _method(_walks.return_time)
    hitting_time = _method(_walks.hitting_time)
    hitting_time_field = _method(_walks.hitting_time_field)
    simulate_walks = _method(_walks.simulate_walks)
    count_walks = _method(_walks.count_walks)
    cache_stats = _method(_distances.cache_stats)

    def stream_min_moves(self, queries: Iterable[Query]) -> Generator[Answer, None, None]:
        """Answers queries in order, as they come. A broken stream resumes where it was.

        `queries` is read on another thread, and may wait for earlier answers.
        """
        attempts = Attempts(self._settings, timeout=None)
        feed = _Feed(Backlog(attempts))
        threading.Thread(target=feed.take, args=[iter(queries)], daemon=True).start()
        with attempts, closing(feed):
            while feed.wait_for_query():
                try:
                    yield from feed.answers(self._channel)
                except grpc.RpcError as error:
                    self._channel.check_open()
                    time.sleep(feed.backlog.pause_after(error))
        if feed.backlog.source_error:
            raise feed.backlog.source_error

    def close(self) -> None:
        if opened := self._channel.retire():
            opened.close()
        if self._channel.server:
            self._channel.server.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _all_replies(self, call: Call) -> list[Any]:
        with Attempts(self._settings, self._settings.timeout, call.note) as attempts:
            while True:
                try:
                    with closing(self._replies(call, attempts)) as replies:
                        for reply in replies:
                            call.take(reply, attempts)
                    return call.end()
                except grpc.RpcError as error:
                    if call.is_over:
                        return call.replies
                    time.sleep(attempts.pause_after(error, call.upload))

    def _replies(self, call: Call, attempts: Attempts) -> Generator[Any, None, None]:
        started = self._start(call, attempts)
        if not replies_stream(call.method):
            attempts.note_answer()
            yield started
            return
        over, timed_out = threading.Event(), threading.Event()

        def watch() -> None:
            while (left := attempts.time_left) and left > 0:
                if over.wait(left):
                    return
            timed_out.set()
            started.cancel()

        try:
            if call.can_resume and attempts.time_left is not None:
                threading.Thread(target=watch, daemon=True).start()
            for reply in started:
                attempts.note_answer()
                yield reply
        except grpc.RpcError:
            # If there is time again, it was the user's own callback that took so long.
            if timed_out.is_set() and (attempts.time_left or 0) <= 0:
                raise silent() from None
            raise
        finally:
            over.set()
            started.cancel()


class _Feed:
    """Shares a backlog between three threads: its taker, gRPC's sender and the user's."""

    def __init__(self, backlog: Backlog) -> None:
        self.backlog = backlog
        self._changed = threading.Condition()
        # Set before each look for queries, or for room, so that the other side needs the lock only
        # if someone waits.
        self._is_awaited = self._is_full = False

    def take(self, queries: Iterator[Query]) -> None:
        backlog = self.backlog
        try:
            for query in queries:
                backlog.add(query)
                if self._is_awaited or not backlog.may_take():
                    with self._changed:
                        self._is_awaited = False
                        self._changed.notify_all()
                        self._changed.wait_for(self._may_take)
                if backlog.has_all:
                    return
        except BaseException as error:  # noqa: BLE001 (the reader of the answers raises it)
            backlog.source_error = error
        self.close()

    def close(self) -> None:
        with self._changed:
            self.backlog.has_all = True
            self._changed.notify_all()

    def wait_for_query(self) -> bool:
        with self._changed:
            self._changed.wait_for(self._may_send)
            return self.backlog.has_unsent()

    def answers(self, channel: Channel) -> Iterator[Answer]:
        """Those of one call."""
        is_over = False

        def next_request() -> Any:
            with self._changed:
                self._changed.wait_for(lambda: is_over or self._may_send())
                return None if is_over else self.backlog.next_request()

        method, metadata = self.backlog.begin_call()
        stub = channel.stub(method, sends_stream=True)
        replies = stub(iter(next_request, None), metadata=metadata)
        try:
            for reply in replies:
                with self._changed:
                    answers = self.backlog.answers(reply)
                for answer in answers:
                    self.backlog.given += 1
                    if self._is_full:
                        with self._changed:
                            self._is_full = False
                            self._changed.notify_all()
                    yield answer
            self.backlog.check_end()
        finally:
            with self._changed:
                is_over = True
                self._changed.notify_all()
            replies.cancel()

    def _may_send(self) -> bool:
        self._is_awaited = True
        return self.backlog.may_send()

    def _may_take(self) -> bool:
        self._is_full = True
        return self.backlog.may_take()
