"""The way back to one request's client. Every reply is stamped, counted and logged here.

A command's reply and a stream's entry go straight to uvicorn's transport, in one write. By ASGI
a reply takes two, and an entry must wake a task for each listener. Both wait for the loop's next
turn, since writes made side by side cost much less than writes between commands.
"""

from asyncio import get_running_loop, sleep
from time import perf_counter
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, RequestResponseCycle

from greenroom_projections.game.texts import timestamp
from greenroom_service.http.replies import Reply
from greenroom_service.http.requests import Requests, name_request
from greenroom_service.store.clock import Clock


class Exchange:
    __slots__ = ("_began", "_clock", "_cycle", "_requests", "id", "streaming")

    def __init__(self, cycle: RequestResponseCycle, clock: Clock, requests: Requests) -> None:
        self.id = name_request(cycle.scope["headers"])
        self.streaming = False
        self._began = perf_counter()
        self._cycle = cycle
        self._clock = clock
        self._requests = requests

    async def send(self, message: Any) -> None:
        """ASGI's `send`."""
        if message["type"] == "http.response.start":
            stamps = (b"server-time", self._stamp(message["status"])), (b"x-request-id", self.id)
            message["headers"] = [*message["headers"], *stamps]
        elif message.get("more_body") and not self.streaming:
            self.streaming = True
            self._requests.streams_changed(1)
        await self._cycle.send(message)

    async def answer(self, reply: Reply) -> None:
        """Send a reply whose headers are all our own, and so need no checking."""
        await sleep(0)
        cycle = self._cycle
        if cycle.flow.write_paused or cycle.disconnected or not cycle.keep_alive:
            return await reply(cast(Any, cycle.scope), cast(Any, cycle.receive), self.send)
        self._write(
            b"%b%bserver-time: %b\r\nx-request-id: %b\r\n\r\n%b"
            % (
                STATUS_LINE[reply.status],
                b"".join([b"%b: %b\r\n" % pair for pair in cycle.default_headers + reply.headers]),
                self._stamp(reply.status),
                self.id,
                reply.body,
            )
        )
        cycle.response_started = cycle.response_complete = True
        return cycle.on_response()

    def push(self, chunk: bytes) -> bool:
        """Add to a stream that has begun. False if it must go by `send`, which waits for room."""
        cycle = self._cycle
        if cycle.flow.write_paused or not cycle.chunked_encoding:
            return False
        get_running_loop().call_soon(self._write, b"%x\r\n%b\r\n" % (len(chunk), chunk))
        return True

    def drop(self) -> None:
        """Cut off a client that has stopped reading."""
        self._cycle.transport.abort()

    def _write(self, data: bytes) -> None:
        if not self._cycle.transport.is_closing():
            self._cycle.transport.write(data)

    def _stamp(self, status: int) -> bytes:
        now = timestamp(self._clock.now()).encode()
        seconds = perf_counter() - self._began
        self._requests.answered(self._cycle.scope, self.id, status, now, seconds)
        return now
