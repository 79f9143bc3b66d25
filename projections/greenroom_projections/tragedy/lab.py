"""What the lab counts in Tragedy, and a plain way to play that serves as a baseline."""

from collections import Counter
from typing import Any

from greenroom_events.tragedy import events as e
from greenroom_events.tragedy.state import GONE, HAPPY, TRAGIC, UNFINISHED, TragedyTable
from greenroom_projections.contract import EventCounts, Measures, Whim
from greenroom_projections.tragedy.bots import lines, sensible


def measure(table: TragedyTable, seen: EventCounts) -> Measures:
    counts = {
        "turns": table.turn,
        "turns_with_a_roll": seen[e.CausesRolled],
        "consolations": seen[e.ConsolationWon],
        "tragedies": seen[e.TragedyStruck],
    }
    ends = Counter(cause.status for character in table.characters for cause in character.causes)
    shares = {
        f"causes_{end}": (ends[end], ends.total()) for end in (HAPPY, TRAGIC, GONE, UNFINISHED)
    }
    shares["characters_dead"] = (seen[e.CharacterDied], len(table.characters))
    return counts, shares


def only_roll(view: lines.Seen, whim: Whim) -> dict[str, Any]:
    """Never Sacrifice, spend Life or give aid. Discard and redistribute sensibly."""
    if move := {"sacrifice": "roll", "aid": "pass"}.get(view.prompt.phase):
        return lines.send(view, whim, move)
    return sensible.play(view, whim)


BASELINES = {"passive": only_roll}
