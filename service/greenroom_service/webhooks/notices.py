"""What an entry gives an app to hear of. A notice holds only public numbers, and no user's id."""

from collections.abc import Mapping
from typing import Literal

import msgspec

from greenroom_events.game.events import TimedOut
from greenroom_events.game.play import AnyGame, AnyState
from greenroom_events.game.state import Seat
from greenroom_events.records import Record
from greenroom_service.apps.indexes import awaited, keys_of
from greenroom_service.apps.keys import AppKeys, outboxes
from greenroom_service.store.effects import Effect
from greenroom_service.store.game import StoredGame

LONGEST_WARNING_MS = 3_600_000

Kind = Literal[
    "game.started", "game.your_move", "game.deadline_near", "game.round_closed", "game.ended"
]


class Notice(msgspec.Struct, frozen=True, omit_defaults=True):
    """Its JSON is its name in the outbox, so recording one takes a single command."""

    type: Kind
    at: int
    game: str
    ruleset: str
    position: int | None = None
    prompt: int | None = None
    phase: str | None = None
    deadline: int | None = None
    seat: int | None = None
    player: int | None = None
    timed_out: tuple[int, ...] | None = None
    reason: str | None = None
    winners: tuple[int, ...] | None = None


def outbox_effects(
    game: StoredGame, record: Record, after: AnyState, users: Mapping[int, str]
) -> list[Effect]:
    """The append can't know whether the app has an endpoint. A worker drops what isn't wanted."""
    before = game.state
    if after.game is before.game:
        return []
    keys = keys_of(game)
    was, now = reminders(before.game), reminders(after.game)
    effects: list[Effect] = [("ZREM", keys.outbox, pack(notice)) for notice in was - now]
    if notices := [*_news(record, before.game, after), *(now - was)]:
        effects += [("ZADD", keys.outbox, notice.at, pack(notice)) for notice in notices]
        effects.append(call_worker(keys, min(notice.at for notice in notices)))
    return effects


def call_worker(keys: AppKeys, due: int) -> Effect:
    return ("ZADD", outboxes(keys.partition), "LT", due, keys.app)


def pack(notice: Notice) -> bytes:
    return msgspec.json.encode(notice)


def reminders(game: AnyGame) -> set[Notice]:
    """They wait in the outbox until a quarter of the timer is left, or are taken back."""
    if game.prompt is None or game.prompt.deadline is None:
        return set()
    warning = min(250 * (game.terms.timers[game.prompt.phase] or 0), LONGEST_WARNING_MS)
    at = game.prompt.deadline - warning
    return {_about(game, "game.deadline_near", at, None, seat) for seat in awaited(game)}


def _news(record: Record, before: AnyGame, after: AnyState) -> list[Notice]:
    game, closed = after.game, before.prompt
    facts = after.at, game.created.game, game.created.ruleset, after.position
    news = []
    if before.status == "lobby" and game.prompt:
        news.append(Notice("game.started", *facts))
    if closed and game.prompt and closed.id == game.prompt.id:
        told = {seat.player for seat in awaited(before)}
    else:
        told = set()
        if closed:
            late = [s for e in record.entry.events if type(e) is TimedOut for s in e.seats]
            news.append(
                Notice("game.round_closed", *facts, closed.id, closed.phase, timed_out=tuple(late))
            )
    for seat in awaited(game):
        if seat.player not in told:
            news.append(_about(game, "game.your_move", after.at, after.position, seat))
    if (result := game.result) and result != before.result:
        news.append(Notice("game.ended", *facts, reason=result.reason, winners=result.winners))
    return news


def _about(game: AnyGame, kind: Kind, at: int, position: int | None, seat: Seat) -> Notice:
    prompt = game.prompt
    assert prompt, "a seat is awaited only by a prompt"
    deadline = None if prompt.deadline is None else int(prompt.deadline)
    facts = at, game.created.game, game.created.ruleset, position
    return Notice(kind, *facts, prompt.id, prompt.phase, deadline, seat.seat, seat.player)
