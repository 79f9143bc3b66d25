from tests.quest.table import (
    BODY,
    DESPAIR,
    EAST,
    HATE,
    HOPE,
    LOVE,
    MIND,
    NORTH,
    SOUTH,
    SPIRIT,
    Table,
    one,
)  # fmt: skip


def test_q22_an_objective_is_picked_from_the_dealt_pair_by_secret_lot():
    picks = set()
    for seed in range(30):
        game = Table(dice=None, seed=seed, choose=False)
        game.time_out()
        hands = [game.hand(seat) for seat in game.seats]
        assert all(hand["objective"] // 2 == hand["pair"] for hand in hands)
        assert game.records[-1].entry.roll is None
        picks.add(tuple(hand["objective"] % 2 for hand in hands))
    assert len(picks) == 8


def test_q22_an_objective_chosen_in_time_stands():
    game = Table(choose=False)
    game.send(EAST, "choose_objective", key=HATE)
    game.time_out()
    assert (game.hand(EAST)["objective"], game.awaited[0]) == (HATE, "bid")


def test_q22_a_missing_bid_is_a_pass():
    game = Table()
    game.send(EAST, "bid", amount=2)
    game.time_out()
    assert (game.totals, game.places) == ([0, 2, 0], (EAST, None))


def test_q22_a_missing_rebid_adds_nothing_rather_than_the_last_bid_again():
    game = Table()
    game.bid(4, 3, 0)
    game.send(EAST, "bid", amount=2)
    game.time_out()
    assert (game.totals, game.places) == ([4, 5, 0], (EAST, NORTH))


def test_q22_a_manoeuvre_takes_an_allowed_key_the_weakest_ability_and_the_next_hero():
    game = Table(dice=[1, 2])
    game.win(4, 0, 0)
    game.attack(HOPE, BODY)
    game.win(0, 1, 0)
    game.time_out()
    assert game.dice == [8, 6, 6]
    assert [game.scene[field] for field in ("key", "ability", "hero")] == [DESPAIR, MIND, SOUTH]


def test_q22_that_key_is_drawn_with_no_regard_to_the_objective():
    keys = set()
    for seed in range(30):
        game = Table(dice=None, seed=seed)
        game.win(1, 0, 0)
        game.time_out()
        keys.add((game.scene["key"] - game.hand(NORTH)["objective"]) % 6)
    assert keys == set(range(6))


def test_q22_a_missing_voter_abstains():
    game = Table(5)
    game.win(1, 0, 0, 0, 0)
    game.send(NORTH, "manoeuvre", key=HOPE, ability=BODY)
    game.send(EAST, "vote", ability=SPIRIT)
    game.send(SOUTH, "vote", ability=SPIRIT)
    chosen = one(game.time_out(), "ability_chosen")
    assert (chosen["ability"], chosen["votes"], chosen["tie"]) == (SPIRIT, 2, None)


def test_q22_the_server_rolls_for_a_missing_hero_and_passes_for_a_missing_runner_up():
    game = Table(dice=[5, 2])
    game.win(4, 2, 0)
    game.send(NORTH, "manoeuvre", key=LOVE, ability=BODY)
    game.vote(BODY, BODY)
    game.time_out()
    assert game.awaited == ("secondary", [EAST])
    game.time_out()
    assert (game.table["turn"], game.values) == (2, [10, 10, 8, 12, 10, 10])
