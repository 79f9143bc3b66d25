from collections import Counter

import pytest

from greenroom_events.quest.dice import shift
from greenroom_projections.quest.bots import mean_shift
from tests.quest.table import (
    BODY,
    COMPASSION,
    CRUELTY,
    DESPAIR,
    EAST,
    HATE,
    HOPE,
    LOVE,
    MARTIAL,
    MIND,
    NORTH,
    SOUTH,
    SPIRIT,
    WEST,
    Table,
    one,
)  # fmt: skip


def test_q12_the_winner_names_any_key_an_ability_and_the_hero():
    game = Table(4)
    game.win(0, 5, 0, 3)
    assert game.offer(EAST, "manoeuvre") == {
        "type": "manoeuvre",
        "keys": list(range(8)),
        "abilities": [0, 1, 2, 3],
        "heroes": [NORTH, SOUTH],
        "default_hero": SOUTH,
    }
    assert game.refusal(WEST, "manoeuvre", key=HOPE, ability=BODY).code == "not_awaited"
    game.send(EAST, "manoeuvre", key=HATE, ability=MIND, hero=NORTH)
    assert [game.scene[field] for field in ("key", "ability", "hero")] == [HATE, MIND, NORTH]


@pytest.mark.parametrize(
    ("wrong", "code"),
    [
        ({"hero": NORTH}, "hero_not_allowed"),
        ({"hero": EAST}, "hero_not_allowed"),
        ({"hero": 3}, "hero_not_allowed"),
        ({"key": 6}, "no_such_key"),
        ({"ability": 3}, "no_such_ability"),
    ],
)
def test_q12_the_hero_is_neither_winner_nor_runner_up_and_all_must_be_at_the_table(wrong, code):
    game = Table()
    game.win(5, 3, 0)
    assert game.refused(NORTH, "manoeuvre", **{"key": HOPE, "ability": BODY} | wrong) == (
        code,
        "Q12",
    )


@pytest.mark.parametrize(
    ("bids", "hero"), [((0, 5, 0, 0), SOUTH), ((0, 5, 3, 0), WEST), ((3, 0, 0, 5), EAST)]
)
def test_q12_an_unnamed_hero_is_the_next_such_seat_going_up_and_round(bids, hero):
    game = Table(4)
    game.win(*bids)
    game.send(game.scene["winner"], "manoeuvre", key=HOPE, ability=BODY)
    assert game.scene["hero"] == hero


def test_q13_the_last_manoeuvres_key_is_barred_even_after_a_turn_with_no_scene():
    game = Table()
    game.win(1, 0, 0)
    game.attack(LOVE)
    game.bid(0, 0, 0)
    game.win(0, 1, 0)
    assert game.table["barred_key"] == LOVE
    assert game.offer(EAST, "manoeuvre")["keys"] == [HOPE, DESPAIR, HATE, COMPASSION, CRUELTY]
    assert game.refused(EAST, "manoeuvre", key=LOVE, ability=BODY) == ("key_barred", "Q13")


def test_q13_its_opposite_can_be_attacked_and_then_the_bar_moves_on():
    game = Table()
    for key in (LOVE, HATE, LOVE):
        game.win(1, 0, 0)
        game.attack(key)
        assert game.table["barred_key"] == key


def test_q13_the_bar_neither_stops_a_secondary_nor_comes_from_one():
    game = Table()
    game.win(1, 0, 0)
    game.attack(LOVE)
    game.win(3, 2, 0)
    game.attack(HOPE)
    game.send(EAST, "secondary", key=LOVE)
    assert game.table["barred_key"] == HOPE


def test_q14_everyone_else_votes_openly_and_the_proposal_is_the_winners_vote():
    game = Table()
    game.win(0, 5, 3)
    game.send(EAST, "manoeuvre", key=HOPE, ability=MIND)
    assert game.awaited == ("vote", [NORTH, SOUTH])
    assert game.refused(SOUTH, "vote", ability=3) == ("no_such_ability", "Q14")
    game.send(SOUTH, "vote", ability=SPIRIT)
    assert game.scene["votes"] == [
        {"seat": EAST, "ability": MIND},
        {"seat": SOUTH, "ability": SPIRIT},
    ]


@pytest.mark.parametrize(
    ("votes", "ability", "tie"),
    [
        ((MIND, MIND, MIND, SPIRIT), MIND, None),
        ((SPIRIT, SPIRIT, BODY, MIND), SPIRIT, None),
        ((BODY, BODY, SPIRIT, MIND), SPIRIT, "proposal"),
        ((MARTIAL, MARTIAL, MIND, MIND), MIND, "lot"),
    ],
)
def test_q14_most_votes_decide_and_a_tie_goes_to_the_proposal_or_else_by_lot(votes, ability, tie):
    game = Table(5)
    game.win(1, 0, 0, 0, 0)
    game.send(NORTH, "manoeuvre", key=HOPE, ability=SPIRIT)
    assert one(game.vote(*votes), "ability_chosen")["tie"] == tie
    assert (game.scene["ability"], game.awaited) == (ability, ("roll", [EAST]))


@pytest.mark.parametrize(
    ("attack", "hero", "love"),
    [(2, 5, 12), (3, 6, 11), (3, 4, 11), (4, 4, 10), (4, 3, 9), (4, 2, 9), (5, 2, 8)],
)
def test_q15_the_roll_moves_the_pair_and_exactly_half_or_double_is_milder(attack, hero, love):
    game = Table(dice=[attack, hero])
    game.win(4, 0, 0)
    game.attack(LOVE)
    assert game.values == [10, 10, love, 20 - love, 10, 10]


def test_q15_the_winners_die_meets_the_die_of_the_ability_voted_for():
    game = Table(dice=[20, 20])
    game.win(6, 0, 0)
    game.send(NORTH, "manoeuvre", key=LOVE, ability=BODY)
    game.vote(SPIRIT, SPIRIT)
    roll = one(game.send(EAST, "roll"), "attack_rolled")
    assert (roll["attack_face"], roll["hero_face"]) == (10, 8)


def test_q15_a_key_stops_at_nothing_and_its_opposite_at_twenty():
    game = Table(dice=[2, 1] + [1, 6, 3, 1] * 3, options={"starting_fate": 50})
    for key in [HOPE] + [DESPAIR, HOPE] * 3:
        game.win(2, 0, 0)
        game.attack(key)
    assert game.values[:2] == [0, 20]


@pytest.mark.parametrize(
    ("attack", "hero", "counts"),
    [
        (2, 6, [6, 3, 2, 1, 0]),
        (4, 6, [6, 8, 4, 4, 2]),
        (6, 6, [6, 9, 6, 9, 6]),
        (12, 8, [12, 16, 8, 30, 30]),
        (20, 6, [6, 9, 6, 21, 78]),
    ],
)
def test_q15_every_pair_of_faces_gives_the_published_odds(attack, hero, counts):
    found = Counter(shift(a, h) for a in range(1, attack + 1) for h in range(1, hero + 1))
    assert [found[move] for move in (2, 1, 0, -1, -2)] == counts


def test_losing_on_purpose_with_a_d2_is_nearly_as_good_as_a_d20():
    assert (round(mean_shift(2, 6), 2), round(mean_shift(20, 6), 2)) == (1.17, -1.30)


@pytest.mark.parametrize(
    ("dice", "fate"), [([2, 1], [11, 10, 10]), ([1, 2], [9, 11, 11]), ([2, 2], [9, 10, 10])]
)
def test_q16_the_attack_wins_two_fate_the_hero_one_for_the_rest_and_a_tie_none(dice, fate):
    game = Table(dice=dice)
    game.win(1, 0, 0)
    game.attack(LOVE)
    assert game.fate == fate


def test_q17_the_runner_up_attacks_another_pair_with_a_die_that_half_their_total_pays_for():
    game = Table()
    game.win(8, 7, 0)
    game.attack(HOPE)
    assert game.offer(EAST, "secondary") == {
        "type": "secondary",
        "keys": [LOVE, HATE, COMPASSION, CRUELTY],
        "dice": [2, 3, 4],
        "default_die": 4,
    }
    assert game.refused(EAST, "secondary", key=HOPE) == ("pair_barred", "Q17")
    assert game.refused(EAST, "secondary", key=DESPAIR) == ("pair_barred", "Q17")
    assert game.refused(EAST, "secondary", key=6) == ("no_such_key", "Q17")
    assert game.refused(EAST, "secondary", key=HATE, die=6) == ("die_not_paid_for", "Q17")
    assert one(game.send(EAST, "secondary", key=HATE, die=2), "secondary_rolled")["attack_die"] == 2


def test_q17_it_faces_a_new_roll_of_the_same_ability_and_by_default_with_the_largest_die():
    game = Table(dice=[3, 3, 20, 20])
    game.win(8, 7, 0)
    game.attack(HOPE, SPIRIT)
    roll = one(game.send(EAST, "secondary", key=HATE), "secondary_rolled")
    assert (roll["attack_face"], roll["hero_face"]) == (4, 8)
    assert game.values == [10, 10, 9, 11, 10, 10]


@pytest.mark.parametrize("secondary", [[1, 6], [6, 1]])
def test_q17_it_gives_no_fate_and_no_experience(secondary):
    game = Table(dice=[3, 3, *secondary])
    game.win(9, 8, 0)
    game.attack(HOPE)
    game.send(EAST, "secondary", key=HATE, die=6)
    assert (game.fate, game.dice) == ([1, 2, 10], [6, 6, 8])


def test_q17_the_runner_up_may_pass():
    game = Table(dice=[3, 3])
    game.win(3, 2, 0)
    game.attack(HOPE)
    game.send(EAST, "pass")
    assert (game.table["turn"], game.values) == (2, [10] * 6)


def test_q17_the_phase_is_skipped_when_half_the_total_is_nothing():
    game = Table()
    game.win(3, 1, 0)
    assert one(game.attack(HOPE), "secondary_forgone")["reason"] == "too_few_points"
    assert (game.table["turn"], game.awaited[0]) == (2, "bid")


@pytest.mark.parametrize(
    ("points", "faces", "dice"),
    [
        (4, [1, 2], [8, 6, 6]),
        (8, [1, 2], [8, 6, 6]),
        (3, [1, 2], [6, 6, 8]),
        (4, [2, 2], [6, 6, 8]),
        (4, [3, 2], [6, 6, 8]),
    ],
)
def test_q18_beating_a_die_at_least_as_large_raises_the_ability_and_lowers_the_highest(
    points, faces, dice
):
    game = Table(dice=faces)
    game.win(points, 0, 0)
    game.attack(HOPE, BODY)
    assert game.dice == dice


def test_q18_nothing_changes_if_the_tested_ability_was_highest_or_tied_for_it():
    game = Table(4, dice=[1, 2])
    game.win(8, 0, 0, 0)
    game.attack(HOPE, MARTIAL)
    assert game.dice == [6, 6, 8, 8]


def test_q18_among_several_others_tied_for_highest_a_lot_picks_which_drops():
    game = Table(4, dice=[1, 2])
    game.win(8, 0, 0, 0)
    assert one(game.attack(HOPE, MIND), "experience_gained")["by_lot"]
    assert game.dice == [6, 8, 6, 8]


def test_q18_experience_comes_after_the_secondary():
    game = Table(dice=[1, 2])
    game.win(4, 2, 0)
    game.attack(HOPE, BODY)
    assert game.dice == [6, 6, 8]
    assert one(game.send(EAST, "secondary", key=HATE), "secondary_rolled")["hero_die"] == 6
    assert game.dice == [8, 6, 6]
