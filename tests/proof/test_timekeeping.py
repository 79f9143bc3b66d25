"""A false charge or deadline is caught in mid-game, whether or not the game has an understudy."""

import pytest

from greenroom_projections.catalog import Catalog
from greenroom_projections.offline import OfflineGame
from greenroom_projections.proof.verify import verify
from tests.game.tables import bidding
from tests.proof.forgery import Forgery, assert_caught
from tests.support.packages import pearls


@pytest.fixture(params=["quest", "pearls"])
def late(request, tmp_path):
    """Secret moves made on reserve time, and then a prompt that runs out."""
    if request.param == "quest":
        game, move = bidding(reserve=100), {"amount": 0}
    else:
        game, move = OfflineGame(pearls(tmp_path), 3, reserve=100), {"depth": 1}
    for seat in range(3):
        game.now = game.state.game.timer + 5_000
        game.send(seat, "bid", **move)
    game.send(0, "resign")
    game.time_out()
    return game


def verdict(forgery):
    return verify(forgery.signed(), catalog=Catalog([forgery.game.presenter]))


def test_an_honest_clock_verifies(late):
    assert verdict(Forgery(late)).sound


def test_a_false_charge_is_caught(late):
    forgery = Forgery(late)
    position, event = forgery.first("reserve_spent")
    event["charges"][1]["milliseconds"] += 1
    assert_caught(verdict(forgery), position, "reserve_spent")


@pytest.mark.parametrize("type", ["prompt_opened", "deadline_moved"])
def test_a_false_deadline_is_caught(late, type):
    forgery, position = Forgery(late), late.state.position - 2  # the last bid
    (event,) = [event for event in forgery.entry(position)["events"] if event["type"] == type]
    event["deadline"] -= 1
    assert_caught(verdict(forgery), position, type)
