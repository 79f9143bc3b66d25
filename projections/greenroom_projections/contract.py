"""What a game supplies in order to be seen, explained and played by bots."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic

from msgspec.structs import asdict

from greenroom_events.contract import Ruleset
from greenroom_events.game.state import Game, H, O, Prompt, T
from greenroom_events.log.entry import By, Entry
from greenroom_events.log.messages import Command, Event, Value
from greenroom_events.log.values import Text
from greenroom_projections import defaults
from greenroom_projections.forms import Asking, Form, HandView, Item, Legal, Schema, TableView, Whim
from greenroom_projections.wording import recited, spaced

__all__ = [
    "AnyPresenter", "Asking", "EventCounts", "Form", "HandView", "Item", "KnownValues", "Legal",
    "Line", "Measures", "Moment", "Policy", "Presenter", "SeatView", "TableView", "Understudy",
    "Whim",
]  # fmt: skip


class Line(Value):
    """One event in plain words, for the log, the stream, the transcript and explanations."""

    # Whole sentences as one would tell a player, with no ids, timestamps or field names. An
    # explanation adds the rule's id to the last. Empty for what a player needn't be told.
    text: str
    rule: str | None = None
    ruling: bool = False  # whether a ruling, not the draft itself, decided it
    dice: tuple[tuple[int, int], ...] = ()  # the sides and face of each die that fell
    in_story: bool = False  # whether the transcript mentions it, though it is a notice
    heading: str | None = None  # starts a section of the story, such as "Turn 3"
    house_rule: bool = False  # whether the rule is an addition to the draft
    kind: str = "play"  # or `narration`, or `notice` for what concerns the table and not the play
    detail: str = ""  # sentences that only an explanation adds, such as exact times and ids
    chooser: int | None = None  # the seat whose choice this tells, unless the rules made it


class KnownValues(Value):
    """The values that a string field has so far. With a `name` they get a schema of their own."""

    values: tuple[str, ...]
    name: str = ""
    about: str = ""


@dataclass(frozen=True)
class Moment(Generic[T, O]):
    """What is public just before and just after one event.

    `words` and `player` give text that is safe to put in a sentence, in any script.
    """

    game: Game[O]  # before
    before: T
    after: T
    words: Callable[[Text], str]
    player: Callable[[int], str]  # a seat's name
    by: By | None = None  # who wrote the entry
    defaulted: tuple[int, ...] = ()  # the seats for which the rules act, as in a timeout


class SeatView(Value, Generic[TableView, HandView, O]):
    """All that a bot is told: the parts of its seat's view that bear on a move."""

    you: int
    options: O
    prompt: Prompt
    legal: Sequence[Legal]
    table: TableView
    hand: HandView
    game: Game[O] | None = None


def say_its_name(event: Any, moment: Moment[Any, Any]) -> Line:
    """Enough to see a new game run: the event's tag and fields."""
    facts = recited(asdict(event), moment.words, moment.player)
    said = spaced(str(event.__struct_config__.tag)).capitalize()
    return Line(f"{said}: {facts}." if facts else f"{said}.")


# Asked only while its seat is awaited. It returns a command as a client would send it.
Policy = Callable[[SeatView[Any, Any, Any], Whim], dict[str, Any]]

# Given the open prompt, an entry and a seat whose secrets are withheld: a hand that would have led
# to the entry, and the seat's command if the entry is its move.
Understudy = Callable[[Prompt, Entry[Any, Any], int], tuple[H, Command]]

# What the lab counts in a finished game: some numbers, and some parts out of wholes.
Measures = tuple[dict[str, int], dict[str, tuple[int, int]]]
EventCounts = Counter[type[Event]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Presenter(Generic[T, H, O]):
    """All that there is to one version of a game. An entry point names the newest."""

    ruleset: Ruleset[T, H, O]
    # For `ruleset.earlier`, if that must be shown in another way than this.
    earlier: AnyPresenter | None = field(default=None, repr=False)

    # The table is built from public state alone, so no mistake in it can show a hand.
    table: Callable[[Game[O], T], Any] = defaults.whole_table
    hand: Callable[[Game[O], T, H, int], Any] = defaults.whole_hand
    # A seat's moves, asked only while the game is playing. Shared commands are added for it.
    legal: Callable[[Game[O], T, H, int], list[Legal]] = None  # type: ignore[assignment]
    # What those three return. Each is needed only if its function is given.
    table_type: type = dict
    hand_type: type | None = None
    legal_types: tuple[type[Legal], ...] = ()
    # What an awaited seat is asked.
    question: Callable[[Asking[Any, Any]], str] = defaults.ask_for_a_move
    # By a field's name, its titled choices in a move that a standing order prepares.
    prepared: Callable[[Asking[Any, Any]], Mapping[str, Schema]] = lambda asking: {}

    # Takes each of the ruleset's events and whispers.
    explain: Callable[[Any, Moment[T, O]], Line] = say_its_name
    timeout_rule: str = ""
    endings: Mapping[str, Line] = field(default_factory=dict)  # by the result's reason

    # `sensible` and `random`. One that is left out fills in the forms at random.
    policies: Mapping[str, Policy] = field(default_factory=dict)
    # What a bot says for each kind of scene owed.
    scene_lines: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    # Lets a verifier check, in mid-game, the entries that turn on secrets which it lacks.
    understudy: Understudy[H] | None = None
    # For each refusal code of the game's own, one sentence for a player: the error's `message`.
    refusals: Mapping[str, str] = field(default_factory=dict)
    # For the schema: what the game's strings hold.
    known_values: Mapping[tuple[type, str], KnownValues] = field(default_factory=dict)
    turn: Callable[[T], int] = lambda table: getattr(table, "turn", 0)
    # For the lab alone.
    measure: Callable[[T, EventCounts], Measures] = lambda table, seen: ({}, {})
    baselines: Mapping[str, Policy] = field(default_factory=dict)
    # The orders that a player would keep up. Left out, `default` wherever that is offered.
    usual_orders: Callable[[T, H, Whim], Mapping[str, Any]] | None = None

    def __post_init__(self) -> None:
        """Defaults that follow from the ruleset, which `replace` may just have changed."""
        ruleset, derived = self.ruleset, dict[str, Any]()
        if self.table is defaults.whole_table:
            derived["table_type"] = type(ruleset.table)
        if self.hand is defaults.whole_hand:
            derived["hand_type"] = None if ruleset.hand is None else type(ruleset.hand)
        if self.legal is None or isinstance(self.legal, defaults.LegalByPhase):
            legal = defaults.LegalByPhase(ruleset)
            derived |= {"legal": legal, "legal_types": legal.types}
        own = {n: p for n, p in self.policies.items() if not isinstance(p, defaults.RandomPolicy)}
        at_random = defaults.RandomPolicy(ruleset)
        derived["policies"] = {"sensible": at_random, "random": at_random} | own
        for name, value in derived.items():
            object.__setattr__(self, name, value)

    @cached_property
    def versions(self) -> Mapping[int, AnyPresenter]:
        """This and every earlier one, by number, oldest first."""
        earlier = self.earlier
        if earlier is None and self.ruleset.earlier:
            earlier = replace(self, ruleset=self.ruleset.earlier)
        return {**(earlier.versions if earlier else {}), self.ruleset.version: self}


AnyPresenter = Presenter[Any, Any, Any]
