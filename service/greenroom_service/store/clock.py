"""Redis's clock, which is the only one that decides whether a command was late."""

from time import monotonic, time


class Clock:
    """Tracks it between replies. A reply takes time to arrive, so this runs a little behind."""

    def __init__(self) -> None:
        self._offset = (time() - monotonic()) * 1000

    def now(self) -> int:
        return int(monotonic() * 1000 + self._offset)

    def saw(self, now: int) -> None:
        self._offset = now - monotonic() * 1000
