"""T1 to T3, and the options."""

import pytest

from greenroom_events.refusals import Malformed
from greenroom_projections.offline import OfflineGame
from greenroom_projections.tragedy.presenter import TRAGEDY
from tests.tragedy.stage import CAUSES, Stage


def test_t1_everyone_makes_a_character_at_once_in_any_order():
    game = Stage(3, cast=False)
    assert (game.phase, game.waiting) == ("character", [0, 1, 2])
    game.send(2, "create_character", name="Lear", causes=CAUSES)
    game.send(0, "create_character", name="Kent", causes=CAUSES[:3])
    assert game.view()["prompt"]["id"] == 1
    assert (game.waiting, game.table["turn"], game.active) == ([1], 0, None)
    assert [(c["seat"], c["name"]) for c in game.table["characters"]] == [(0, "Kent"), (2, "Lear")]


def test_t1_a_character_is_made_once():
    game = Stage(cast=False)
    game.send(0, "create_character", name="Lear", causes=CAUSES)
    assert game.refusal(0, "create_character", name="Kent", causes=CAUSES).code == "not_awaited"


@pytest.mark.parametrize("causes", [CAUSES[:2], [*CAUSES, "Fame"]])
def test_t1_a_character_has_three_to_five_causes(causes):
    refused = Stage(cast=False).refusal(0, "create_character", name="Lear", causes=causes)
    assert (type(refused), refused.field) == (Malformed, "causes")


def test_t1_a_characters_causes_all_differ():
    causes = ["Love", "Duty", " LOVE "]
    refused = Stage(cast=False).refusal(0, "create_character", name="Lear", causes=causes)
    assert (refused.code, refused.field) == ("duplicate_name", "causes")


def test_t1_the_server_reminds_players_of_free_will():
    offer = Stage(cast=False).offer(0, "create_character")
    assert (offer["min"], offer["max"]) == (3, 5)
    assert "free will" in offer["reminder"]


@pytest.mark.parametrize(
    ("options", "dice", "life"), [({}, 3, 3), ({"dice_per_cause": 5, "life": 1}, 5, 1)]
)
def test_t2_causes_start_open_with_their_dice_and_characters_with_their_life(options, dice, life):
    game = Stage(**options)
    assert game.each(1, "title") == CAUSES[:3]
    assert game.each(1, "status") == ["open"] * 3
    assert game.each(1, "dice") == [dice] * 3
    assert game.character(1)["life"] == life


def test_t3_the_first_player_is_drawn_by_lot():
    first = set()
    for seed in range(20):
        game = OfflineGame(TRAGEDY, 3, seed=seed)
        game.time_out()
        assert game.records[-1].entry.roll is not None
        first.add(game.view()["table"]["active"])
    assert first == {0, 1, 2}


def test_t3_play_goes_up_through_the_seats_and_round_again():
    game, order = Stage(3), []
    for _ in range(5):
        order.append((game.table["turn"], game.active))
        game.quiet_turn()
    assert order == [(1, 0), (2, 1), (3, 2), (4, 0), (5, 1)]


@pytest.mark.parametrize(
    ("option", "least", "default", "most"),
    [
        ("dice_per_cause", 1, 3, 6),
        ("life", 1, 3, 6),
        ("consolation_at", 5, 15, 30),
        ("happiness_at", 1, 4, 8),
    ],
)
def test_each_option_has_its_default_and_its_range(option, least, default, most):
    assert Stage().view()["options"][option] == default
    for value in (least, most):
        assert Stage(**{option: value}).view()["options"][option] == value
    for value in (least - 1, most + 1):
        with pytest.raises(Malformed, match=option):
            Stage(**{option: value})


@pytest.mark.parametrize("seats", [1, 7])
def test_a_game_seats_two_to_six(seats):
    with pytest.raises(Malformed, match="seats"):
        Stage(seats)
