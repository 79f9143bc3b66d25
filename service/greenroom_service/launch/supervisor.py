"""Keeps children running, and stops them in order."""

import select
import signal
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NoReturn, Self

from greenroom_service.launch.children import Child, say
from greenroom_service.launch.data_dir import within
from greenroom_service.settings import StartupError

# Seconds before each restart in a row. A child that then lasts `STEADY_SECONDS` starts afresh.
BACK_OFF = (0, 0.25, 0.5, 1, 2, 3)
STEADY_SECONDS = 5
GRACE_SECONDS = 15


def stop_together(children: Sequence[Child]) -> None:
    running = {child: child.process for child in children if child.process}
    for process in running.values():
        process.terminate()
    within(GRACE_SECONDS, lambda: all(child.exited() for child in running))
    for child, process in running.items():
        if not child.exited():
            say(f"{child.name} (pid {process.pid}) did not stop in {GRACE_SECONDS} s; killing it.")
            process.kill()
        child.reap()


class Stopped(BaseException):
    """A signal asked for a stop."""


def _stop_signals() -> list[signal.Signals]:
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # as `nohup` leaves it
        return [signal.SIGTERM, signal.SIGINT]
    return [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]


@contextmanager
def stoppable() -> Iterator[None]:
    """Until a `Supervisor` takes over, a signal ends the block, and any program that it awaits."""

    def stop(*_: object) -> NoReturn:
        raise Stopped

    with suppress(Stopped):
        for number in _stop_signals():
            signal.signal(number, stop)
        yield


class Supervisor:
    """Within its `with` block, a signal to stop ends the block at the next wait."""

    def __init__(self) -> None:
        self.groups: list[Sequence[Child]] = []
        self.started: dict[Child, float] = {}
        self.failures: dict[Child, int] = {}
        self.due: dict[Child, float] = {}

    def __enter__(self) -> Self:
        # Each signal's number is written to `waker`, which leaves the handlers nothing to do.
        self.signals, self.waker = socket.socketpair()
        self.waker.setblocking(False)
        signal.set_wakeup_fd(self.waker.fileno(), warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, *_stop_signals()):
            signal.signal(number, lambda *_: None)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        # Redis goes last, so that commands in flight are finished.
        for group in reversed(self.groups):
            stop_together(group)
        signal.set_wakeup_fd(-1)
        self.signals.close()
        self.waker.close()
        return kind is Stopped

    def start(self, group: Sequence[Child]) -> None:
        self.groups.append(group)
        for child in group:
            self._start(child)

    def wait_until(self, ready: Callable[[], bool]) -> None:
        """A child that can't start once won't on a second try, so an exit here is fatal."""
        while not ready():
            self._sleep(0.02)
            for child in self.started:
                if child.exited():
                    raise StartupError(child.reap())

    def keep_running(self) -> NoReturn:
        while True:
            for child in self.started:
                self._tend(child)
            self._sleep(max(0, min(self.due.values()) - time.monotonic()) if self.due else None)

    def _sleep(self, seconds: float | None) -> None:
        """Cut short when a child exits."""
        signalled = select.select([self.signals], [], [], seconds)[0]
        if signalled and set(self.signals.recv(4096)) != {signal.SIGCHLD}:
            raise Stopped

    def _start(self, child: Child) -> None:
        self.started[child] = time.monotonic()
        try:
            child.start()
        except OSError as error:
            raise StartupError(f"{child.name} could not be started: {error}.") from None

    def _tend(self, child: Child) -> None:
        if child.exited():
            self._schedule(child, child.reap())
        elif child in self.due and self.due[child] <= time.monotonic():
            del self.due[child]
            try:
                self._start(child)
            except StartupError as error:
                self._schedule(child, str(error))

    def _schedule(self, child: Child, reason: str) -> None:
        now = time.monotonic()
        failures = self.failures.get(child, 0) if now - self.started[child] < STEADY_SECONDS else 0
        delay = BACK_OFF[min(failures, len(BACK_OFF) - 1)]
        self.failures[child] = failures + 1
        self.due[child] = now + delay
        say(f"{reason} Starting it again{f' in {delay} s' if delay else ''}.")
