"""What an experiment found. `--json` prints this as it is."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from greenroom_service.lab.estimates import CONFIDENCE, Estimate, Spread, share, spread
from greenroom_service.lab.experiment import Experiment
from greenroom_service.lab.measures import Outcome


class Ending(Struct, frozen=True):
    reason: str
    games: int
    share: Estimate


class SeatWins(Struct, frozen=True):
    """A shared win is split among its winners."""

    seat: int
    policy: str
    wins: float
    share: Estimate


class Findings(Struct, frozen=True):
    ruleset: str
    rules_version: int
    games: int
    seats: int
    seed: int
    preset: str
    options: dict[str, Any]
    policies: list[str]
    confidence: float
    counts: dict[str, Spread]
    endings: list[Ending]
    wins: list[SeatWins]  # empty for a game that nobody wins
    shares: dict[str, Estimate]


def findings(experiment: Experiment, games: Sequence[Outcome]) -> Findings:
    rules, policies = experiment.presenter.ruleset, experiment.policy_names
    ended = Counter(dict.fromkeys(experiment.presenter.endings, 0))
    ended.update(game.reason for game in games)
    contested = any(game.winners for game in games)
    return Findings(
        rules.name,
        rules.version,
        len(games),
        len(policies),
        experiment.seed,
        experiment.terms.preset,
        experiment.terms.options,
        policies,
        CONFIDENCE,
        {name: spread([game.counts[name] for game in games]) for name in games[0].counts},
        [
            Ending(reason, count, share([(game.reason == reason, 1) for game in games]))
            for reason, count in ended.items()
        ],
        [_wins(games, seat, policy) for seat, policy in enumerate(policies) if contested],
        {name: share([game.shares[name] for game in games]) for name in games[0].shares},
    )


def _wins(games: Sequence[Outcome], seat: int, policy: str) -> SeatWins:
    won = [1 / len(game.winners) if seat in game.winners else 0 for game in games]
    return SeatWins(seat, policy, round(sum(won), 4), share([(part, 1) for part in won]))
