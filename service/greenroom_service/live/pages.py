"""A stretch of the log as JSON, for the log, the stream and an app's feed."""

from collections.abc import Container, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from greenroom_events.game.play import AnyState
from greenroom_events.log.entry import GENESIS
from greenroom_events.records import Record, fold
from greenroom_events.refusals import Refused
from greenroom_projections.game.entries import narrow
from greenroom_projections.game.texts import Lexicon, texts_in
from greenroom_projections.story.lines import lines
from greenroom_service.store.game import StoredGame
from greenroom_service.store.past import state_at


class Cursor(NamedTuple):
    """A place in one history. After a restore, another entry may have the same position."""

    position: int
    hash: bytes  # empty if it is not known, and any will do


class Page(NamedTuple):
    entries: list[bytes]
    end: Cursor
    state: AnyState | None = None  # at `end`, if it had to be folded


class Diverged(Refused):
    def __init__(
        self, fault: str = "The entry at your cursor is not the one that you hold."
    ) -> None:
        advice = "Read the view again, and keep any receipt that you hold for a later position."
        super().__init__("log_diverged", f"{fault} {advice}")


def cursor(game: StoredGame, position: int) -> Cursor:
    """With the hash, only if that needs no reading."""
    head = game.state
    if position > head.position:
        raise Diverged(f"The log ends at position {head.position}, before your cursor.")
    return Cursor(position, {0: GENESIS, head.position: head.hash}.get(position, b""))


async def cursor_at(game: StoredGame, position: int) -> Cursor:
    if (known := cursor(game, position)).hash:
        return known
    if not (rows := await game.rows(position, position)):
        raise Diverged
    return Cursor(position, rows[0].hash)


async def read_page(
    game: StoredGame,
    seats: Container[int],
    cursor: Cursor,
    until: int,
    with_words: bool,
    start: AnyState | None = None,
) -> Page:
    """At least one entry, and as many as can be shown in one go.

    `start` is the state at the cursor, from a reader that has it from its last page.
    """
    after, previous = cursor
    records = await game.piece(after, until)
    if previous and previous != records[0].previous:
        raise Diverged
    end = Cursor(after + len(records), records[-1].hash)
    if not with_words:
        return Page(await encode(game, records, seats), end)
    if start is None or start.position != after:
        start = await state_at(game, after)
    if after and start.hash != records[0].previous:
        raise Diverged
    states = list(accumulate(records, partial(fold, game.presenter.ruleset), initial=start))
    game.remember(start, states[-1])
    return Page(await encode(game, records, seats, states), end, states[-1])


async def encode(
    game: StoredGame,
    records: Sequence[Record],
    seats: Container[int],
    states: Sequence[AnyState] = (),
) -> list[bytes]:
    """With words, if given the states before the first entry and after each."""
    # The names and titles are those that views need, so they are worth keeping.
    names = texts_in((states[0].game.seats, states[0].table)) if states else ()
    if any(text not in game.words for text in names):
        await game.words_for(names, keep=True)
    written = [(r.entry.events, [s for s in r.secrets if s.seat in seats]) for r in records]
    wanted = texts_in(written).union(names, *(r.entry.texts.ids for r in records if r.entry.texts))
    words = Lexicon(await game.words_for(wanted))
    while True:
        try:
            return [
                encode_one(game, record, seats, words, states[n : n + 2])
                for n, record in enumerate(records)
            ]
        except KeyError:
            # A game's sentences may quote any other text that its state holds, such as a scene.
            if not (rest := texts_in(states[:1]) - words.keys()):
                raise
            words |= await game.words_for(rest)


def encode_one(
    game: StoredGame,
    record: Record,
    seats: Container[int],
    words: Lexicon,
    states: Sequence[AnyState],
) -> bytes:
    """Raises `KeyError` for a text that `words` lacks."""
    entry = narrow(record, seats, game.seed)
    if states:
        before, after = states
        entry = replace(entry, lines=lines(game.presenter, before, record, seats, words, after))
    return words.render(entry)
