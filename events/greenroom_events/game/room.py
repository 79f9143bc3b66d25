"""What a log still takes as it fills. Nothing that a game needs in order to end is turned down."""

from greenroom_events import limits
from greenroom_events.game import commands as c
from greenroom_events.game.play import AnyState
from greenroom_events.log.entry import By
from greenroom_events.log.messages import Command
from greenroom_events.refusals import Refused

Kinds = frozenset[type[Command]]

# The table's pause is never turned down, or one talkative player could take its safety tool away.
_WORDY: Kinds = frozenset({c.Narrate, c.Arrange, c.Extend})
_ENDLESS: Kinds = _WORDY | {c.RotateToken, c.ReplaceInvite}
_ARBITERS: Kinds = _ENDLESS | {c.AddRuling, c.Look, c.Pause, c.Resume, c.EraseText, c.ErasePlayer}
_OPERATORS: Kinds = frozenset({c.AppointArbiter})


def log_is_full(state: AnyState) -> bool:
    return state.position >= limits.ENTRIES or state.text_length >= limits.TEXT_LENGTH


def turned_down(state: AnyState, by: By) -> Kinds:
    """The commands that a full log has no room for, whatever they say."""
    if state.position >= limits.ARBITER_ENTRIES or state.text_length >= limits.ARBITER_TEXT_LENGTH:
        if by.role == "arbiter":
            return _ARBITERS
        if by.role == "operator":
            return _OPERATORS
    return _ENDLESS if state.position >= limits.ENTRIES else _WORDY


def require_room(state: AnyState, by: By, command: Command) -> None:
    if not log_is_full(state):
        return
    # Erasing one text with a reason writes another, which could otherwise go on for ever.
    reasoned = by.role != "arbiter" and getattr(command, "reason", None) is not None
    if type(command) not in turned_down(state, by) and command.narration is None and not reasoned:
        return
    detail = (
        f"A game holds {limits.ENTRIES:,} entries and {limits.TEXT_LENGTH:,} characters. "
        "You can still finish it, with moves that carry no narration or reason."
    )
    if by.role in ("arbiter", "operator"):
        detail = (
            f"The log is full. Past {limits.ENTRIES:,} entries or {limits.TEXT_LENGTH:,} "
            "characters no deadline can be extended, and past "
            f"{limits.ARBITER_ENTRIES:,} or {limits.ARBITER_TEXT_LENGTH:,} an arbiter can only "
            "`void` the game."
        )
    raise Refused("log_full", detail)
