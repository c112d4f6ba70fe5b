"""The asyncio client."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Coroutine, Iterable
from contextlib import aclosing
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

# In seconds. A source that never waits would otherwise hold the loop until the window is full.
_LONGEST_TURN = 0.002


def _method(
    plan: Callable[P, Plan[T]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    @described_as(plan)
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        steps, replies = plan(*args, **kwargs), None
        while True:
            try:
                call = next(steps) if replies is None else steps.send(replies)
            except StopIteration as end:
                result: T = end.value
                return result
            replies = await self._all_replies(call)

    return method


def _listing(
    plan: Callable[P, tuple[Call, Callable[[Any], T]]],
) -> Callable[Concatenate["AsyncClient", P], AsyncGenerator[T, None]]:
    """For replies whose order is fixed, so that a new call can skip those already given."""

    @described_as(plan)
    async def method(
        self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs
    ) -> AsyncGenerator[T, None]:
        call, read = plan(*args, **kwargs)
        with Attempts(self._settings, timeout=None) as attempts:
            given = 0
            while True:
                try:
                    async with aclosing(self._replies(call, attempts)) as replies:
                        seen = 0
                        async for reply in replies:
                            seen += 1
                            if seen > given:
                                given = seen
                                attempts.start_afresh()
                                yield read(reply)
                    return
                except grpc.RpcError as error:
                    await asyncio.sleep(attempts.pause_after(error, call.upload))

    return method


class AsyncClient(BaseClient):
    """The same as `Client`, for the event loop that first uses it."""

    _is_async: ClassVar[bool] = True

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

    async def stream_min_moves(
        self, queries: Iterable[Query] | AsyncIterable[Query]
    ) -> AsyncGenerator[Answer, None]:
        """Answers queries in order, as they come. A broken stream resumes where it was."""
        with Attempts(self._settings, timeout=None) as attempts:
            feed = _Feed(Backlog(attempts))
            taker = asyncio.create_task(feed.take(queries))
            try:
                while await feed.wait_for_query():
                    try:
                        async with aclosing(feed.answers(self._channel)) as replies:
                            async for answers in replies:
                                for answer in answers:
                                    feed.make_room()
                                    yield answer
                    except grpc.RpcError as error:
                        await asyncio.sleep(feed.backlog.pause_after(error))
                    except asyncio.CancelledError:
                        self._blame_closing()
                        raise
            finally:
                taker.cancel()
        if feed.backlog.source_error:
            raise feed.backlog.source_error

    async def close(self) -> None:
        if opened := self._channel.retire():
            await opened.close()
        if self._channel.server:
            await asyncio.to_thread(self._channel.server.stop)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _all_replies(self, call: Call) -> list[Any]:
        with Attempts(self._settings, self._settings.timeout, call.note) as attempts:
            while True:
                try:
                    async with aclosing(self._replies(call, attempts)) as replies:
                        async for reply in replies:
                            call.take(reply, attempts)
                    return call.end()
                except grpc.RpcError as error:
                    if call.is_over:
                        return call.replies
                    await asyncio.sleep(attempts.pause_after(error, call.upload))

    async def _replies(self, call: Call, attempts: Attempts) -> AsyncGenerator[Any, None]:
        started = self._start(call, attempts)
        try:
            if not replies_stream(call.method):
                reply = await started
                attempts.note_answer()
                yield reply
                return
            while True:
                async with asyncio.timeout(attempts.time_left if call.can_resume else None):
                    reply = await started.read()
                if reply is grpc.aio.EOF:
                    return
                attempts.note_answer()
                yield reply
        except TimeoutError:
            raise silent() from None
        except asyncio.CancelledError:
            self._blame_closing()
            raise
        finally:
            started.cancel()

    def _blame_closing(self) -> None:
        """gRPC ends a closed channel's calls as if their tasks had been cancelled."""
        task = asyncio.current_task()
        if task and not task.cancelling():
            self._channel.check_open()


class _Feed:
    """Shares a backlog between three tasks: its taker, gRPC's sender and the user's."""

    def __init__(self, backlog: Backlog) -> None:
        self.backlog = backlog
        self._changed = asyncio.Event()
        self._pause_at = 0.0

    async def take(self, queries: Iterable[Query] | AsyncIterable[Query]) -> None:
        try:
            if isinstance(queries, AsyncIterable):
                async for query in queries:
                    if self._add(query):
                        await self._pause()
            else:
                for query in queries:
                    if self._add(query):
                        await self._pause()
        except Exception as error:  # noqa: BLE001 (the reader of the answers raises it)
            self.backlog.source_error = error
        finally:
            self.backlog.has_all = True
            self._changed.set()

    async def wait_for_query(self) -> bool:
        await self._until(self.backlog.may_send)
        return self.backlog.has_unsent()

    async def answers(self, channel: Channel) -> AsyncGenerator[list[Answer], None]:
        """Those of one call, a reply at a time."""
        is_over = False

        async def requests() -> AsyncGenerator[Any, None]:
            while True:
                await self._until(lambda: is_over or self.backlog.may_send())
                if is_over or (request := self.backlog.next_request()) is None:
                    return
                yield request

        method, metadata = self.backlog.begin_call()
        replies = channel.stub(method, sends_stream=True)(requests(), metadata=metadata)
        try:
            async for reply in replies:
                yield self.backlog.answers(reply)
            self.backlog.check_end()
        finally:
            is_over = True
            self._changed.set()
            replies.cancel()

    def make_room(self) -> None:
        self.backlog.given += 1
        self._changed.set()

    def _add(self, query: Query) -> bool:
        """Returns whether it is time for a pause."""
        self.backlog.add(query)
        self._changed.set()
        return time.monotonic() > self._pause_at or not self.backlog.may_take()

    async def _pause(self) -> None:
        await asyncio.sleep(0)
        await self._until(self.backlog.may_take)
        self._pause_at = time.monotonic() + _LONGEST_TURN

    async def _until(self, holds: Callable[[], object]) -> None:
        while not holds():
            self._changed.clear()
            await self._changed.wait()
