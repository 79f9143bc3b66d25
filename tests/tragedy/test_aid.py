"""T8 to T10."""

import pytest

from tests.tragedy.stage import HIGH, LOW, Stage, after_a_death, kinds, shares


def rolled(seats=3):
    game = Stage(seats)
    game.roll([4, 4, 4], [1, 2, 2], LOW)
    return game


def test_t8_every_other_living_character_who_holds_a_die_is_asked():
    game = Stage(4)
    game.invalidate(2, 0, 1, 2)
    game.roll(HIGH, LOW, LOW)
    assert (game.phase, game.waiting) == ("aid", [1, 3])
    assert game.each(0, "consolations") == [0, 0, 0]
    for seat in (0, 2):
        assert game.refuses(seat, "aid", take=shares({0: 1})) == ("not_awaited", "T8")


def test_t8_the_dead_give_no_aid():
    game = after_a_death()
    game.roll(LOW, LOW, LOW)
    assert game.waiting == [2]
    assert game.refuses(0, "aid", take=shares({0: 1})) == ("not_awaited", "T8")


def test_t8_with_no_helper_the_phase_opens_no_prompt():
    game = Stage()
    game.invalidate(1, 0, 1, 2)
    prompt = game.view()["prompt"]["id"]
    game.roll(LOW, LOW, LOW)
    assert (game.phase, game.view()["prompt"]["id"]) == ("discard", prompt + 1)


def test_t8_the_phase_is_skipped_if_no_cause_could_take_aid():
    game = Stage()
    game.invalidate(0, 0, 1, 2)
    game.roll()
    assert (game.phase, game.active) == ("sacrifice", 1)


def test_t8_aid_comes_after_the_roll():
    assert Stage().refusal(1, "aid", take=shares({0: 1})).code == "wrong_phase"


def test_t9_a_helper_sees_the_faces_before_placing_them():
    game = rolled()
    game.give(1, {0: 2, 2: 1}, [3, 6, 2])
    assert game.each(1, "dice") == [1, 3, 2]
    assert game.table["unplaced"] == [{"seat": 1, "faces": [3, 6, 2]}]
    assert game.offer(1, "place_aid") == {"faces": [3, 6, 2], "causes": [0, 1, 2]}
    game.send(1, "place_aid", causes=[0, 2, 2])
    assert game.each(0, "faces") == [[4, 4, 4, 3], [1, 2, 2], [2, 2, 2, 6, 2]]
    assert game.table["unplaced"] == []


def test_t9_aid_counts_in_the_sum_and_stays():
    game = rolled(2)
    game.give(1, {0: 1}, [3])
    game.send(1, "place_aid", causes=[0])
    assert game.each(0, "consolations") == [1, 0, 0]
    assert (game.each(0, "dice"), game.each(1, "dice")) == ([4, 2, 3], [2, 3, 3])


@pytest.mark.parametrize(
    ("take", "code"),
    [
        (shares({0: 4}), "not_enough_dice"),
        (shares({0: 2}) * 2, "not_enough_dice"),
        (shares({0: 1, 3: 0}), "no_such_cause"),
        (shares({0: 0}), "empty_gift"),
    ],
)
def test_t9_a_helper_gives_dice_that_they_hold(take, code):
    assert rolled().refuses(1, "aid", take=take) == (code, "T9")


def test_t9_shares_of_one_cause_add_up():
    game = rolled()
    game.falling([2, 2], lambda: game.send(1, "aid", take=shares({0: 1, 1: 0}) * 2))
    assert game.each(1, "dice") == [1, 3, 3]


def test_t9_each_die_goes_to_one_open_or_tragic_cause():
    game = Stage()
    game.invalidate(0, 2)
    game.sacrifice(0, 1, 3)
    game.roll([], [1, 2, 2, 2, 2, 2])
    assert game.refuses(1, "place_aid", causes=[0]) == ("nothing_to_place", "T9")
    game.give(1, {0: 2}, [3, 3])
    assert game.refuses(1, "place_aid", causes=[0]) == ("wrong_dice_count", "T9")
    assert game.refuses(1, "place_aid", causes=[0, 0, 0]) == ("wrong_dice_count", "T9")
    assert game.refuses(1, "place_aid", causes=[0, 2]) == ("cause_settled", "T9")
    assert game.refuses(1, "place_aid", causes=[0, 3]) == ("no_such_cause", "T9")
    game.send(1, "place_aid", causes=[0, 1])
    assert game.each(0, "dice") == [1, 6, 0]


def test_t9_aid_cannot_be_taken_back():
    game = rolled()
    game.give(1, {0: 1}, [1])
    assert game.refuses(1, "pass") == ("dice_unplaced", "T9")


def test_t10_ruling_one_gift_per_helper_per_turn():
    game = rolled()
    game.give(1, {0: 1}, [2])
    assert game.refuses(1, "aid", take=shares({1: 1})) == ("already_gave", "T10")
    game.send(1, "place_aid", causes=[2])
    assert game.refuses(1, "aid", take=shares({1: 1})) == ("already_gave", "T10")
    assert game.table["gave"] == [1]
    game.all_pass()
    game.quiet_turn()
    game.roll(LOW, LOW, LOW)
    assert game.offer(1, "aid") is not None


def test_t10_one_who_passed_may_still_give_and_is_then_awaited_again():
    game = rolled()
    before = game.view()["prompt"]
    game.send(1, "pass")
    assert (game.waiting, game.offer(1, "pass")) == ([2], None)
    game.give(1, {0: 1}, [3])
    assert game.view()["prompt"] == before
    game.send(2, "pass")
    assert (game.phase, game.waiting) == ("aid", [1])
    assert "consolation_won" in kinds(game.send(1, "place_aid", causes=[0]))


def test_t10_a_gift_after_the_phase_is_too_late():
    game = rolled()
    prompt = game.view()["prompt"]["id"]
    game.all_pass()
    assert game.refusal(1, "aid", take=shares({0: 1}), prompt=prompt).code == "stale_prompt"


def test_t10_a_helper_with_no_dice_left_is_no_longer_awaited():
    game = rolled()
    game.invalidate(1, 0, 1)
    assert game.waiting == [1, 2]
    game.invalidate(1, 2)
    assert game.waiting == [2]
    game.invalidate(2, 0, 1, 2)
    assert (game.phase, game.table["turn"]) == ("sacrifice", 2)


def test_t10_a_helper_with_dice_to_place_is_awaited_though_they_hold_none():
    game = rolled(2)
    game.give(1, {0: 3, 1: 3}, [2] * 6)
    game.invalidate(1, 2)
    assert (game.phase, game.waiting) == ("aid", [1])
