"""What API processes count, in prometheus-client's multiprocess mode, so that any reports all."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from prometheus_client import Counter, Gauge, Histogram, Metric, multiprocess, values

from greenroom_service.monitoring.folder import VARIABLE, locked

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)


class Counters:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.commands = Counter("greenroom_commands", "Commands sent over HTTP.", ["outcome"])
        self.refusals = Counter("greenroom_refusals", "Requests of any kind refused.", ["code"])
        self.requests = Counter("greenroom_requests", "Requests answered.", ["route", "status"])
        self.durations = Histogram(
            "greenroom_request_duration_seconds",
            "From a request to its reply.",
            ["route"],
            buckets=SECONDS,
        )
        self.streams = Gauge(
            "greenroom_open_streams", "Streams open now.", multiprocess_mode="livesum"
        )
        # These also open the files now, while there are surely descriptors to spare.
        self.durations.labels("send_command")
        for outcome in ("accepted", "refused", "failed"):
            self.commands.labels(outcome)

    def collect(self) -> list[Metric]:
        """The totals of all processes. Only the living have streams."""
        for slot in self._folder.glob("*.slot"):
            with suppress(BlockingIOError), locked(slot):
                _forget_streams(slot)
        collector = multiprocess.MultiProcessCollector(None)  # type: ignore[no-untyped-call]
        found = {metric.name: metric for metric in collector.collect()}  # type: ignore[no-untyped-call]
        ours = self.commands, self.refusals, self.requests, self.durations, self.streams
        return [found.get(empty.name, empty) for metric in ours for empty in metric.describe()]


@contextmanager
def open_counters() -> Iterator[Counters]:
    """Once in a process, which takes the first free slot and carries on with that slot's files.

    Named by process id, as is the default, files would be left by every process that ever ran.
    """
    folder = Path(os.environ[VARIABLE])
    folder.mkdir(0o700, exist_ok=True)  # in case something has tidied it away
    with ExitStack() as held:
        for number in count():
            slot = folder / f"{number}.slot"
            slot.touch()
            with suppress(BlockingIOError):
                held.enter_context(locked(slot))
                break
        _forget_streams(slot)
        values.ValueClass = values.MultiProcessValue(lambda: number)  # type: ignore[no-untyped-call]
        yield Counters(folder)


def _forget_streams(slot: Path) -> None:
    multiprocess.mark_process_dead(slot.stem)  # type: ignore[no-untyped-call]
