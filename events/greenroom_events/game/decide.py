"""From a command to its events: who may send what, and which rule then takes it."""

from collections.abc import Callable
from typing import Any

from greenroom_events import limits
from greenroom_events.game import arbitration, clock, lobby, room, seats, story
from greenroom_events.game import commands as c
from greenroom_events.game import events as e
from greenroom_events.game.play import AnyPlay
from greenroom_events.log.entry import By
from greenroom_events.log.messages import Command, Move
from greenroom_events.refusals import Forbidden, Malformed, Refused

_SHARED: dict[type[Command], tuple[Callable[[AnyPlay, By, Any], None], tuple[str, ...]]] = {
    c.Create: (lobby.create, ("host",)),
    c.Arrange: (lobby.amend, ("host",)),
    c.Start: (lobby.start, ("host",)),
    c.Join: (seats.join, ("player",)),
    c.Leave: (seats.leave, ("player",)),
    c.RotateToken: (seats.rotate_token, ("player", "host")),
    c.ReplaceInvite: (seats.replace_invite, ("host",)),
    c.RemovePlayer: (seats.remove_player, ("host",)),
    c.OpenSeat: (seats.open_seat, ("host",)),
    c.AddBot: (seats.add_bot, ("host",)),
    c.TimeOut: (clock.time_out, ("timer",)),
    c.Pause: (clock.pause, ("player", "host", "arbiter")),
    c.Resume: (clock.resume, ("player", "host", "arbiter")),
    c.Abandon: (clock.abandon, ("player", "host", "operator")),
    c.Narrate: (story.narrate, ("player", "bot", "host")),
    c.EraseText: (story.erase_text, ("player", "host", "arbiter")),
    c.ErasePlayer: (story.erase_player, ("player", "host", "arbiter", "operator")),
    c.AppointArbiter: (arbitration.appoint, ("operator",)),
    c.Look: (arbitration.look, ("arbiter",)),
    c.Extend: (arbitration.extend, ("arbiter",)),
    c.AddRuling: (arbitration.add_ruling, ("arbiter",)),
    c.Void: (arbitration.void, ("arbiter",)),
}


def decide(play: AnyPlay, by: By, command: Command) -> None:
    """Record the command's events in `play`, or raise `Refused`."""
    kind = type(command)
    shared = _SHARED.get(kind)
    if by.role not in (shared[1] if shared else ("player", "bot")):
        raise Forbidden(f"The {by.role} may not send `{kind.__struct_config__.tag}`.")
    if by.role == "arbiter" and getattr(command, "reason", None) is None:
        raise Malformed("reason", "An arbiter must give a `reason`.", "field_conflict")
    deadline = play.game.deadline
    if deadline is not None and play.at >= deadline and kind is not c.TimeOut:
        raise Refused("overdue", "The prompt's time ran out first.")
    room.require_room(play.before, by, command)

    if command.narration is not None and kind is not c.Narrate:
        play.emit(e.Narrated(None if kind is c.Pause else by.seat, command.narration, None))
    if shared:
        shared[0](play, by, command)
    else:
        _move(play, by, command)
    if play.before.position + 1 >= limits.LAST_ENTRY and play.game.status != "ended":
        play.end("too_long")


def credited(play: AnyPlay, by: By, command: Command) -> By | None:
    """The entry's `by`. A pause is the table's safety tool, so the log never says whose it was."""
    if type(command) is c.Pause and by.role != "arbiter":
        return None
    if type(command) is c.Join:
        return By("player", max(play.game.seats, key=lambda seat: seat.player).seat)
    return by


def _move(play: AnyPlay, by: By, command: Command) -> None:
    game = play.game
    clock.require_started(game)
    prompt = play.prompt
    seat = seats.taken(game, by.seat)
    if (by.role == "bot") != (seat.bot is not None) or seat.left:
        raise Forbidden(f"That {by.role} does not hold seat {seat.seat}.")
    if isinstance(command, Move) and command.prompt != prompt.id:
        raise Refused(
            "stale_prompt",
            f"That answers prompt {command.prompt}, but prompt {prompt.id} ({prompt.phase}) is "
            "open. Read the view again.",
        )
    if game.status == "paused":
        raise Refused("paused", "The game is paused. Send `resume` to go on.")
    if isinstance(command, Move):
        if command.only_when_awaited and seat.seat not in prompt.waiting_on:
            raise Refused("not_awaited", "The game is not waiting for you.")
        if prompt.phase not in play.ruleset.commands[type(command)]:
            raise Refused(
                "wrong_phase",
                f"`{command.__struct_config__.tag}` is no answer in the {prompt.phase} phase. "
                "The view's `legal` lists those that are.",
            )
    if seat.missed or seat.abandons:
        play.emit(e.SeatReturned(seat.seat))
    play.ruleset.decide(play, seat.seat, command)
