"""The data directory: its secret, and the lock that gives it one owner at a time."""

import fcntl
import os
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from greenroom_service.settings import StartupError

SHORTEST_SECRET = 16
SERVER = "greenroom serve"


class InUse(StartupError):
    def __init__(self, data_dir: Path, owner: str) -> None:
        super().__init__(
            f"The data directory {data_dir} is in use by {owner or 'another process'}: "
            "stop that, or choose another --data-dir."
        )
        self.owner = owner


def within(seconds: float, condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.01)
    return True


@contextmanager
def using(data_dir: Path) -> Iterator[None]:
    """Makes the directory, and explains whatever the file system refuses within it."""
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise StartupError(
            f"Can't use {error.filename or data_dir}: {error.strerror}. "
            "Mend that, or choose another --data-dir."
        ) from None


def lacks(data_dir: Path, name: str) -> bool:
    """False if that can't be told, so that whatever opens it says why."""
    with suppress(OSError):
        return not (data_dir / name).exists()
    return False


def checked_secret(text: str, source: str) -> str:
    secret = text.strip()
    if len(secret) < SHORTEST_SECRET or not secret.isprintable():
        raise StartupError(
            f"{source} must hold one line of at least {SHORTEST_SECRET} printable characters; "
            "`openssl rand -hex 32` makes a good one."
        )
    return secret


def kept_secret(data_dir: Path) -> str:
    path = data_dir / "secret"
    with using(data_dir):
        if not path.exists():
            _make_secret(path)
        return checked_secret(path.read_text("utf-8-sig", "surrogateescape"), str(path))


def _make_secret(path: Path) -> None:
    # Linked into place whole, so that processes starting together agree on one.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        print(secrets.token_hex(32), file=draft, flush=True)
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
    # Games stored under a secret that a power cut then lost would be out of reach.
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def try_lock(file: IO[str]) -> bool:
    """The kernel frees this lock however its holders end, so it is never stale."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def open_lock(data_dir: Path, name: str) -> IO[str]:
    with using(data_dir):
        return (data_dir / name).open("a+")


@contextmanager
def owned(data_dir: Path, command: str, patience: float = 0.5) -> Iterator[None]:
    """Only the owner may start or stop the private Redis. One just killed takes a moment to go."""
    with open_lock(data_dir, "owner.lock") as lock:
        if not within(patience, lambda: try_lock(lock)):
            lock.seek(0)
            raise InUse(data_dir, lock.read().strip())
        with using(data_dir):
            lock.truncate(0)
            print(f"{command} (pid {os.getpid()})", file=lock, flush=True)
        yield
