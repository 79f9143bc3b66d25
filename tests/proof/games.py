"""Games that several of these tests look at. The cached ones must not be played on."""

from functools import cache

from greenroom_projections.offline import OfflineGame
from greenroom_projections.presenters import PRESENTERS
from tests.support.exports import eventful, in_phase, play

QUEST, TRAGEDY = PRESENTERS["quest"], PRESENTERS["tragedy"]


def bidding(**asked):
    """Three players at their first bid. The next entry is number 8."""
    return play(OfflineGame(QUEST, 3, **asked), in_phase("bid"))


def one_scene(ended=False, bids=(4, 0, 0), **asked):
    """Bids at 8 to 10, a manoeuvre at 11, votes at 12 and 13, a roll at 14, a timeout at 15."""
    game = bidding(**asked)
    for seat, amount in enumerate(bids):
        game.send(seat, "bid", amount=amount)
    game.send(0, "manoeuvre", key=0, ability=0, narration="A storm breaks.")
    game.send(1, "vote", ability=0)
    game.send(2, "vote", ability=0)
    game.send(1, "roll")
    game.time_out()
    if ended:
        game.send("operator", "abandon")
    return game


@cache
def under_way(ruleset):
    return eventful(PRESENTERS[ruleset])


@cache
def finished(ruleset):
    return play(eventful(PRESENTERS[ruleset]), timeouts=0.1)
