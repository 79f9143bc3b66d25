import pytest

from tests.quest.table import EAST, HATE, NORTH, SOUTH, WEST, Table, one


def prices(offer):
    return {price["amount"]: price["die"] for price in offer["buys"]}


def test_q6_a_bid_runs_from_nothing_up_to_your_fate():
    game = Table()
    assert (game.offer(NORTH, "bid")["min"], game.offer(NORTH, "bid")["max"]) == (0, 10)
    assert game.refused(NORTH, "bid", amount=11) == ("not_enough_fate", "Q6")
    assert game.refusal(NORTH, "bid", amount=-1).field == "amount"
    game.send(NORTH, "bid", amount=10)
    assert game.hand(NORTH)["bid"] == 10


def test_q6_a_bid_is_final():
    game = Table()
    game.send(NORTH, "bid", amount=0)
    assert game.refusal(NORTH, "bid", amount=3).code == "not_awaited"
    assert game.hand(NORTH)["bid"] == 0


def test_q6_bids_stay_sealed_until_the_last_is_in_and_then_all_are_shown():
    game = Table()
    game.send(SOUTH, "bid", amount=2)
    game.send(NORTH, "bid", amount=4)
    assert (game.totals, game.awaited) == ([], ("bid", [EAST]))
    game.send(EAST, "bid", amount=0)
    assert game.totals == [4, 0, 2]
    assert game.hand(NORTH)["bid"] is None


def test_q6_a_player_with_no_fate_is_awaited_like_anyone_else():
    game = Table(dice=[1, 1])
    game.win(10, 0, 0)
    game.attack(HATE)
    assert game.awaited == ("bid", [NORTH, EAST, SOUTH])
    assert game.offer(NORTH, "bid") == {"type": "bid", "min": 0, "max": 0, "total": 0, "buys": []}


def test_q7_if_all_pass_the_turn_ends_with_no_scene():
    game = Table()
    game.bid(0, 0, 0)
    assert (game.table["turn"], game.scene, game.totals) == (2, None, [])
    assert game.fate == [10, 10, 10]


def test_q7_a_lone_bidder_wins_at_that_bid_with_no_rebid_and_no_runner_up():
    game = Table()
    game.bid(0, 3, 0)
    assert (game.places, game.awaited) == ((EAST, None), ("manoeuvre", [EAST]))
    assert game.fate == [10, 7, 10]


@pytest.mark.parametrize(
    ("bids", "rebidders"),
    [
        ((9, 0, 1, 0), [0, 2]),
        ((2, 5, 1, 3), [1, 3]),
        ((5, 3, 3, 1), [0, 1, 2]),
        ((5, 5, 3, 0), [0, 1]),
        ((2, 2, 2, 2), [0, 1, 2, 3]),
    ],
)
def test_q8_the_two_highest_and_any_tied_with_the_second_always_bid_again(bids, rebidders):
    game = Table(4)
    game.bid(*bids)
    assert game.awaited == ("rebid", rebidders)


def test_q8_a_rebid_adds_up_to_the_fate_not_yet_bid_and_the_lead_can_change():
    game = Table()
    game.bid(6, 4, 1)
    assert game.offer(EAST, "bid")["max"] == 6
    assert game.refused(EAST, "bid", amount=7) == ("not_enough_fate", "Q8")
    assert game.refusal(SOUTH, "bid", amount=1).code == "not_awaited"
    game.bid(1, 6)
    assert (game.totals, game.places) == ([7, 10, 1], (EAST, NORTH))


def test_q9_those_below_second_place_drop_out_and_a_tied_two_bid_again():
    game = Table()
    game.bid(3, 3, 3)
    game.bid(2, 0, 2)
    assert (game.totals, game.awaited) == ([5, 3, 5], ("rebid", [NORTH, SOUTH]))
    game.bid(0, 1)
    assert game.places == (SOUTH, NORTH)


def test_q9_a_tie_for_second_place_keeps_the_leader_bidding_too():
    game = Table()
    game.bid(4, 3, 3)
    game.bid(2, 1, 1)
    assert game.awaited == ("rebid", [NORTH, EAST, SOUTH])


def test_a_late_bid_cannot_fall_into_the_next_rebid():
    game = Table()
    game.bid(3, 3, 0)
    first_rebid = game.view()["prompt"]["id"]
    game.bid(1, 1)
    assert game.refusal(NORTH, "bid", amount=1, prompt=first_rebid).code == "stale_prompt"
    assert game.hand(NORTH)["bid"] is None


@pytest.mark.parametrize(
    ("bids", "places"),
    [((4, 4, 4), {(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)}), ((2, 5, 2), {(1, 0), (1, 2)})],
)
def test_q9_if_nobody_adds_anything_places_go_by_total_and_ties_by_lot(bids, places):
    found = set()
    for seed in range(30):
        game = Table(dice=None, seed=seed)
        game.bid(*bids)
        assert one(game.bid(0, 0, 0), "scene_won")["by_lot"]
        found.add(game.places)
    assert found == places


def test_q10_the_winner_and_runner_up_pay_their_whole_totals_and_nobody_else_pays():
    game = Table(4)
    game.bid(3, 3, 1, 3)
    assert game.fate == [10, 10, 10, 10]
    game.bid(2, 1, 4)
    assert (game.places, game.fate) == ((WEST, NORTH), [5, 10, 10, 3])


@pytest.mark.parametrize(
    ("points", "die"), [(1, 2), (2, 3), (3, 4), (4, 6), (5, 8), (6, 10), (7, 12), (8, 20), (10, 20)]
)
def test_q11_n_points_buy_the_nth_die_and_any_more_the_last(points, die):
    game = Table()
    game.bid(points, 0, 0)
    assert game.scene["die"] == die


def test_q11_a_table_that_wants_four_points_to_buy_a_d8_sets_its_own_prices():
    game = Table(options={"dice_for_points": [2, 4, 6, 8, 10, 12, 20]})
    game.bid(3, 2, 0)
    game.bid(1, 0)
    assert game.scene["die"] == 8


def test_the_offer_to_bid_shows_the_die_that_each_amount_would_buy():
    game = Table(4, options={"starting_fate": 12})
    assert prices(game.offer(NORTH, "bid")) == {1: 2, 2: 3, 3: 4, 4: 6, 5: 8, 6: 10, 7: 12, 8: 20}
    game.bid(9, 6, 0, 0)
    assert prices(game.offer(NORTH, "bid")) == {0: 20}
    assert prices(game.offer(EAST, "bid")) == {0: 10, 1: 12, 2: 20}
    assert game.offer(EAST, "bid")["total"] == 6
    assert prices(Table(options={"starting_fate": 2}).offer(NORTH, "bid")) == {1: 2, 2: 3}
