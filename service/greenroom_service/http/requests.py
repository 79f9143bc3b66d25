"""Naming, counting and logging each request. This is on every command's path."""

import asyncio
import logging
import os
import re
from collections.abc import Iterable
from random import getrandbits
from typing import Any

from prometheus_client import Counter, Histogram

from greenroom_service.http.call import GAME_ID
from greenroom_service.monitoring.counters import Counters
from greenroom_service.monitoring.logs import log_lines

FLUSH_SECONDS = 0.05
PROBES = ("get_health", "get_readiness", "get_metrics")
# With no dot, it can't be a token, an invite or a ticket.
_HARMLESS = re.compile(rb"(?!whsec_)[A-Za-z0-9_-]{1,64}")

logger = logging.getLogger(__name__)


def name_request(headers: Iterable[tuple[bytes, bytes]]) -> bytes:
    """Ours are random, since a counter would tell one player how busy the others were."""
    for name, value in headers:
        # An idempotency key can be a credential, and some clients send one UUID as both.
        if name == b"x-request-id" and _HARMLESS.fullmatch(value):
            if value not in dict(headers).get(b"idempotency-key", b""):
                return value
            break
    return b"%016x" % getrandbits(64)


# What the replies of one route, status and code add to, and the form of their line in the log.
_Kind = tuple[list[Counter], Histogram, bytes]


class Requests:
    def __init__(self, counters: Counters) -> None:
        self._counters = counters
        self._kinds: dict[tuple[str, int, str | None], _Kind] = {}
        self._lines: list[bytes] = []

    def answered(self, scope: Any, id: bytes, status: int, time: bytes, seconds: float) -> None:
        """No path, query, header or body is logged, and nothing that says who asked."""
        state, handler = scope["state"], scope.get("route_handler")
        route = (handler.name or handler.handler_name) if handler else state.get("route", "none")
        kind = route, status, state.get("problem")
        counters, durations, form = self._kinds.get(kind) or self._learn(*kind)
        for counter in counters:
            counter.inc()
        durations.observe(seconds)
        if form:
            game = scope["path_params"].get("id", "") if route != "none" else ""
            game = b'"%b"' % game.encode() if GAME_ID.fullmatch(game) else b"null"
            if not self._lines:
                asyncio.get_running_loop().call_later(FLUSH_SECONDS, self.flush)
            self._lines.append(form % (time, id, game, seconds * 1e6))

    def streams_changed(self, by: int) -> None:
        self._counters.streams.inc(by)

    def flush(self) -> None:
        if self._lines:
            log_lines(b"".join(self._lines))
            self._lines.clear()

    def _learn(self, route: str, status: int, code: str | None) -> _Kind:
        """Every label is a name from our own source, so no caller can add to them."""
        level = logging.WARNING if status >= 500 else logging.INFO
        level = logging.DEBUG if route in PROBES else level
        form = (
            f'{{"time":"%b","level":"{logging.getLevelName(level).lower()}","pid":{os.getpid()},'
            f'"logger":"http","message":"request","request_id":"%b","route":"{route}","game":%b,'
            f'"status":{status},'
        )
        form += (f'"code":"{code}",' if code else "") + '"microseconds":%d}\n'
        counters = self._counters
        outcome = {4: "refused", 5: "failed"}.get(status // 100, "accepted")
        counted = [counters.requests.labels(route, status)]
        if outcome == "refused":
            counted.append(counters.refusals.labels(code or "-"))
        if route == "send_command":
            counted.append(counters.commands.labels(outcome))
        learnt = self._kinds[route, status, code] = (
            counted,
            counters.durations.labels(route),
            form.encode() if logger.isEnabledFor(level) else b"",
        )
        return learnt
