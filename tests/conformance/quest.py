"""What the conformance suite must know of Quest."""

from tests.conformance.offers import among, between

RARE = set()
SCALE = (2, 3, 4, 6, 8, 10, 12, 20)


def options(random):
    return {
        "starting_fate": random.randint(3, 12),
        "target": random.randint(12, 16),
        "dice_for_points": sorted(random.sample(SCALE, random.randint(2, 8))),
        "refill": random.random() < 0.7,
        "income": random.randint(0, 2),
        "max_turns": random.randint(4, 12),
    }


READINGS = {
    "choose_objective": among(key="keys"),
    "bid": between("amount"),
    "manoeuvre": among(key="keys", ability="abilities", hero="heroes"),
    "vote": among(ability="abilities"),
    "secondary": among(key="keys", die="dice"),
}


def check(before, state):
    table, game, seats = state.table, state.game, state.game.created.seats
    values = [key.value for key in table.keys]
    assert (len(values), len(table.abilities)) == (2 * seats, seats)
    assert all(0 <= value <= 20 for value in values)
    assert all(a + b == 20 for a, b in zip(values[::2], values[1::2], strict=True))
    assert all(ability.die in SCALE for ability in table.abilities)
    assert all(fate >= 0 for fate in table.fate)
    assert table.turn <= (game.options.max_turns or table.turn)
    assert (table.revealed is not None) == (game.status == "ended" and game.entropy != "")
    if not game.entropy:
        return

    assert sorted(hand.pair for hand in state.hands) == list(range(seats))
    for seat, (was, hand) in enumerate(zip(before.hands, state.hands, strict=True)):
        assert was.pair in (None, hand.pair)
        assert was.objective in (None, hand.objective)
        assert (hand.sealed_bid(game.prompt) or 0) <= table.fate[seat]
        if table.turn:
            assert hand.objective // 2 == hand.pair
            # A Key that reached the target while its seat couldn't win may still be there.
            holder = game.seat(seat)
            can_win = not (holder.resigned or (holder.left and game.among_strangers))
            if can_win and values[hand.objective] >= game.options.target:
                unmoved = before.table.keys[hand.objective].value == values[hand.objective]
                passed_over = game.among_strangers and any(d.seat == seat for d in game.departures)
                assert (unmoved and passed_over) or game.result.reason == "key"
    if scene := table.scene:
        assert scene.winner != scene.runner_up
        assert scene.hero is None or scene.hero not in (scene.winner, scene.runner_up)
