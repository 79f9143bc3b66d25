"""The log: a JSON object a line, on standard error, with no secret or story text in it."""

import atexit
import fcntl
import logging
import os
import re
import select
import stat
import sys
import threading
import traceback
from contextlib import suppress
from contextvars import ContextVar
from queue import SimpleQueue
from typing import Any

import msgspec

from greenroom_projections.game.texts import timestamp

BACKLOG_BYTES = 4 * 2**20
PARTING_SECONDS = 1
request_id: ContextVar[bytes] = ContextVar("request_id", default=b"")

# No message of ours quotes a credential, but a library's may.
_CREDENTIALS = re.compile(r"\bgr_\w+\.[\w.-]+|\bwhsec_\S+|\b[0-9a-f]{64}\.[\w.]+|(?<=://)\S+")
# These speak of code or of the system. Any other error may quote what a player wrote.
_QUOTABLE = (AttributeError, ImportError, NameError, OSError, RecursionError, TypeError)


class Outlet:
    """Writes from a thread, so that a stalled reader of the log costs lines, and never moves."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._queue: SimpleQueue[bytes | None] = SimpleQueue()
        self._lock = threading.RLock()
        self._waiting = self._dropped = 0
        self._piped = False
        self._thread = threading.Thread(target=self._drain, name="log", daemon=True)

    def open(self) -> None:
        with suppress(OSError):
            mode = os.fstat(self._descriptor).st_mode
            self._piped = stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)
        self._thread.start()

    def write(self, lines: bytes) -> None:
        with self._lock:
            if self._waiting > BACKLOG_BYTES:
                self._dropped += lines.count(b"\n")
                return
            self._waiting += len(lines)
        self._queue.put(lines)

    def close(self, seconds: float = PARTING_SECONDS) -> None:
        self._queue.put(None)
        self._thread.join(seconds)

    def _drain(self) -> None:
        while (lines := self._queue.get()) is not None:
            with suppress(OSError):  # a closed terminal or a full disk
                self._put(lines)
            with self._lock:
                self._waiting -= len(lines)
                dropped, self._dropped = self._dropped, 0
            if dropped:
                message = "dropped %d lines, since the log was not being read"
                logging.getLogger(__name__).warning(message, dropped)

    def _put(self, lines: bytes) -> None:
        self._take_turns(fcntl.LOCK_EX)
        try:
            while lines:
                try:
                    lines = lines[os.write(self._descriptor, lines) :]
                except BlockingIOError:
                    select.select([], [self._descriptor], [])
        finally:
            self._take_turns(fcntl.LOCK_UN)

    def _take_turns(self, operation: int) -> None:
        """Processes share the descriptor, and a pipe that fills would mix their lines.

        Short writes need no lock, but a thread can't make enough of them beside a busy loop.
        """
        if self._piped:
            with suppress(OSError):
                fcntl.lockf(self._descriptor, operation)


OUTLET = Outlet(2)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            OUTLET.write(line(record))
        except Exception:
            self.handleError(record)


def start_logging(level: str) -> None:
    OUTLET.open()
    atexit.register(OUTLET.close)
    # Below a warning, libraries say such things as which URL they fetched.
    handler = _Handler(level.upper())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("greenroom_service").setLevel(level.upper())
    logging.captureWarnings(True)
    sys.excepthook = lambda _kind, error, _trace: _uncaught(error)
    threading.excepthook = lambda failure: _uncaught(failure.exc_value)


def line(record: logging.LogRecord) -> bytes:
    # A library's later lines are tracebacks, or the values that it was working on.
    message = _without_credentials(record.getMessage().partition("\n")[0])
    fields: dict[str, Any] = {
        "time": timestamp(int(record.created * 1000)),
        "level": record.levelname.lower(),
        "pid": record.process,
        "logger": record.name.removeprefix("greenroom_service."),
        "message": message,
    }
    if id := request_id.get():
        fields["request_id"] = id.decode()
    if record.exc_info and record.exc_info[1]:
        fields["error"] = _story_of(record.exc_info[1])
    return msgspec.json.encode(fields) + b"\n"


def _story_of(error: BaseException, depth: int = 4) -> str:
    """A traceback, with those of its causes."""
    told = "Traceback (most recent call last):\n"
    told += "".join(traceback.format_tb(error.__traceback__, -20)) + type(error).__name__
    if isinstance(error, _QUOTABLE) or type(error).__module__.startswith("greenroom_service"):
        told += f": {_without_credentials(str(error))}"
    causes = error.exceptions[:3] if isinstance(error, BaseExceptionGroup) else [error.__cause__]
    for cause in causes if depth else ():
        told += f"\nCaused by: {_story_of(cause, depth - 1)}" if cause else ""
    return told


def _without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("[hidden]", text)[:1000].encode(errors="replace").decode()


def _uncaught(error: BaseException | None) -> None:
    logging.getLogger(__name__).error("uncaught error", exc_info=error)
