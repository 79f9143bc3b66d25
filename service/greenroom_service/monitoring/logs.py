"""The log: a JSON object a line, on standard error, with no secret or story text in it."""

import fcntl
import logging
import os
import re
import select
import stat
import sys
import threading
import time
import traceback
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from logging.handlers import QueueHandler, QueueListener
from queue import SimpleQueue
from typing import Any

import msgspec

BACKLOG_BYTES = 4 * 2**20
PARTING_SECONDS = 1
request_id: ContextVar[bytes] = ContextVar("request_id", default=b"")

# No message of ours quotes a credential, but a library's may.
_CREDENTIALS = re.compile(r"\bgr_\w+\.[\w.-]+|\bwhsec_\S+|\b[0-9a-f]{64}\.[\w.]+|(?<=://)\S+")
# These speak of code or of the system. Any other error may quote what a player wrote.
_QUOTABLE = (AttributeError, ImportError, NameError, OSError, RecursionError, TypeError)

logger = logging.getLogger(__name__)


class Backlog(QueueHandler):
    """Leaves writing to a thread, so that a stalled reader of the log costs lines, never moves."""

    def __init__(self, descriptor: int) -> None:
        super().__init__(SimpleQueue())
        self._writer = _Writer(descriptor)
        self._queued = 0  # bytes
        QueueListener(self.queue, self._writer).start()

    def prepare(self, record: logging.LogRecord) -> logging.LogRecord:
        """Only the bytes wait, and not whatever the record refers to."""
        return logging.makeLogRecord({"msg": getattr(record, "lines", None) or line(record)})

    def enqueue(self, record: Any) -> None:
        if self._queued - self._writer.written > BACKLOG_BYTES:
            self._writer.dropped += record.msg.count(b"\n")
        else:
            self._queued += len(record.msg)
            super().enqueue(record)

    def flush(self, seconds: float = PARTING_SECONDS) -> None:
        """`logging` calls this at exit. Stopping the listener could wait for ever."""
        deadline = time.monotonic() + seconds
        while self._writer.written < self._queued and time.monotonic() < deadline:
            time.sleep(0.005)


class _Writer(logging.Handler):
    def __init__(self, descriptor: int) -> None:
        super().__init__()
        self._descriptor = descriptor
        # Each only grows, and in one thread, so none needs a lock.
        self.written = self.dropped = self._reported = 0

    def handle(self, record: Any) -> bool:
        """Without the handler's lock, which `logging` would wait for at exit."""
        self._write(record.msg)
        if lost := self.dropped - self._reported:
            self._reported += lost
            message = f"dropped {lost} lines, since the log was not being read"
            self._write(
                line(logging.LogRecord(__name__, logging.WARNING, "", 0, message, (), None))
            )
        self.written += len(record.msg)
        return True

    def _write(self, lines: bytes) -> None:
        self._take_turns(fcntl.LOCK_EX)
        with suppress(OSError):  # a closed terminal or a full disk
            while lines:
                try:
                    lines = lines[os.write(self._descriptor, lines) :]
                except BlockingIOError:
                    select.select([], [self._descriptor], [])
        self._take_turns(fcntl.LOCK_UN)

    def _take_turns(self, operation: int) -> None:
        """Processes share the descriptor, and a pipe that fills would mix their lines."""
        with suppress(OSError):
            mode = os.fstat(self._descriptor).st_mode
            if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode):
                fcntl.lockf(self._descriptor, operation)


def log_lines(lines: bytes) -> None:
    """Lines that are already JSON, and of a level that is wanted, for the price of one record."""
    logger.log(logger.getEffectiveLevel(), "lines", extra={"lines": lines})


def start_logging(level: str) -> None:
    handler = Backlog(2)
    handler.setLevel(level.upper())
    # Below a warning, libraries say such things as which URL they fetched.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("greenroom_service").setLevel(level.upper())
    logging.captureWarnings(True)
    sys.excepthook = lambda _kind, error, _trace: _uncaught(error)
    threading.excepthook = lambda failure: _uncaught(failure.exc_value)


def line(record: logging.LogRecord) -> bytes:
    # A library's later lines are tracebacks, or the values that it was working on.
    message = _without_credentials(record.getMessage().partition("\n")[0])
    created = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
    fields: dict[str, Any] = {
        "time": created.replace("+00:00", "Z"),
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
    logger.error("uncaught error", exc_info=error)
