"""T11 to T17."""

import pytest

from tests.tragedy.stage import HIGH, LOW, Stage, kinds, shares

ONE = [1, 2, 2]


@pytest.mark.parametrize(
    ("options", "gained"), [({}, [0, 1, 1]), ({"consolation_at": 16}, [0, 0, 1])]
)
def test_t11_each_cause_that_reaches_the_sum_gains_one_consolation(options, gained):
    game = Stage(**options)
    game.turn([4, 5, 5], [5, 5, 5], [6, 6, 6])
    assert game.each(0, "consolations") == gained


def test_t11_twice_the_sum_is_still_one_consolation():
    game = Stage(consolation_at=7)
    game.turn([6, 6, 6], LOW, LOW)
    assert game.each(0, "consolations") == [1, 0, 0]


def test_t12_every_one_is_discarded_aid_dice_too():
    game = Stage()
    game.roll([1, 1, 2], ONE, LOW)
    game.give(1, {0: 2}, [1, 4])
    game.send(1, "place_aid", causes=[2, 2])
    assert (game.each(0, "dice"), game.active) == ([1, 2, 4], 1)


def test_t12_a_one_among_the_aid_spares_the_player_a_discard():
    game = Stage()
    game.roll(LOW, LOW, LOW)
    game.give(1, {0: 1}, [1])
    game.send(1, "place_aid", causes=[0])
    assert (game.each(0, "dice"), game.active) == ([3, 3, 3], 1)


def test_t12_ruling_with_no_one_the_player_discards_one_die_in_all():
    game = Stage()
    game.turn(LOW, LOW, LOW)
    assert (game.phase, game.waiting) == ("discard", [0])
    game.send(0, "discard", cause=1)
    assert (game.each(0, "dice"), game.active) == ([3, 2, 3], 1)


def test_t12_the_discard_comes_from_a_cause_that_holds_a_die():
    game = Stage()
    game.invalidate(0, 0)
    game.turn([], LOW, LOW)
    assert game.refuses(0, "discard", cause=0) == ("not_enough_dice", "T12")
    assert game.refuses(0, "discard", cause=3) == ("no_such_cause", "T12")


def test_t12_the_choice_is_skipped_when_only_one_cause_holds_dice():
    game = Stage()
    game.invalidate(0, 0, 1)
    game.turn([], [], LOW)
    assert (game.each(0, "dice"), game.active) == ([0, 0, 2], 1)


def test_t12_ruling_a_cause_just_made_happy_may_pay_the_discard():
    game = Stage(happiness_at=1)
    game.turn(HIGH, LOW, LOW)
    game.send(0, "discard", cause=0)
    assert game.offer(0, "redistribute")["dice"] == 2


def test_t13_enough_consolations_make_a_cause_happy_from_that_moment():
    game = Stage(happiness_at=2)
    game.turn(HIGH, ONE, LOW)
    assert game.each(0, "status")[0] == "open"
    game.quiet_turn()
    game.turn(HIGH, [2, 2], LOW)
    assert (game.phase, game.each(0, "status")[0], game.each(0, "dice")[0]) == (
        "discard",
        "happy",
        3,
    )


def test_t13_a_happy_cause_never_suffers_tragedy_or_takes_dice_again():
    game = Stage(happiness_at=1)
    game.turn(HIGH, ONE, LOW)
    game.send(0, "redistribute", to=shares({1: 3}))
    game.quiet_turn()
    assert game.refusal(0, "sacrifice", from_cause=1, to_cause=0, dice=1).code == "cause_not_open"
    assert game.refusal(0, "spend_life", cause=0).code == "cause_not_open"
    assert game.refusal(0, "invalidate", cause=0).code == "cause_settled"
    game.roll([], [1, 2, 2, 2, 2], LOW)
    game.give(1, {1: 1}, [2])
    assert game.refusal(1, "place_aid", causes=[0]).code == "cause_settled"
    game.send(1, "place_aid", causes=[1])
    assert game.each(0, "status") == ["happy", "open", "open"]


def test_t14_a_happy_causes_dice_go_to_open_causes_as_the_player_chooses():
    game = Stage(happiness_at=1)
    game.turn(HIGH, ONE, LOW)
    assert (game.phase, game.waiting) == ("redistribute", [0])
    for to in ({1: 2}, {1: 2, 2: 2}):
        assert game.refuses(0, "redistribute", to=shares(to)) == ("wrong_dice_count", "T14")
    assert game.refuses(0, "redistribute", to=shares({0: 3})) == ("cause_not_open", "T14")
    game.send(0, "redistribute", to=shares({1: 1, 2: 2}))
    assert (game.each(0, "dice"), game.active) == ([0, 3, 5], 1)


def test_t14_with_one_open_cause_it_takes_them_all():
    game = Stage(happiness_at=1)
    game.turn(HIGH, HIGH, ONE)
    assert (game.each(0, "dice"), game.active) == ([0, 0, 8], 1)


def test_t14_with_no_open_cause_they_leave_play():
    game = Stage(happiness_at=1)
    game.sacrifice(2, 1, 3)
    game.turn(HIGH, [1, 5, 5, 5, 5, 5])
    assert game.each(0, "status") == ["happy", "happy", "tragic"]
    assert (game.each(0, "dice"), game.active) == ([0, 0, 0], 1)


def test_t14_the_phase_is_skipped_when_the_happy_cause_has_no_dice_left():
    game = Stage(happiness_at=1, dice_per_cause=1, consolation_at=5)
    game.turn([5], [2], [2])
    game.send(0, "discard", cause=0)
    assert (game.each(0, "status"), game.active) == (["happy", "open", "open"], 1)


def test_t15_an_open_cause_left_with_no_dice_suffers_tragedy():
    game = Stage()
    game.turn([1, 1, 1], LOW, LOW)
    assert game.each(0, "status") == ["tragic", "open", "open"]
    assert game.scenes == [(0, "tragedy", 0)]


def test_t15_a_cause_can_gain_a_consolation_and_fall_in_one_turn():
    game = Stage(dice_per_cause=1, consolation_at=5)
    game.turn([6], [2], [2])
    game.send(0, "discard", cause=0)
    assert game.scenes == [(0, "consolation", 0), (0, "tragedy", 0)]


@pytest.mark.parametrize(("to", "status"), [({1: 1, 2: 2}, "open"), ({2: 3}, "tragic")])
def test_t15_freed_dice_can_save_a_cause_that_the_discard_emptied(to, status):
    game = Stage(happiness_at=1)
    game.turn(HIGH, [1, 1, 1], LOW)
    assert (game.each(0, "status")[1], game.each(0, "dice")[1]) == ("open", 0)
    game.send(0, "redistribute", to=shares(to))
    assert game.each(0, "status")[1] == status


def test_t16_a_cause_emptied_by_a_sacrifice_suffers_tragedy_at_once():
    game = Stage()
    game.sacrifice(0, 1, 3)
    assert (game.each(0, "status")[0], game.scenes) == ("tragic", [(0, "tragedy", 0)])


def test_t16_a_cause_emptied_by_giving_aid_suffers_tragedy_at_once():
    game = Stage()
    game.roll(LOW, LOW, LOW)
    game.give(1, {2: 3}, LOW)
    assert (game.each(1, "status")[2], game.scenes) == ("tragic", [(1, "tragedy", 2)])


def aided_in_tragedy(faces, **options):
    """Cause 0 of seat 0 has one Consolation, falls, and is then given these faces."""
    game = Stage(**options)
    game.turn(HIGH, ONE, LOW)
    game.quiet_turn()
    game.sacrifice(0, 1, 3)
    game.roll([], [1, 2, 2, 2, 2], LOW)
    game.give(1, {0: 1, 1: 1, 2: 1}, faces)
    return game, game.send(1, "place_aid", causes=[0, 0, 0])


def test_t16_helpers_can_put_dice_in_a_tragic_cause_and_it_stays_tragic():
    game, _ = aided_in_tragedy(LOW)
    assert (game.each(0, "status")[0], game.each(0, "dice")[0]) == ("tragic", 3)


def test_t16_a_tragic_cause_does_not_suffer_tragedy_again():
    game, _ = aided_in_tragedy([1, 1, 1])
    assert game.scenes.count((0, "tragedy", 0)) == 1


def test_t17_a_consolation_reopens_a_tragic_cause_which_keeps_its_earlier_ones():
    game, events = aided_in_tragedy(HIGH)
    assert "cause_revived" in kinds(events)
    assert (game.each(0, "status")[0], game.each(0, "consolations")[0]) == ("open", 2)


def test_t17_a_tragic_cause_can_go_straight_to_happiness():
    game, _ = aided_in_tragedy(HIGH, happiness_at=2)
    assert game.each(0, "status")[0] == "happy"


def test_t17_a_reopened_cause_can_fall_again():
    game, _ = aided_in_tragedy(HIGH)
    game.quiet_turn()
    game.sacrifice(0, 1, 3)
    assert game.scenes.count((0, "tragedy", 0)) == 2


def test_t17_a_cause_is_open_again_in_time_to_take_freed_dice():
    game = Stage(happiness_at=2)
    game.turn(HIGH, ONE, LOW)
    game.quiet_turn()
    game.sacrifice(1, 2, 2)
    game.roll(HIGH, [], [1, 2, 2, 2, 2])
    game.give(1, {0: 1, 1: 2}, HIGH)
    game.send(1, "place_aid", causes=[1, 1, 1])
    assert game.offer(0, "redistribute")["causes"] == [1, 2]
