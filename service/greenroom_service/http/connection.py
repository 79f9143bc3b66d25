"""One client's connection, up to the point where its bytes have become a request."""

from asyncio import Transport
from typing import Any

import httptools
import msgspec
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from greenroom_projections.game.texts import timestamp
from greenroom_service.http.problems import MEDIA_TYPE, problem
from greenroom_service.store.clock import Clock

HEAD_BYTES = 32 * 1024  # the request line and headers together


class Connection(HttpToolsProtocol):
    """As uvicorn's, which puts no limit on headers or on the wait for them, and loses the body of a
    request that offers an upgrade. Java's HttpClient offers one to HTTP/2 by default."""

    def __init__(self, clock: Clock, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._clock = clock
        self._room = HEAD_BYTES
        self._running: RequestResponseCycle | None = None

    def connection_made(self, transport: Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._waiting_since = self.loop.time()
        self._watch = self.loop.call_later(self.timeout_keep_alive, self._close_if_idle)

    def data_received(self, data: bytes) -> None:
        while data and not self.transport.is_closing():
            piece, data = data[: self._room], data[self._room :]
            cycle = self.cycle
            in_body = cycle is not None and cycle.scope is self.scope and cycle.more_body
            try:
                self.parser.feed_data(piece)
            except httptools.HttpParserUpgrade as offer:
                data = self._decline_upgrade() + piece[offer.args[0] :] + data
                self._room = HEAD_BYTES
                continue
            except httptools.HttpParserError:
                return self._refuse(400, "invalid_http", "That is not a valid HTTP/1.1 request.")
            if in_body or self.cycle is not cycle or (cycle and cycle.scope is self.scope):
                self._room = HEAD_BYTES
            elif (room := self._room - len(piece)) > 0:
                self._room = room
            else:
                detail = f"The URL and headers may be at most {HEAD_BYTES:,} bytes together."
                return self._refuse(431, "headers_too_large", detail)
        return None

    def connection_lost(self, exc: Exception | None) -> None:
        """uvicorn tells only the last of several pipelined requests, not the one under way."""
        self.cycle = self._running or self.cycle
        self._watch.cancel()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        """uvicorn's sets a timer here for every reply. One for the connection costs less."""
        self._waiting_since = self.loop.time()
        if not self.transport.is_closing():
            self.flow.resume_reading()
            if self.pipeline:
                self._start_asgi_task(*self.pipeline.pop())

    def _close_if_idle(self) -> None:
        left: float = self.timeout_keep_alive
        cycle = self._running
        if cycle is None or cycle.response_complete or cycle.more_body:  # it is the client's turn
            left -= self.loop.time() - self._waiting_since
        if left > 0:
            self._watch = self.loop.call_later(left, self._close_if_idle)
        else:
            self.transport.close()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._running, self._waiting_since = cycle, self.loop.time()
        super()._start_asgi_task(cycle, app)

    def _should_upgrade(self) -> bool:
        """Makes uvicorn hold back a request that offers any upgrade, until we have declined."""
        return True

    def _decline_upgrade(self) -> bytes:
        """The request's head without the offer, to be parsed again."""
        kept = [b"%b: %b\r\n" % header for header in self.headers if header[0] != b"upgrade"]
        if len(kept) == len(self.headers):  # CONNECT
            self._refuse(405, "method_not_allowed", "This server is not a proxy.")
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        self.parser = httptools.HttpRequestParser(self)
        return b"%b %b HTTP/%b\r\n%b\r\n" % (method, self.url, version, b"".join(kept))

    def _refuse(self, status: int, code: str, detail: str) -> None:
        refusal = problem(status, code, detail)
        body = msgspec.json.encode(refusal)
        head = (
            f"HTTP/1.1 {status} {refusal.title}\r\n"
            f"content-type: {MEDIA_TYPE}\r\n"
            f"content-length: {len(body)}\r\n"
            f"server-time: {timestamp(self._clock.now())}\r\n"
            "connection: close\r\n\r\n"
        )
        self.transport.write(head.encode() + body)
        self.transport.close()
