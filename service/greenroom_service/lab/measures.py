"""What is counted in each finished game."""

from dataclasses import dataclass

from greenroom_events.game.play import AnyState
from greenroom_projections.contract import AnyPresenter, EventCounts


@dataclass(frozen=True, slots=True)
class Outcome:
    reason: str
    winners: tuple[int, ...]
    counts: dict[str, int]
    shares: dict[str, tuple[int, int]]  # so many, out of so many


def outcome(presenter: AnyPresenter, state: AnyState, seen: EventCounts, moves: int) -> Outcome:
    result = state.game.result
    if result is None:
        raise ValueError("the game has not ended")
    counts, shares = presenter.measure(state.table, seen)
    return Outcome(result.reason, result.winners, counts | {"moves": moves}, shares)
