"""The folder through which one server's API processes share their counters."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_PREFIX = "greenroom-metrics-"
# The files are mapped into memory, and on a full disk a write to one would kill its process.
_MEMORY = "/dev/shm"


@contextmanager
def counters_folder() -> Iterator[Path]:
    """A new one, for the processes started within. Those of servers that were killed go first."""
    parent = Path(_MEMORY if os.access(_MEMORY, os.W_OK) else tempfile.gettempdir())
    for left in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if any(left.iterdir()):  # an empty one may be about to be locked
                with locked(left):
                    shutil.rmtree(left)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent) as name, locked(Path(name)):
        os.environ[VARIABLE] = name
        yield Path(name)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Raises `BlockingIOError` if it is held. The kernel frees it however its holder ends."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
