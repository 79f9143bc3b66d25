"""Lies about orders, with the hashes and signatures redone."""

import pytest

from greenroom_events.game.orders.messages import TakeDefault
from greenroom_events.log.entry import By
from greenroom_events.refusals import Forbidden
from greenroom_projections.proof.verify import verify
from tests.orders.giving import AGREE, MANOEUVRE, outbid
from tests.proof.forgery import Forgery, assert_caught
from tests.proof.games import bidding

ORDERS, BID, OUTBID, SCENE, OWN_VOTE = 8, 9, 12, 14, 17


def forgery(ended=True):
    game = bidding()
    game.send(0, "set_orders", orders={"rebid": outbid(5), "manoeuvre": MANOEUVRE})
    for seat, amount in enumerate((2, 3, 0)):
        game.send(seat, "bid", amount=amount)
    game.send(1, "bid", amount=0)
    game.send(1, "set_orders", orders={"vote": AGREE})
    game.send(2, "vote", ability=0)
    if ended:
        game.send("operator", "abandon")
    return Forgery(game)


def orders(lie):
    return lie.secret(ORDERS)["command"]["orders"]


def test_the_truth_is_sound():
    assert verify(forgery().signed()).sound


def test_a_bid_beyond_the_order():
    lie = forgery()
    orders(lie)["rebid"]["up_to"] = 3
    assert_caught(verify(lie.signed()), OUTBID, '"amount":0')


def test_another_move_than_was_prepared():
    lie = forgery()
    orders(lie)["manoeuvre"]["command"]["key"] = 3
    assert_caught(verify(lie.signed()), SCENE, '"key":3')


def test_other_words_than_were_prepared():
    lie = forgery()
    lie.secret(ORDERS)["prepared"] = ["0" * 64]
    assert_caught(verify(lie.signed()), SCENE, "not those that were prepared")


def test_prepared_words_with_no_commitment():
    lie = forgery()
    del lie.secret(ORDERS)["prepared"]
    assert_caught(verify(lie.signed()), ORDERS, "not those that it commits to")


def test_a_move_that_no_order_called_for():
    lie = forgery()
    lie.entry(BID)["by"]["via"] = "order"
    lie.entry(BID)["at"] = lie.entry(ORDERS)["at"]
    assert_caught(verify(lie.signed()), BID, "no order called for one")


def test_an_order_passed_off_as_the_players_own_move():
    lie = forgery()
    del lie.entry(OUTBID)["by"]["via"]
    assert_caught(verify(lie.signed()), OUTBID, "should have acted")


def test_an_order_that_was_ignored():
    lie = forgery()
    orders(lie)["bid"] = {"do": "once", "command": {"type": "bid", "amount": 9}}
    lie.secret(ORDERS)["event"]["phases"].insert(0, "bid")
    assert_caught(verify(lie.signed()), BID, "should have acted")


@pytest.mark.parametrize("ended", [False, True])
@pytest.mark.parametrize(
    ("position", "words"),
    [(OWN_VOTE, "has set none"), (BID, "at once"), (ORDERS, "nothing but a player's move")],
)
def test_what_anyone_can_see_was_no_order(ended, position, words):
    lie = forgery(ended)
    lie.entry(position)["by"]["via"] = "order"
    assert_caught(verify(lie.signed()), position, words)


def test_only_an_order_takes_the_default_and_never_of_a_bid():
    game = bidding()
    for by in (By("player", 0), By("player", 0, "order")):
        with pytest.raises(Forbidden):
            game.write(by, TakeDefault(prompt=2))
