"""T18 to T22."""

import pytest

from tests.tragedy.stage import HIGH, LOW, Stage, after_a_death, kinds, shares


def test_t18_ruling_the_last_token_kills_at_the_end_of_the_turn_so_it_buys_something():
    game = Stage(life=2)
    game.send(0, "spend_life", cause=0)
    game.send(0, "spend_life", cause=1)
    game.turn(LOW, [3, 3, 3], LOW)
    assert (game.character(0)["alive"], game.each(0, "consolations")) == (True, [0, 1, 0])
    game.send(0, "discard", cause=0)
    assert not game.character(0)["alive"]
    assert game.scenes == [(0, "consolation", 1), (0, "death", 1)]


def test_t18_the_dice_leave_play_and_open_causes_are_unfinished():
    game = Stage(life=1, happiness_at=1)
    game.send(0, "spend_life", cause=0)
    game.turn(LOW, HIGH, [1, 1, 1])
    game.send(0, "redistribute", to=shares({0: 3}))
    assert game.each(0, "status") == ["unfinished", "happy", "tragic"]
    assert game.each(0, "dice") == [0, 0, 0]


def test_t18_each_consolation_becomes_a_memory_in_order_of_death_then_of_winning():
    game = Stage(3, life=1)
    game.turn(LOW, [1, 2, 2], HIGH)
    game.send(1, "spend_life", cause=0)
    game.turn([1, 2, 2], HIGH, LOW)
    game.quiet_turn()
    game.invalidate(0, 2)
    game.send(0, "spend_life", cause=1)
    game.turn(HIGH, [5, 5])
    game.send(0, "discard", cause=0)
    memories = [(m["id"], m["seat"], m["cause"]) for m in game.table["memories"]]
    assert memories == [(0, 1, 1), (1, 0, 2), (2, 0, 0), (3, 0, 1)]


def test_t18_the_dead_take_no_turns_but_can_still_narrate():
    game = after_a_death()
    game.quiet_turn()
    game.quiet_turn()
    assert game.active == 1
    assert kinds(game.send(0, "narrate", narration="Mark me.")) == ["narrated"]


def test_t18_giving_up_the_cause_does_not_undo_the_death():
    game = Stage(life=1)
    game.send(0, "spend_life", cause=0)
    game.invalidate(0, 0)
    game.quiet_turn()
    assert game.scenes[-1] == (0, "death", 0)


def with_no_dice_and_a_tragic_cause():
    game = Stage()
    game.roll([1, 2, 2], LOW, LOW)
    game.invalidate(1, 1, 2)
    game.give(1, {0: 3}, LOW)
    game.send(1, "place_aid", causes=[0, 1, 2])
    return game


def test_t19_ruling_with_no_dice_and_a_tragic_cause_the_turn_begins_at_aid():
    game = with_no_dice_and_a_tragic_cause()
    assert (game.table["turn"], game.active, game.phase, game.waiting) == (2, 1, "aid", [0])
    game.all_pass()
    assert (game.table["turn"], game.active, game.phase) == (3, 0, "sacrifice")


def test_t19_aid_in_such_a_turn_can_bring_the_character_back():
    game = with_no_dice_and_a_tragic_cause()
    game.give(0, {1: 3}, HIGH)
    game.send(0, "place_aid", causes=[0, 0, 0])
    assert (game.each(1, "status")[0], game.each(1, "dice")[0]) == ("open", 2)


def test_t19_ruling_with_no_dice_and_no_tragic_cause_the_turn_is_skipped_and_not_counted():
    game = Stage(3)
    game.invalidate(1, 0, 1, 2)
    assert "turn_skipped" in kinds(game.quiet_turn())
    assert (game.table["turn"], game.active) == (2, 2)


def test_t20_an_invalid_cause_is_gone_with_its_dice_but_its_consolations_stand():
    game = Stage()
    game.turn(HIGH, [1, 2, 2], LOW)
    game.invalidate(0, 0)
    cause = game.character(0)["causes"][0]
    assert (cause["status"], cause["dice"], cause["consolations"]) == ("gone", 0, 1)
    assert game.scenes[-1] == (0, "tragedy", 0)
    assert game.refuses(0, "invalidate", cause=0) == ("cause_settled", "T20")


def test_t20_ruling_a_tragic_cause_brings_no_second_scene():
    game = Stage()
    game.sacrifice(0, 1, 3)
    game.invalidate(0, 0)
    assert (game.each(0, "status")[0], game.scenes) == ("gone", [(0, "tragedy", 0)])


def test_t20_ruling_not_before_the_first_turn():
    game = Stage(cast=False)
    assert game.refuses(0, "invalidate", cause=0) == ("cannot_invalidate_now", "T20")


def test_t20_ruling_not_once_you_have_rolled_though_anyone_else_may():
    game = Stage(3, happiness_at=1)
    steps = {
        "aid": lambda: game.roll(HIGH, LOW, LOW),
        "discard": game.all_pass,
        "redistribute": lambda: game.send(0, "discard", cause=1),
    }
    for cause, (phase, step) in enumerate(steps.items()):
        step()
        assert game.phase == phase
        assert game.refuses(0, "invalidate", cause=1) == ("cannot_invalidate_now", "T20")
        game.invalidate(1, cause)
    assert game.each(1, "status") == ["gone"] * 3


def test_t20_only_the_living_invalidate():
    assert after_a_death().refuses(0, "invalidate", cause=0) == ("character_dead", "T20")


def test_t20_an_active_player_left_with_no_dice_still_sends_roll():
    game = Stage()
    game.sacrifice(0, 1, 3)
    game.invalidate(0, 1, 2)
    assert (game.phase, game.waiting) == ("sacrifice", [0])
    game.roll()
    assert (game.phase, game.active) == ("aid", 0)


def test_t21_the_game_ends_when_everyone_is_dead():
    game = Stage(life=1)
    for seat in (0, 1):
        game.send(seat, "spend_life", cause=0)
        game.quiet_turn()
    view = game.view()
    assert (view["status"], view["result"]) == ("ended", {"reason": "all_dead", "winners": []})
    assert (view["prompt"], view["table"]["turn"], view["table"]["active"]) == (None, 2, None)


def test_t21_the_game_is_resolved_after_a_turn_that_leaves_no_open_cause():
    game = Stage()
    game.invalidate(0, 0, 1, 2)
    game.invalidate(1, 0, 1, 2)
    assert game.view()["status"] == "playing"
    game.roll()
    assert game.view()["result"] == {"reason": "resolved", "winners": []}


def test_t21_dice_in_a_tragic_cause_do_not_keep_the_game_going():
    game = Stage(dice_per_cause=1)
    game.sacrifice(0, 1, 1)
    game.roll([], [1, 1], [1])
    game.give(1, {0: 1, 1: 1, 2: 1}, LOW)
    game.send(1, "place_aid", causes=[0, 0, 0])
    assert (game.each(0, "dice"), game.view()["result"]["reason"]) == ([3, 0, 0], "resolved")


def test_t21_each_player_may_then_narrate_an_epilogue_the_dead_too():
    game = after_a_death()
    game.invalidate(1, 0, 1, 2)
    game.invalidate(2, 0, 1, 2)
    game.roll()
    assert game.scenes[-3:] == [(seat, "epilogue", None) for seat in range(3)]
    game.send(0, "narrate", narration="Silence.", scene=game.table["scenes"][-3]["id"])
    assert (0, "epilogue", None) not in game.scenes


def test_t22_ruling_a_scene_owed_never_holds_up_play():
    game = Stage(happiness_at=1)
    game.turn(HIGH, HIGH, [1, 2, 2])
    kinds_owed = [kind for _, kind, _ in game.scenes]
    assert kinds_owed == ["consolation", "happiness", "consolation", "happiness"]
    game.quiet_turn()
    assert game.offer(0, "narrate") == {"scenes": [0, 1, 2, 3]}
    game.send(0, "narrate", narration="At last.", scene=1)
    assert game.offer(0, "narrate") == {"scenes": [0, 2, 3]}


@pytest.mark.parametrize("who", [1, "host"])
def test_t22_a_scene_is_told_by_the_player_who_owes_it(who):
    game = Stage()
    game.sacrifice(0, 1, 3)
    assert game.refusal(who, "narrate", narration="Alas.", scene=0).code == "scene_not_owed"


def test_t22_a_memory_shows_its_consolations_scene_even_if_told_after_the_death():
    game = after_a_death()
    assert [memory["narration"] for memory in game.table["memories"]] == [None, None]
    game.send(0, "narrate", narration="She smiled.", scene=game.table["memories"][1]["scene"])
    assert [memory["narration"] for memory in game.table["memories"]] == [None, "She smiled."]
