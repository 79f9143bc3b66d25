"""What goes into the write path, and what comes out."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from greenroom_events.game.play import AnyState
from greenroom_events.log.entry import By
from greenroom_events.log.messages import Command
from greenroom_events.log.records import Record
from greenroom_service.store.game import StoredGame

KEY_BYTES = 12  # of a mark; append.lua knows this too


@dataclass(slots=True)
class Draft:
    """A command, ready to be decided against the state that it was drafted from."""

    by: By
    command: Command
    texts: Sequence[str] = ()
    users: Mapping[int, str] | None = None  # the game's users afterwards, if that changes them


# Called again whenever another append gets in first. It may raise `Refused`.
Drafter = Callable[[StoredGame], Awaitable[Draft]]


@dataclass(slots=True)
class Outcome:
    """An entry and the state after it. `words` is None for a repeat, which appended nothing."""

    record: Record
    state: AnyState
    words: Mapping[int, str] | None


class KeyReused(Exception):
    """The idempotency key was used before, with another body."""


def fixed(by: By, command: Command) -> Drafter:
    """For a command that is the same whatever the state, and has no text."""

    async def draft(game: StoredGame) -> Draft:
        return Draft(by, command)

    return draft
