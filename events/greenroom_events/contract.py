"""What a game supplies. Seats, prompts, pausing and narration come for free."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

from greenroom_events.game.state import H, O, T
from greenroom_events.log.messages import Command, Event, Setup, Whisper

if TYPE_CHECKING:
    from greenroom_events.game.play import Play


@dataclass(frozen=True, eq=False, kw_only=True)
class Ruleset(Generic[T, H, O]):
    name: str
    title: str
    summary: str
    content_note: str
    # Raise it when a rule changes, and keep the old rule for `game.created.rules_version`.
    version: int
    min_seats: int
    max_seats: int

    options: type[O]  # a `Value` whose fields all have defaults and bounds
    presets: Mapping[str, Mapping[str, Any]]  # how each differs from the defaults
    setup: type[Setup]
    phases: Mapping[str, int]  # each phase's seconds at the live pace
    stock: tuple[str, ...]  # texts that the rules supply; only ever append to it

    # Each command, with the phases whose prompts it answers (none if it is not a `Move`).
    commands: Mapping[type[Command], tuple[str, ...]]
    events: tuple[type[Event], ...]
    whispers: tuple[type[Whisper], ...] = ()
    # Moves in these phases are secret, and each must whisper to its sender.
    secret_phases: frozenset[str] = frozenset()

    table: T  # before any event
    hand: H
    evolve: Callable[[T, Any], T]
    evolve_hand: Callable[[H, Any], H]

    # Called on creation and on each amendment, with an instance of `setup`.
    arrange: Callable[[Play[T, H, O], Any], None]
    begin: Callable[[Play[T, H, O]], None]
    # The prompt, its phase, the pause and who is awaited have been checked already.
    decide: Callable[[Play[T, H, O], int, Any], None]
    # Acts for everyone still awaited. It must open another prompt or end the game.
    time_out: Callable[[Play[T, H, O]], None]
    # Makes the secrets public as a started game ends, however it ends.
    reveal: Callable[[Play[T, H, O]], None]
    # Whether a seat can still expect prompts.
    in_play: Callable[[T, int], bool]


AnyRuleset = Ruleset[Any, Any, Any]
