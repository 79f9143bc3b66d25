"""Those who are listening to one game through this process."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from greenroom_events.game.events import PlayerJoined, TextErased
from greenroom_events.game.play import AnyState
from greenroom_events.log.entry import By
from greenroom_events.records import Record
from greenroom_projections.game.entries import own_seat
from greenroom_projections.game.orders import lost_orders
from greenroom_projections.game.texts import Lexicon, texts_in
from greenroom_projections.game.view import common_part, view
from greenroom_service.live import pages
from greenroom_service.live.pages import Cursor, Diverged, Page
from greenroom_service.live.views import Views
from greenroom_service.store.game import StoredGame

RECENT = 4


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


@dataclass(slots=True)
class _Recent:
    record: Record
    end: Cursor
    states: tuple[AnyState, AnyState]  # before and after it
    written: Mapping[int, str]  # its texts, if they were to hand
    encoded: dict[tuple[int | None, bool], bytes]  # by the seat whispered to, and if with words


class Audience:
    """A game's `Observer`, for as long as anyone is listening.

    It encodes each of the last few entries once for all who may see the same.
    """

    def __init__(self, game: StoredGame) -> None:
        self.game = game
        self.listeners: set[Listener] = set()
        self._recent: dict[int, _Recent] = {}
        self._views: Views | None = None
        self._long: dict[int, str] = {}  # texts on the table that the game does not keep

    def advanced(self, before: AnyState, record: Record, words: Mapping[int, str] | None) -> None:
        for event in record.entry.events:
            if type(event) in (TextErased, PlayerJoined):  # a substitute sees no old orders
                self._forget()
        self._views = None
        position = record.entry.position
        end, states = Cursor(position, record.hash), (before, self.game.state)
        self._recent[position] = _Recent(record, end, states, words or {}, {})
        self._recent.pop(position - RECENT, None)
        for listener in self.listeners:
            listener.hear()

    def reloaded(self) -> None:
        self._forget()
        for listener in self.listeners:
            listener.wake()

    def unloaded(self) -> None:
        self.dismiss()

    def dismiss(self) -> None:
        self._forget()
        for listener in self.listeners:
            listener.dismiss()

    async def page(
        self, by: By, after: Cursor, until: int, with_words: bool, start: AnyState | None = None
    ) -> Page:
        """At least one entry, from memory if all are recent. `start` is as for `read_page`."""
        game, seats = self.game, own_seat(by)
        wanted = [self._recent.get(n + 1) for n in range(after.position, until)[: RECENT + 1]]
        if None in wanted:
            return await pages.read_page(game, seats, after, until, with_words, start)
        entries = []
        for recent in filter(None, wanted):
            try:
                entry, after = self.entry(by, after, with_words)
            except KeyError:
                record = _following(recent, after)
                (entry,) = await pages.encode(game, [record], seats, recent.states * with_words)
                recent.encoded[_whispered_seat(recent, by), with_words] = entry
                after = recent.end
            entries.append(entry)
        return Page(entries, after)

    def entry(self, by: By, after: Cursor, with_words: bool) -> tuple[bytes, Cursor]:
        """The next entry. Raises `KeyError` if it, or a text in it, would have to be fetched."""
        recent = self._recent[after.position + 1]
        record = _following(recent, after)
        key = _whispered_seat(recent, by), with_words
        if (encoded := recent.encoded.get(key)) is None:
            encoded = recent.encoded[key] = pages.encode_one(
                self.game, record, own_seat(by), self._words(recent), recent.states * with_words
            )
        return encoded, recent.end

    async def view_at(self, state: AnyState, by: By, own: bool = True) -> bytes:
        """One who only sees as a seat did, so that the view is not their `own`, is told less."""
        if own:
            return (await self.views_at(state, by)).whole(by)
        return await self.game.render(view(self.game.presenter, state, by), keep=True)

    async def views_at(self, state: AnyState, by: By) -> Views:
        """With every text that this caller's needs."""
        game = self.game
        views = self.views() if state is game.state else Views(game, state, game.words)
        try:
            views.whole(by)
        except KeyError:
            common = texts_in(common_part(game.presenter, state))
            words = await game.words_for(common | texts_in(views.own(by)), keep=True)
            views.words = Lexicon(views.words | words)
            if views is self._views:  # so nothing has been erased meanwhile
                self._long = {text: words[text] for text in common if text not in game.words}
        return views

    def views(self) -> Views:
        """At the head."""
        state = self.game.state
        if self._views is None or self._views.state is not state:
            self._views = Views(self.game, state, self._words(self._recent.get(state.position)))
        return self._views

    def view_if_begun(self, state: AnyState, by: By) -> bytes | None:
        """For a command's reply, if a listener has been sent a view of the same state."""
        try:
            return self._views.whole(by) if self._views and self._views.state is state else None
        except KeyError:
            return None

    def _words(self, recent: _Recent | None) -> Lexicon:
        if (written := recent.written if recent else {}) or self._long:
            return Lexicon({**self.game.words, **self._long, **written})
        return self.game.words

    def _forget(self) -> None:
        self._recent.clear()
        self._views, self._long = None, {}


def _following(recent: _Recent, after: Cursor) -> Record:
    if after.hash and after.hash != recent.record.previous:
        raise Diverged
    return recent.record


def _whispered_seat(recent: _Recent, by: By) -> int | None:
    """The caller's seat if the entry whispers to it. Everyone else gets the same bytes."""
    record, (before, after) = recent.record, recent.states
    for secret in record.secrets:
        if secret.seat == by.seat:
            return by.seat
    if before.orders and lost_orders(before, record, after, by.seat):
        return by.seat
    return None
