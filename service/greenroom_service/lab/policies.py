"""Plain ways to play that serve as baselines. Only the lab offers them."""

from typing import Any

from greenroom_projections.contract import AnyPresenter, Policy, Whim
from greenroom_projections.quest import bots as quest
from greenroom_projections.quest.legal import MayBid, MayVote
from greenroom_projections.tragedy.bots import lines as tragedy
from greenroom_projections.tragedy.bots import sensible


def policies(presenter: AnyPresenter) -> dict[str, Policy]:
    return {**presenter.policies, **_BASELINES.get(presenter.ruleset.name, {})}


def bid_three_to_six(view: quest.QuestView, whim: Whim) -> dict[str, Any]:
    """Bid 3 to 6, add up to 2 in a rebid, vote at random, and attack for the objective."""
    match offer := view.legal[0]:
        case MayBid():
            wanted = whim.randint(0, 2) if offer.total else whim.randint(3, 6)
            return quest.answer(view, "bid", amount=min(wanted, offer.max))
        case MayVote():
            return quest.play_at_random(view, whim)
    return quest.play_sensibly(view, whim)


def only_roll(view: tragedy.Seen, whim: Whim) -> dict[str, Any]:
    """Never Sacrifice, spend Life or give aid. Discard and redistribute sensibly."""
    if move := {"sacrifice": "roll", "aid": "pass"}.get(view.prompt.phase):
        return tragedy.send(view, whim, move)
    return sensible.play(view, whim)


_BASELINES: dict[str, dict[str, Policy]] = {
    "quest": {"middling": bid_three_to_six},
    "tragedy": {"passive": only_roll},
}
