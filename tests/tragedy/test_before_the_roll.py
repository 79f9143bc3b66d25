"""T4 to T7."""

import pytest

from greenroom_projections.offline import OfflineGame
from greenroom_projections.tragedy.presenter import TRAGEDY
from tests.tragedy.stage import CAUSES, HIGH, LOW, Stage, after_a_death


def with_a_die_in_a_tragic_cause():
    """Seat 0 is to roll, with dice [1, 5, 3], and Cause 0 tragic."""
    game = Stage()
    game.sacrifice(0, 1, 3)
    game.roll([], [1, 2, 2, 2, 2, 2], LOW)
    game.give(1, {0: 1}, [4])
    game.send(1, "place_aid", causes=[0])
    game.quiet_turn()
    return game


def test_t4_a_sacrifice_moves_dice_and_the_prompt_stays_open():
    game = Stage()
    prompt = game.view()["prompt"]
    game.sacrifice(0, 2, 2)
    assert game.each(0, "dice") == [1, 3, 5]
    assert game.view()["prompt"] == prompt


@pytest.mark.parametrize(
    ("from_cause", "to_cause", "dice", "code"),
    [
        (1, 0, 1, "cause_not_open"),
        (1, 1, 1, "same_cause"),
        (2, 1, 4, "not_enough_dice"),
        (0, 1, 1, "not_enough_dice"),
        (3, 1, 1, "no_such_cause"),
        (1, 3, 1, "no_such_cause"),
    ],
)
def test_t4_dice_go_from_a_cause_that_has_them_to_another_that_is_open(
    from_cause, to_cause, dice, code
):
    game = Stage()
    game.sacrifice(0, 1, 3)
    fields = {"from_cause": from_cause, "to_cause": to_cause, "dice": dice}
    assert game.refuses(0, "sacrifice", **fields) == (code, "T4")


def test_t4_only_the_active_player_sacrifices():
    assert Stage().refusal(1, "sacrifice", from_cause=0, to_cause=1, dice=1).code == "not_awaited"


def test_t4_ruling_dice_may_leave_a_tragic_cause():
    game = with_a_die_in_a_tragic_cause()
    game.sacrifice(0, 2, 1)
    assert game.each(0, "dice") == [0, 5, 4]


def test_t4_ruling_at_most_twenty_sacrifices_a_turn():
    game = Stage()
    for made in range(20):
        assert game.offer(0, "sacrifice")["left"] == 20 - made
        game.sacrifice(made % 2, 1 - made % 2, 1)
    assert game.offer(0, "sacrifice") is None
    refusal = game.refuses(0, "sacrifice", from_cause=0, to_cause=1, dice=1)
    assert refusal == ("sacrifice_limit", "T4")
    game.quiet_turn()
    assert game.offer(1, "sacrifice")["left"] == 20


def test_t5_a_life_token_buys_a_die_that_shows_six():
    game = Stage()
    game.send(0, "spend_life", cause=1)
    assert (game.character(0)["life"], game.each(0, "dice")) == (2, [3, 4, 3])
    game.roll(LOW, [2, 3, 4], LOW)
    assert game.each(0, "faces")[1] == [2, 3, 4, 6]


def test_t5_a_life_die_is_an_ordinary_die_afterwards():
    game = Stage()
    game.send(0, "spend_life", cause=1)
    game.turn([1, 2, 2], LOW, LOW)
    game.quiet_turn()
    game.sacrifice(1, 0, 4)
    game.roll([2, 2, 2, 2, 2, 3], [], LOW)
    assert game.each(0, "faces")[0] == [2, 2, 2, 2, 2, 3]


def test_t5_life_goes_only_to_an_open_cause_and_only_while_it_lasts():
    game = Stage(life=1)
    game.sacrifice(0, 1, 3)
    assert game.refuses(0, "spend_life", cause=0) == ("cause_not_open", "T5")
    game.send(0, "spend_life", cause=1)
    assert game.refuses(0, "spend_life", cause=1) == ("no_life", "T5")


def test_t5_ruling_life_is_spent_only_before_your_own_roll():
    game = Stage()
    assert game.refusal(1, "spend_life", cause=0).code == "not_awaited"
    game.turn(LOW, LOW, LOW)
    assert game.refusal(0, "spend_life", cause=0).code == "wrong_phase"


def test_t5_ruling_a_life_die_cannot_be_sacrificed_before_the_roll():
    game = Stage()
    game.send(0, "spend_life", cause=0)
    refusal = game.refuses(0, "sacrifice", from_cause=0, to_cause=1, dice=4)
    assert refusal == ("life_die_bound", "T5")
    game.sacrifice(0, 1, 3)
    assert (game.each(0, "dice")[0], game.each(0, "status")[0]) == (1, "open")


def test_t5_ruling_after_the_roll_a_life_die_can_be_discarded():
    game = Stage()
    game.send(0, "spend_life", cause=0)
    game.sacrifice(0, 1, 3)
    game.turn([], [2] * 6, LOW)
    game.send(0, "discard", cause=0)
    assert game.each(0, "dice") == [0, 6, 3]


def test_t5_ruling_after_the_roll_a_life_die_can_be_redistributed():
    game = Stage(happiness_at=1)
    game.send(0, "spend_life", cause=0)
    game.turn([3, 3, 3], [1, 2, 2], LOW)
    assert game.offer(0, "redistribute")["dice"] == 4


def test_t6_a_memory_adds_a_die_to_the_sum():
    game = after_a_death()
    game.send(1, "remember", memory=1, cause=0)
    game.turn([4, 4, 4, 3], [1, 2, 2], LOW)
    cause = game.character(1)["causes"][0]
    assert (cause["faces"], cause["memory_faces"], cause["sum"]) == ([4, 4, 4], [3], 15)
    assert (cause["consolations"], cause["dice"]) == (1, 3)


def test_t6_the_whole_table_can_use_a_memory_once():
    game = after_a_death()
    game.send(1, "remember", memory=0, cause=0)
    game.quiet_turn()
    assert game.offer(2, "remember") == {"memories": [1], "causes": [0, 1, 2]}
    assert game.refuses(2, "remember", memory=0, cause=0) == ("memory_used", "T6")
    assert game.refuses(2, "remember", memory=2, cause=0) == ("no_such_memory", "T6")


def test_t6_the_living_leave_no_memories():
    game = Stage()
    game.turn(HIGH, [1, 2, 2], LOW)
    assert game.refuses(1, "remember", memory=0, cause=0) == ("no_such_memory", "T6")


def test_t6_a_memory_serves_only_an_open_cause():
    game = after_a_death()
    game.sacrifice(0, 1, 3)
    assert game.refuses(1, "remember", memory=0, cause=0) == ("cause_not_open", "T6")


def test_t6_the_extra_die_is_for_this_turn_only():
    game = after_a_death()
    game.send(1, "remember", memory=0, cause=0)
    game.turn([2, 2, 2, 2], [1, 2, 2], LOW)
    game.quiet_turn()
    game.roll(LOW, [2, 2], LOW)
    assert game.each(1, "memory_faces") == [[], [], []]


def test_t6_ruling_a_memory_is_used_only_before_your_own_roll():
    game = after_a_death()
    assert game.refusal(2, "remember", memory=0, cause=0).code == "not_awaited"
    game.turn(LOW, LOW, LOW)
    assert game.refusal(1, "remember", memory=0, cause=0).code == "wrong_phase"


def test_t6_ruling_a_memory_die_cannot_be_moved():
    game = after_a_death()
    game.send(1, "remember", memory=0, cause=0)
    refusal = game.refuses(1, "sacrifice", from_cause=0, to_cause=1, dice=4)
    assert refusal == ("not_enough_dice", "T4")


def test_t6_ruling_a_memory_dies_one_is_not_discarded():
    game = after_a_death()
    game.send(1, "remember", memory=0, cause=0)
    game.turn([2, 2, 2, 1], LOW, LOW)
    assert (game.phase, game.each(1, "dice")) == ("discard", [3, 3, 3])


@pytest.mark.parametrize("closed_by", ["sacrifice", "invalidate"])
def test_t6_ruling_a_memory_die_is_lost_if_the_cause_stops_being_open(closed_by):
    game = after_a_death()
    game.send(1, "remember", memory=0, cause=0)
    if closed_by == "sacrifice":
        game.sacrifice(0, 1, 3)
    else:
        game.invalidate(1, 0)
    assert game.each(1, "memory_dice") == [0, 0, 0]
    game.roll(*([2] * dice for dice in game.each(1, "dice")))
    assert game.each(1, "sum")[0] == 0
    assert game.table["memories"][0]["used"]


def test_t7_all_dice_are_rolled_those_in_tragic_causes_too():
    game = with_a_die_in_a_tragic_cause()
    game.roll([3], [2, 3, 4, 5, 6], [4, 4, 2])
    assert game.each(0, "faces") == [[3], [2, 3, 4, 5, 6], [4, 4, 2]]
    assert game.each(0, "sum") == [3, 20, 10]


def test_a_script_is_read_cause_by_cause_and_a_life_die_takes_nothing_from_it():
    game = OfflineGame(TRAGEDY, 2, dice=[2, 3, 20, 5], options={"dice_per_cause": 1})
    for seat in (0, 1):
        game.send(seat, "create_character", name="Lear", causes=CAUSES[:4])
    game.send(0, "spend_life", cause=0)
    game.send(0, "roll")
    causes = game.view()["table"]["characters"][0]["causes"]
    assert [cause["faces"] for cause in causes] == [[2, 6], [3], [6], [5]]


def test_a_roll_stays_on_the_sheet_until_its_owners_next_turn():
    game = Stage()
    game.turn([1, 2, 3], LOW, LOW)
    game.roll([1, 2, 2], LOW, LOW)
    assert (game.each(0, "faces")[0], game.each(0, "dice")[0]) == ([1, 2, 3], 2)
    game.all_pass()
    assert (game.each(0, "faces"), game.each(0, "sum")) == ([[], [], []], [0, 0, 0])
