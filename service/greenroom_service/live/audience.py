"""Those who are listening to one game through this process."""

import asyncio
from collections.abc import Callable, Mapping

from greenroom_events.game.events import TextErased
from greenroom_events.log.entry import By
from greenroom_events.records import Record
from greenroom_projections.game import texts
from greenroom_projections.game.entries import narrow, own_seat
from greenroom_service.store.game import StoredGame

RECENT = 4
PAGE = 64


class Listener:
    """It holds a place in the log and no buffer, so a slow one costs no memory."""

    __slots__ = ("_waiter", "beat", "dismissed", "drop", "keep_up")

    def __init__(self) -> None:
        self.dismissed = False
        self.beat = False  # a heartbeat is due
        self.drop: Callable[[], object] | None = None  # cuts its connection
        self.keep_up: Callable[[], bool] | None = None  # deals with an entry, or says it can't
        self._waiter: asyncio.Future[None] | None = None

    def wait(self) -> asyncio.Future[None]:
        self._waiter = asyncio.get_running_loop().create_future()
        return self._waiter

    def wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def hear(self) -> None:
        """There is a new entry. One that was waiting for it need not always be woken."""
        if self._waiter and not self._waiter.done() and not (self.keep_up and self.keep_up()):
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
    """A game's `Observer`, for as long as anyone is listening."""

    def __init__(self, game: StoredGame) -> None:
        self.game = game
        self.listeners: set[Listener] = set()
        # The last few entries, with their texts if known, and their frames once made.
        self._recent: dict[int, tuple[Record, Mapping[int, str], dict[int | None, bytes]]] = {}

    def advanced(self, record: Record, words: Mapping[int, str] | None) -> None:
        for event in record.entry.events:
            if type(event) is TextErased:
                self._recent.clear()
        self._recent[record.entry.position] = record, words or {}, {}
        self._recent.pop(record.entry.position - RECENT, None)
        for listener in self.listeners:
            listener.hear()

    def reloaded(self) -> None:
        self._recent.clear()
        for listener in self.listeners:
            listener.wake()

    def unloaded(self) -> None:
        self.dismiss()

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
        try:
            return self.frame(by, position), position
        except KeyError:
            record, written, made = self._recent[position]
        entry = narrow(record, own_seat(by), game.seed)
        frame = made[_whispered_seat(record, by)] = _frame(
            position, await game.render(entry, written)
        )
        return frame, position

    def frame(self, by: By, position: int) -> bytes:
        """A recent entry. Raises `KeyError` if it, or a text in it, would have to be fetched."""
        record, written, made = self._recent[position]
        seat = _whispered_seat(record, by)
        if seat not in made:
            entry = narrow(record, own_seat(by), self.game.seed)
            made[seat] = _frame(position, self.game.render_now(entry, written))
        return made[seat]


def _whispered_seat(record: Record, by: By) -> int | None:
    """The caller's seat if the entry whispers to it. Everyone else gets the same bytes."""
    for secret in record.secrets:
        if secret.seat == by.seat:
            return by.seat
    return None


def _frame(position: int, entry: bytes) -> bytes:
    return b"id: %d\ndata: %b\n\n" % (position, entry)
