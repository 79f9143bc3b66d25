import pytest

from greenroom_events.refusals import Malformed
from tests.quest.table import DESPAIR, EAST, HATE, HOPE, LOVE, NORTH, SOUTH, Table

PAIRS = [["Faith", "Doubt"], ["Honour", "Shame"], ["Mercy", "Wrath"]]


def lobby(seats=3, **asked):
    return Table(seats, choose=False, join=False, **asked)


def names(items):
    return [item["name"] for item in items]


def test_q1_the_stock_gives_one_pair_and_one_ability_for_each_player():
    six, three = lobby(6).table, lobby(3).table
    assert " ".join(names(six["keys"])) == (
        "Hope Despair Love Hate Compassion Cruelty Friendship Isolation "
        "Courage Cowardice Resilient Broken"
    )
    assert " ".join(names(six["abilities"])) == "Body Mind Spirit Martial Stewardship Survival"
    assert three["keys"] == six["keys"][:6]
    assert names(three["abilities"]) == ["Body", "Mind", "Spirit"]


def test_q1_an_amendment_keeps_whatever_it_leaves_out():
    game = lobby(setup={"heroes": "The Round Table", "quest": "Find the Grail", "pairs": PAIRS})
    game.send("host", "amend", setup={"abilities": ["Sword", "Song", "Prayer"]})
    game.send("host", "amend", setup={"quest": "Go home"}, options={"starting_fate": 4})
    game.join("North")
    assert (game.table["heroes"], game.table["quest"]) == ("The Round Table", "Go home")
    assert names(game.table["keys"]) == ["Faith", "Doubt", "Honour", "Shame", "Mercy", "Wrath"]
    assert names(game.table["abilities"]) == ["Sword", "Song", "Prayer"]
    assert game.hand(NORTH) == {"pair": None, "objective": None, "fate": 4, "bid": None}


@pytest.mark.parametrize(
    ("asked", "code", "field"),
    [
        ({"setup": {"pairs": [*PAIRS, ["Up", "Down"]]}}, "setup_mismatch", "setup.pairs"),
        ({"setup": {"abilities": list("abcd")}}, "setup_mismatch", "setup.abilities"),
        ({"setup": {"pairs": [*PAIRS[:2], ["FAITH", "Sin"]]}}, "duplicate_name", "setup.pairs"),
        ({"setup": {"abilities": list("abA")}}, "duplicate_name", "setup.abilities"),
        ({"setup": {"pairs": [*PAIRS[:2], ["Alone"]]}}, "invalid_request", "setup.pairs[2]"),
        ({"options": {"dice_for_points": [4, 4]}}, "dice_not_rising", "options.dice_for_points"),
        ({"options": {"dice_for_points": [6, 4]}}, "dice_not_rising", "options.dice_for_points"),
        ({"options": {"dice_for_points": [5]}}, "invalid_request", "options.dice_for_points[0]"),
        ({"options": {"dice_for_points": []}}, "invalid_request", "options.dice_for_points"),
        ({"options": {"starting_fate": 51}}, "invalid_request", "options.starting_fate"),
        ({"options": {"target": 10}}, "invalid_request", "options.target"),
        ({"options": {"income": 6}}, "invalid_request", "options.income"),
        ({"options": {"max_turns": 0}}, "invalid_request", "options.max_turns"),
    ],
)
def test_an_unsound_set_up_is_refused_on_creation_and_on_amendment(asked, code, field):
    with pytest.raises(Malformed) as created:
        lobby(**asked)
    amended = lobby().refusal("host", "amend", **asked)
    assert (created.value.code, created.value.field) == (amended.code, amended.field)
    assert (amended.code, amended.field) == (code, field)


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("standard", {}),
        ("as_written", {"refill": False, "max_turns": None}),
        ("brisk", {"income": 1, "max_turns": 40}),
        ("short", {"income": 1, "target": 16, "max_turns": 20}),
    ],
)
def test_a_preset_changes_only_its_own_options(preset, changes):
    defaults = {
        "starting_fate": 10,
        "target": 20,
        "dice_for_points": [2, 3, 4, 6, 8, 10, 12, 20],
        "refill": True,
        "income": 0,
        "max_turns": 100,
    }
    assert lobby(preset=preset).view()["options"] == defaults | changes


def test_q2_each_pair_starts_at_ten_and_ten():
    keys = Table().table["keys"]
    assert [(key["id"], key["pair"], key["value"]) for key in keys] == [
        (0, 0, 10), (1, 0, 10), (2, 1, 10), (3, 1, 10), (4, 2, 10), (5, 2, 10),
    ]  # fmt: skip


def test_q3_the_first_half_of_the_abilities_rounded_up_are_d6_and_the_rest_d8():
    assert [lobby(seats).dice for seats in (3, 4, 5, 6)] == [
        [6, 6, 8], [6, 6, 8, 8], [6, 6, 6, 8, 8], [6, 6, 6, 8, 8, 8],
    ]  # fmt: skip


def test_q4_each_player_is_dealt_a_different_pair_by_lot():
    games = [Table(dice=None, seed=seed, choose=False) for seed in range(40)]
    deals = {tuple(game.hand(seat)["pair"] for seat in game.seats) for game in games}
    assert deals == {(0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)}


def test_q4_the_objective_is_one_key_of_the_dealt_pair():
    game = Table(choose=False)
    assert game.offer(EAST, "choose_objective")["keys"] == [LOVE, HATE]
    assert game.refused(EAST, "choose_objective", key=HOPE) == ("key_not_dealt", "Q4")
    game.send(EAST, "choose_objective", key=HATE)
    assert game.hand(EAST)["objective"] == HATE
    assert game.refusal(EAST, "choose_objective", key=LOVE).code == "not_awaited"


def test_the_first_turn_opens_once_everyone_has_an_objective():
    game = Table(choose=False)
    game.send(NORTH, "choose_objective", key=DESPAIR)
    game.send(SOUTH, "choose_objective", key=4)
    assert (game.table["turn"], game.awaited) == (0, ("objective", [EAST]))
    game.send(EAST, "choose_objective", key=LOVE)
    assert (game.table["turn"], game.awaited) == (1, ("bid", [NORTH, EAST, SOUTH]))


def test_q5_each_player_starts_with_the_starting_fate():
    assert Table().fate == [10, 10, 10]
    assert Table(options={"starting_fate": 3}).fate == [3, 3, 3]
