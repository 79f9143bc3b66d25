"""T23."""

from tests.tragedy.stage import CAUSES, HIGH, LOW, Stage, kinds


def test_t23_a_missing_character_is_a_stock_one_with_three_causes():
    game = Stage(6, cast=False)
    game.send(1, "create_character", name="Lear", causes=CAUSES)
    game.time_out()
    characters = game.table["characters"]
    assert [len(character["causes"]) for character in characters] == [3, 5, 3, 3, 3, 3]
    assert len({character["name"] for character in characters}) == 6
    assert (characters[0]["name"], characters[1]["name"]) == ("The Exile", "Lear")
    assert game.phase == "sacrifice"


def test_t23_the_server_rolls_and_never_spends_life():
    game = Stage()
    game.sacrifice(0, 1, 1)
    game.falling([2] * 9, game.time_out)
    assert (game.phase, game.each(0, "sum"), game.character(0)["life"]) == ("aid", [4, 8, 6], 3)


def test_t23_helpers_pass():
    game = Stage(3)
    game.roll([1, 2, 2], LOW, LOW)
    assert kinds(game.time_out()).count("aid_declined") == 2
    assert (game.each(1, "dice"), game.each(2, "dice"), game.active) == ([3] * 3, [3] * 3, 1)


def placed_by_timeout(rolled, *gifts):
    game = Stage(1 + len(gifts))
    game.roll(*rolled)
    for seat, faces in reversed(list(enumerate(gifts, 1))):
        game.give(seat, {0: len(faces)}, faces)
    return [event["causes"] for event in game.time_out() if event["type"] == "aid_placed"]


def test_t23_unplaced_dice_all_go_to_the_highest_sum_still_short():
    assert placed_by_timeout([HIGH, LOW, [4, 4, 4]], [6, 6]) == [[2, 2]]


def test_t23_a_tie_for_unplaced_dice_goes_to_the_lowest_id():
    assert placed_by_timeout([LOW, [4, 4, 4], [4, 4, 4]], [2]) == [[1]]


def test_t23_helpers_are_taken_in_seat_order_each_seeing_the_last_ones_sums():
    assert placed_by_timeout([LOW, [3, 3, 3], [4, 4, 4]], [3], [2]) == [[2], [1]]


def test_t23_with_no_sum_short_unplaced_dice_go_to_the_first_cause_that_can_take_them():
    game = Stage()
    game.invalidate(0, 0)
    game.roll([], HIGH, [6, 6, 6])
    game.give(1, {0: 1}, [2])
    game.time_out()
    assert game.each(0, "dice") == [0, 4, 3]


def test_t23_the_discard_comes_from_the_first_cause_with_the_most_dice():
    game = Stage()
    game.sacrifice(0, 1, 1)
    game.sacrifice(0, 2, 1)
    game.turn([2], [2] * 4, [2] * 4)
    game.time_out()
    assert game.each(0, "dice") == [1, 3, 4]


def test_t23_freed_dice_all_go_to_the_first_open_cause_with_the_fewest():
    for rolled, dice in (([LOW, [1, 2, 2]], [0, 3, 5]), ([[1, 2, 2], [1, 2, 2]], [0, 5, 2])):
        game = Stage(happiness_at=1)
        game.turn(HIGH, *rolled)
        game.time_out()
        assert game.each(0, "dice") == dice


def test_a_character_who_is_asked_nothing_does_not_stop_a_deserted_game_pausing():
    game = Stage(3)
    game.invalidate(2, 0, 1, 2)
    for _ in range(6):
        if game.view()["status"] == "playing":
            game.time_out()
    assert game.view()["pause"]["kind"] == "idle"
