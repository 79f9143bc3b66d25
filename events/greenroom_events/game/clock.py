"""Deadlines, pauses, and giving up on a game that has stalled."""

from greenroom_events import limits
from greenroom_events.game import commands as c
from greenroom_events.game import events as e
from greenroom_events.game.play import AnyGame, AnyPlay
from greenroom_events.game.seats import empty_seats, require_unfinished, taken
from greenroom_events.game.state import Seat
from greenroom_events.log.entry import By
from greenroom_events.log.values import Instant, Text
from greenroom_events.refusals import Forbidden, Refused


def time_out(play: AnyPlay, by: By, command: c.TimeOut) -> None:
    prompt = play.game.prompt
    if prompt is None or prompt.id != command.prompt:
        raise Refused("stale_prompt", "That prompt has closed.")
    if prompt.deadline is None or play.at < prompt.deadline:
        raise Refused("not_due", "The prompt's time has not run out.")
    play.emit(e.TimedOut(prompt.id, prompt.phase, prompt.waiting_on, prompt.deadline))
    play.ruleset.time_out(play)
    if play.game.status == "playing" and _deserted(play):
        _hold(play, "idle", None)


def pause(play: AnyPlay, by: By, command: c.Pause) -> None:
    game = play.game
    require_started(game)
    if game.status == "paused":
        raise Refused("paused", "The game is paused already.")
    if not may_pause(game, by):
        raise Refused("pause_limit", "After three pauses in one prompt only the host may pause.")
    _hold(play, "arbiter" if by.role == "arbiter" else "table", command.reason)


def may_pause(game: AnyGame, by: By) -> bool:
    return by.role != "player" or game.pauses < limits.PAUSES_PER_PROMPT


def resume(play: AnyPlay, by: By, command: c.Resume) -> None:
    hold = play.game.hold
    if hold is None:
        raise Refused("not_paused", "The game is not paused.")
    if not may_resume(play.game, by):
        raise Forbidden("An arbiter paused the game, so an arbiter or the host must resume it.")
    left = hold.milliseconds_left
    deadline = None if left is None else Instant(play.at + max(left, limits.RESUME_MILLISECONDS))
    play.emit(e.Resumed(deadline, command.reason))


def may_resume(game: AnyGame, by: By) -> bool:
    return game.hold is not None and (by.role != "player" or game.hold.kind != "arbiter")


def abandon(play: AnyPlay, by: By, command: c.Abandon) -> None:
    game = play.game
    require_unfinished(game)
    if by.role != "operator" and not is_stalled(game):
        raise Refused("not_stalled", "The clock is running and nobody is absent. Pause first.")
    if by.role == "player":
        voter = taken(game, by.seat)
        if not may_vote_to_abandon(game, voter):
            raise Refused("already_voted", "Your vote to abandon stands until you next move.")
        votes, needed = _tally(game, voter)
        play.emit(e.AbandonVoted(voter.seat, votes, needed))
        if votes < needed:
            return
    play.end("abandoned")


def may_vote_to_abandon(game: AnyGame, voter: Seat) -> bool:
    """Once, or again if so many have since left that the votes already cast would carry."""
    if not voter.abandons:
        return True
    votes, needed = _tally(game, voter)
    return votes >= needed


def is_stalled(game: AnyGame) -> bool:
    """No clock will move the game on, or someone has stopped playing."""
    if game.deadline is None:
        return True
    for seat in game.seats:  # noqa: SIM110  # every view asks, and a generator costs twice this
        if (seat.missed or seat.token is None) and seat.absent:
            return True
    return False


def require_started(game: AnyGame) -> None:
    require_unfinished(game)
    if game.status == "lobby":
        raise Refused("not_started", "The game has not started yet.")


def _tally(game: AnyGame, voter: Seat) -> tuple[int, int]:
    """Empty seats count, or the first guest to join could end the game on their own."""
    votes = sum(seat.abandons or seat is voter for seat in game.seats)
    voters = sum(seat.token is not None for seat in game.seats) + len(empty_seats(game))
    return votes, voters // 2 + 1


def _hold(play: AnyPlay, kind: str, reason: Text | None) -> None:
    deadline = play.game.deadline
    play.emit(e.Paused(kind, None if deadline is None else deadline - play.at, reason))


def _deserted(play: AnyPlay) -> bool:
    """Bots don't count, or one of them would keep a game going that everyone had left."""
    people = [s for s in play.game.seats if not s.bot and play.ruleset.in_play(play.table, s.seat)]
    return bool(people) and all(seat.idle >= limits.MISSES_WHEN_ABSENT for seat in people)
