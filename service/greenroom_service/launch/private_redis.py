"""A durable Redis in the data directory, which only its user can reach, by a Unix socket."""

import errno
import hashlib
import math
import os
import re
import socket
import stat
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

from greenroom_service.launch import redis_files
from greenroom_service.launch.children import Child, say, spawn
from greenroom_service.launch.data_dir import (
    SERVER,
    InUse,
    lacks,
    open_lock,
    owned,
    try_lock,
    using,
    within,
)
from greenroom_service.launch.disk import DiskWatch
from greenroom_service.launch.redis_program import build_of, find_redis_server
from greenroom_service.launch.supervisor import stop_together
from greenroom_service.redis.room import read_info
from greenroom_service.settings import StartupError

CONFIGURATION = {
    "port": "0",
    "unixsocketperm": "600",
    "appendonly": "yes",
    "appendfsync": "always",
    "aof-load-truncated": "no",  # it would take a damaged length for the end, and drop the rest
    "save": "",
    "maxmemory-policy": "noeviction",
    "loglevel": "warning",
}
LONGEST_SOCKET_PATH = 103  # bytes, on macOS; Linux allows four more
PATIENCE_SECONDS = 30
WATCH_SECONDS = 0.25
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
CANNOT_LOAD = re.compile("reading the append only file|RDB|MANIFEST FILE ERROR|obtain the AOF file")

# Redis can't watch for its parent's death, so a shell does: its input closes when that happens.
GUARD = 'trap "" INT HUP; read -r _; kill "$1" 2>/dev/null'


def socket_path(data_dir: Path) -> Path:
    beside = data_dir / "redis.sock"
    if len(bytes(beside)) <= LONGEST_SOCKET_PATH and str(beside).isprintable():
        return beside
    # Not TMPDIR, which may be as long, or differ between the commands that have to meet here.
    folder = Path("/tmp", f"greenroom-{hashlib.sha256(bytes(data_dir)).hexdigest()[:24]}")
    _refuse_if_shared(folder, data_dir)
    return folder / "redis.sock"


def _refuse_if_shared(folder: Path, data_dir: Path) -> None:
    with suppress(FileNotFoundError):
        found = folder.lstat()
        ours = found.st_uid == os.geteuid() or found.st_uid == data_dir.stat().st_uid
        if not ours or found.st_mode & 0o077 or not stat.S_ISDIR(found.st_mode):
            raise StartupError(
                f"{folder} is not private: remove it, or choose a --data-dir with a shorter path."
            )


def private_url(data_dir: Path) -> str:
    return f"unix://{quote(str(socket_path(data_dir)))}"


def default_memory() -> int:
    """Half of what there is, since compacting its files forks Redis."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits) // 2


def _tell(path: Path, command: bytes) -> bytes:
    with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(1)
        connection.connect(str(path))
        connection.sendall(command + b"\r\n")
        return connection.recv(16384)
    return b""


def _answers(path: Path) -> bool:
    return _tell(path, b"PING").startswith(b"+PONG")


class PrivateRedis(Child):
    """For the owner of the data directory alone."""

    name = "Redis"
    guard: subprocess.Popen[bytes] | None = None
    watcher: threading.Thread | None = None
    loaded = False

    def __init__(self, data_dir: Path, memory: int | None = None) -> None:
        self.data_dir = data_dir
        self.socket = socket_path(data_dir)
        self.log = data_dir / "redis.log"
        self.program = find_redis_server(redis_files.written_by(data_dir))
        self.disk = DiskWatch(data_dir, memory or default_memory())
        self.ended = threading.Event()

    def start(self) -> None:
        # Redis inherits the lock, so that it is held for exactly as long as the files are in use.
        with open_lock(self.data_dir, "redis.lock") as lock:
            self._displace_leftover(lock)
            redis_files.require_manifest(self.data_dir)
            self.disk.make_room_to_start()
            limits = self.disk.settings(used_memory=0)
            redis_files.mend_torn_tail(self.data_dir, self.disk.spare())
            settings = CONFIGURATION | limits | {"unixsocket": str(self.socket)}
            argv = [part for name, value in settings.items() for part in (f"--{name}", value)]
            if self.socket.parent != self.data_dir:
                self.socket.parent.mkdir(mode=0o700, exist_ok=True)
                _refuse_if_shared(self.socket.parent, self.data_dir)
            with self.log.open("ab") as log:
                self.logged_before = log.tell()
                self.process = spawn(
                    [str(self.program), *argv],
                    cwd=self.data_dir,
                    env=os.environ | {"LC_ALL": "C"},  # it won't start in a locale that is missing
                    umask=0o077,
                    pass_fds=[lock.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
        self.guard = spawn(
            ["/bin/sh", "-c", GUARD, "guard", str(self.process.pid)], stdin=subprocess.PIPE
        )
        self.ended.clear()
        self.watcher = threading.Thread(target=self._watch_disk, args=(limits,), daemon=True)
        self.watcher.start()

    def _watch_disk(self, in_force: dict[str, str]) -> None:
        while not self.ended.wait(WATCH_SECONDS):
            used = read_info(_tell(self.socket, b"INFO memory")).get("used_memory", 0)
            with suppress(OSError):
                # Only what has changed, so that an operator's own CONFIG SET stands.
                for name, value in self.disk.settings(int(used)).items() - in_force.items():
                    if _tell(self.socket, f"CONFIG SET {name} {value}".encode()) == b"+OK\r\n":
                        in_force[name] = value

    def _displace_leftover(self, lock: IO[str]) -> None:
        def gone() -> bool:
            if try_lock(lock):
                return True
            _tell(self.socket, b"SHUTDOWN")
            return False

        if not within(PATIENCE_SECONDS, gone):
            raise StartupError(
                f"An earlier Redis still holds {lock.name} and doesn't answer: end that process."
            )

    def answers(self) -> bool:
        self.loaded = _answers(self.socket)
        return self.loaded

    def tidy(self) -> str:
        self.ended.set()
        if self.watcher:
            self.watcher.join()
        if self.guard:
            self.guard.kill()
            self.guard.communicate()
            self.guard = None
        with suppress(OSError):
            self.socket.unlink(missing_ok=True)
            if self.socket.parent != self.data_dir:
                self.socket.parent.rmdir()
        with suppress(OSError, IndexError), self.log.open("rb") as log:
            log.seek(self.logged_before)
            return self._explain(log.read().decode(errors="replace").strip().splitlines())
        return ""

    def _explain(self, logged: list[str]) -> str:
        said = [line.split(" # ", 1)[-1] for line in logged]
        if self.disk.is_full() or any(os.strerror(errno.ENOSPC) in line for line in said):
            return f"Redis stopped, since the disk that holds {self.data_dir} is full: make room."
        refusal = next(filter(CANNOT_LOAD.search, said), None)
        if refusal and not self.loaded and (build := build_of(self.program)):
            # Its own advice is left out: `redis-check-aof --fix` drops moves with no copy kept.
            cause = re.split(r"[:.] ", refusal)[0]
            remedy = redis_files.remedy(self.data_dir, build)
            return f"{remedy} Redis said: {cause} (see {self.log})."
        return f"Redis stopped, saying: {said[-1]} (see {self.log})."


def await_server(data_dir: Path) -> None:
    """Waits for the Redis of a `greenroom serve`, which may have been started a moment ago."""
    path = socket_path(data_dir)
    if not within(3, lambda: bool(_tell(path, b"PING"))):
        raise StartupError(
            f"No Redis is running in {data_dir}: start `{SERVER}` there, or give --redis-url."
        )
    within(math.inf, lambda: not _tell(path, b"PING").startswith(b"-LOADING"))


@contextmanager
def borrowed_redis(data_dir: Path, command: str, memory: int | None = None) -> Iterator[None]:
    """The Redis of a running server, or else one that lasts as long as the block."""
    with ExitStack() as stack:
        waiting = False
        while True:
            try:
                stack.enter_context(owned(data_dir, command, patience=0))
            except InUse as busy:
                # Another command's Redis could stop at any moment, so only a server's is shared.
                if busy.owner.startswith(SERVER) and _answers(socket_path(data_dir)):
                    break
                if not waiting:
                    say(f"Waiting for {busy.owner or 'another process'}, which holds {data_dir}.")
                waiting = True
                time.sleep(0.1)
            else:
                stack.enter_context(_temporary_redis(data_dir, memory))
                break
        yield


@contextmanager
def _temporary_redis(data_dir: Path, memory: int | None) -> Iterator[None]:
    redis = PrivateRedis(data_dir, memory)
    if lacks(data_dir, redis_files.FOLDER):
        say(f"No server has used {data_dir} yet, so it holds no games.")
    try:
        with using(data_dir):
            redis.start()
        # Loading takes as long as there are games to load.
        within(math.inf, lambda: redis.exited() or redis.answers())
        if redis.exited():
            raise StartupError(redis.reap())
        yield
    finally:
        stop_together([redis])
