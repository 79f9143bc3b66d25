"""What is counted in each finished game."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from greenroom_events.game.play import AnyState
from greenroom_events.log.messages import Event
from greenroom_events.quest import events as quest
from greenroom_events.quest.state import QuestState
from greenroom_events.tragedy import events as tragedy
from greenroom_events.tragedy.state import GONE, HAPPY, TRAGIC, UNFINISHED, TragedyTable

Seen = Counter[type[Event]]
Counts = dict[str, int]
Shares = dict[str, tuple[int, int]]  # so many, out of so many


@dataclass(frozen=True, slots=True)
class Outcome:
    reason: str
    winners: tuple[int, ...]
    counts: Counts
    shares: Shares


def outcome(state: AnyState, seen: Seen, moves: int) -> Outcome:
    result = state.game.result
    if result is None:
        raise ValueError("the game has not ended")
    measure = _MEASURES.get(state.game.created.ruleset)
    counts, shares = measure(state.table, seen) if measure else ({}, {})
    return Outcome(result.reason, result.winners, counts | {"moves": moves}, shares)


def _quest(table: QuestState, seen: Seen) -> tuple[Counts, Shares]:
    scenes = seen[quest.SceneWon]
    counts = {"turns": table.turn, "scenes": scenes, "refills": seen[quest.FateRefilled]}
    shares = {
        "turns_with_no_scene": (seen[quest.AllPassed], table.turn),
        "scenes_with_a_secondary": (seen[quest.SecondaryRolled], scenes),
        "scenes_with_experience": (seen[quest.ExperienceGained], scenes),
    }
    return counts, shares


def _tragedy(table: TragedyTable, seen: Seen) -> tuple[Counts, Shares]:
    counts = {
        "turns": table.turn,
        "turns_with_a_roll": seen[tragedy.CausesRolled],
        "consolations": seen[tragedy.ConsolationWon],
        "tragedies": seen[tragedy.TragedyStruck],
    }
    ends = Counter(cause.status for character in table.characters for cause in character.causes)
    shares = {
        f"causes_{end}": (ends[end], ends.total()) for end in (HAPPY, TRAGIC, GONE, UNFINISHED)
    }
    shares["characters_dead"] = (seen[tragedy.CharacterDied], len(table.characters))
    return counts, shares


_MEASURES: dict[str, Callable[[Any, Seen], tuple[Counts, Shares]]] = {
    "quest": _quest,
    "tragedy": _tragedy,
}
