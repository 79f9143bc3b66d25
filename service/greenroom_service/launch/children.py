"""Child processes, none of which outlives its parent."""

import pickle
import signal
import socket
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

from greenroom_service.settings import Settings


def say(line: str) -> None:
    # A closed terminal or a full disk is no reason to stop serving.
    with suppress(OSError):
        print(line, file=sys.stderr, flush=True)


def spawn(argv: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """A child that is deaf to the terminal, so that on Ctrl-C its parent stops things in order."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        return subprocess.Popen(argv, **options)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class Child(ABC):
    """A place that one process after another fills."""

    name: str
    process: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def tidy(self) -> str:
        """Clears up after a process that has exited, and gives its last words, if any."""

    def exited(self) -> bool:
        return self.process is not None and self.process.poll() is not None

    def reap(self) -> str:
        """Waits for the process, and says how it ended."""
        assert self.process is not None
        code, pid = self.process.wait(), self.process.pid
        self.process = None
        words = self.tidy()
        if code < 0:
            return f"{self.name} (pid {pid}) was ended by signal {-code}."
        return words or f"{self.name} (pid {pid}) exited with status {code}."


class Role(Child):
    """An API process or a worker; `role.py` is the other end.

    Its standard input is a socket. Settings go down it, which keeps secrets out of `ps`; a reason
    not to start comes back; and it closes when the supervisor dies, however that happens.
    """

    def __init__(
        self, role: Literal["api", "worker"], settings: Settings, fds: Sequence[int] = ()
    ) -> None:
        self.name = "An API process" if role == "api" else "A worker"
        self.role, self.settings = role, settings
        self.fds = fds

    def start(self) -> None:
        self.line, theirs = socket.socketpair()
        module = "greenroom_service.launch.role"
        with theirs:
            argv = [sys.executable, "-P", "-m", module, self.role, *map(str, self.fds)]
            self.process = spawn(argv, stdin=theirs, pass_fds=self.fds)
            self.line.sendall(pickle.dumps(self.settings))

    def tidy(self) -> str:
        with self.line, suppress(OSError):
            return self.line.recv(4096, socket.MSG_DONTWAIT).decode(errors="replace")
        return ""
