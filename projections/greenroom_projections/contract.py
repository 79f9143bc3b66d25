"""What a game supplies in order to be seen, explained and played by bots."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from greenroom_events.contract import Ruleset
from greenroom_events.game.state import Game, H, O, Prompt, T
from greenroom_events.log.messages import Value
from greenroom_events.log.values import Text

Item = TypeVar("Item")
TableView = TypeVar("TableView")
HandView = TypeVar("HandView")


class Legal(Value, tag_field="type"):
    """A command that the caller may send now, with the choices for its fields."""


class Line(Value):
    """One event in plain words."""

    text: str  # whole sentences; the rule's id is added to the last
    rule: str | None = None
    ruling: bool = False  # whether a ruling, not the draft itself, decided it
    dice: tuple[tuple[int, int], ...] = ()  # the sides and face of each die that fell
    in_story: bool = False  # whether the transcript mentions it
    heading: str | None = None  # starts a section of the transcript, such as "Turn 3"
    house_rule: bool = False  # whether the rule is an addition to the draft


@dataclass(frozen=True)
class Moment(Generic[T, O]):
    """What is public just before and just after one event."""

    game: Game[O]  # before
    before: T
    after: T
    words: Callable[[Text], str]
    player: Callable[[int], str]  # a seat's name


class Whim(Protocol):
    """A bot's own randomness, which has nothing to do with the game's dice."""

    def random(self) -> float: ...
    def randint(self, a: int, b: int) -> int: ...
    def choice(self, seq: Sequence[Item]) -> Item: ...


class SeatView(Value, Generic[TableView, HandView, O]):
    """All that a bot is told: the parts of its seat's view that bear on a move."""

    you: int
    options: O
    prompt: Prompt
    legal: Sequence[Legal]
    table: TableView
    hand: HandView


# Asked only while its seat is awaited. It returns a command as a client would send it.
Policy = Callable[[SeatView[Any, Any, Any], Whim], dict[str, Any]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Presenter(Generic[T, H, O]):
    ruleset: Ruleset[T, H, O]

    # The table is built from public state alone, so no mistake in it can show a hand.
    table: Callable[[Game[O], T], Any]
    hand: Callable[[Game[O], T, H, int], Any]
    # A seat's moves, asked only while the game is playing. Shared commands are added for it.
    legal: Callable[[Game[O], T, H, int], list[Legal]]
    table_type: type
    hand_type: type | None
    legal_types: tuple[type[Legal], ...]

    # Takes each of the ruleset's events and whispers.
    explain: Callable[[Any, Moment[T, O]], Line]
    timeout_rule: str
    endings: Mapping[str, Line]  # by the result's reason

    policies: Mapping[str, Policy]  # `sensible` and `random`
    scene_lines: Mapping[str, tuple[str, ...]]  # what a bot says for each kind of scene owed


AnyPresenter = Presenter[Any, Any, Any]
