"""Those who are listening to one game through this process."""

import asyncio
from collections.abc import Callable, Mapping

from greenroom_events.game.events import TextErased
from greenroom_events.log.entry import By
from greenroom_events.log.records import Record
from greenroom_projections.game import texts
from greenroom_projections.game.entries import narrow, own_seat
from greenroom_service.store.game import StoredGame

RECENT = 4
PAGE = 64


class Listener:
    """It holds a place in the log and no buffer, so a slow one costs no memory."""

    __slots__ = ("_waiter", "beat", "dismissed", "drop")

    def __init__(self) -> None:
        self.dismissed = False
        self.beat = False  # a heartbeat is due
        self.drop: Callable[[], object] | None = None  # cuts its connection
        self._waiter: asyncio.Future[None] | None = None

    def wait(self) -> asyncio.Future[None]:
        self._waiter = asyncio.get_running_loop().create_future()
        return self._waiter

    def wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def heartbeat(self) -> None:
        """One that has not got round to the last heartbeat is not reading."""
        if self.beat and self.drop:
            self.drop()
        self.beat = True
        self.wake()

    def dismiss(self) -> None:
        self.dismissed = True
        self.wake()


class Audience:
    def __init__(self, game: StoredGame) -> None:
        self.game = game
        self.listeners: set[Listener] = set()
        # The last few entries, with their texts if known, and their frames once made.
        self._recent: dict[int, tuple[Record, Mapping[int, str], dict[int | None, bytes]]] = {}

    def entry(self, record: Record, words: Mapping[int, str] | None) -> None:
        for event in record.entry.events:
            if type(event) is TextErased:
                self._recent.clear()
        self._recent[record.entry.position] = record, words or {}, {}
        self._recent.pop(record.entry.position - RECENT, None)
        for listener in self.listeners:
            listener.wake()

    def jumped(self) -> None:
        self._recent.clear()
        for listener in self.listeners:
            listener.wake()

    def dismiss(self) -> None:
        self._recent.clear()
        for listener in self.listeners:
            listener.dismiss()

    async def frames(self, by: By, after: int) -> tuple[bytes, int]:
        """Server-sent events for what follows a position, and the position that they reach."""
        game, position = self.game, after + 1
        if position not in self._recent:
            until = min(game.state.position, after + PAGE)
            shown = [narrow(r, own_seat(by), game.seed) for r in await game.records(after, until)]
            words = await game.words_for(texts.texts_in(shown))
            return b"".join(_frame(e.position, texts.render(e, words)) for e in shown), until
        record, written, made = self._recent[position]
        # Seats with no whisper in the entry all get the same bytes.
        seat = by.seat if by.seat in [secret.seat for secret in record.secrets] else None
        if seat not in made:
            entry = narrow(record, own_seat(by), game.seed)
            made[seat] = _frame(position, await game.render(entry, written))
        return made[seat], position


def _frame(position: int, entry: bytes) -> bytes:
    return b"id: %d\ndata: %b\n\n" % (position, entry)
