"""Each seat's reserve of time, and when a prompt really closes."""

from greenroom_events.game import events as e
from greenroom_events.game.play import AnyGame, AnyPlay
from greenroom_events.game.state import Seat
from greenroom_events.log.entry import By
from greenroom_events.log.messages import Command
from greenroom_events.log.values import Instant


def waited_for(game: AnyGame) -> list[Seat]:
    """The seats that keep the prompt open."""
    waiting_on = game.prompt.waiting_on if game.prompt else ()
    return [s for s in game.seats if s.seat in waiting_on and s.seat not in game.excused]


def own_deadline(game: AnyGame, seat: Seat) -> Instant | None:
    """Until when an awaited seat is sure of being able to answer, whatever the others do."""
    return None if game.timer is None else Instant(game.timer + game.reserve_left(seat))


def timer_seconds(game: AnyGame) -> int | None:
    """The whole time that the open prompt allows, before any reserve."""
    if game.time_called:
        return game.terms.notice
    return game.terms.timers[game.prompt.phase] if game.prompt else None


def charge(play: AnyPlay, by: By, command: Command) -> None:
    """Every entry first settles the wait since the last, so that no other rule need know of it."""
    game = play.game
    if not game.terms.reserve or game.timer is None or play.at <= game.timer:
        return
    until = min(play.at, game.deadline or play.at)  # nobody pays for a late timeout
    owed = [(s.seat, min(until - game.timer, game.reserve_left(s))) for s in waited_for(game)]
    if charges := tuple([e.ReserveCharge(seat, paid) for seat, paid in owed if paid > 0]):
        play.emit(e.ReserveSpent(charges, Instant(until)))


def move_deadline(play: AnyPlay, by: By, command: Command) -> None:
    """The prompt closes when the last awaited seat's time is up: now, if there is no such seat."""
    game = play.game
    if not (game.terms.reserve or game.excused) or game.status != "playing":
        return
    seats = waited_for(game)
    if seats and game.timer is None:
        return
    deadline = max([play.at, *[own_deadline(game, seat) or 0 for seat in seats]])
    if deadline != game.deadline:
        play.emit(e.DeadlineMoved(Instant(deadline)))
