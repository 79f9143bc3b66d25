"""Folding one entry an event at a time, with the words for each."""

from collections.abc import Container, Mapping
from functools import partial

from greenroom_events.game import events as e
from greenroom_events.game.play import AnyState
from greenroom_events.log.messages import Event, Value, Whisper
from greenroom_events.records import Record, fold, replaying
from greenroom_projections.contract import AnyPresenter, Line, Moment
from greenroom_projections.game.texts import player_name as player_name
from greenroom_projections.story.phrases import shared_line

# These set the scene for an entry's whispers, so they are told first.
_PREAMBLE = (e.Narrated, e.SeatReturned, e.PlayerJoined, e.GameStarted, e.TimedOut)


class Told(Value):
    event: Event | Whisper
    line: Line
    whispered_to: int | None = None


def tell(
    presenter: AnyPresenter,
    before: AnyState,
    record: Record,
    seats: Container[int],
    words: Mapping[int, str],
) -> tuple[list[Told], AnyState]:
    """The public events and the whispers to `seats`, and the state after them."""
    after = fold(presenter.ruleset, before, record)
    play = replaying(presenter.ruleset, before, record.entry.at)
    say = words.__getitem__
    told = []
    for event in record.entry.events:
        game, table = play.game, play.table
        play.emit(event)
        moment = Moment(game, table, play.table, say, partial(player_name, game, words))
        if isinstance(event, e.SharedEvent):
            told.append(Told(event, shared_line(presenter, event, moment)))
        else:
            told.append(Told(event, presenter.explain(event, moment)))

    names = partial(player_name, after.game, words)
    moment = Moment(before.game, before.table, after.table, say, names)
    first = next((n for n, t in enumerate(told) if type(t.event) not in _PREAMBLE), len(told))
    told[first:first] = [
        Told(secret.event, presenter.explain(secret.event, moment), secret.seat)
        for secret in record.secrets
        if secret.seat in seats
    ]
    return told, after
