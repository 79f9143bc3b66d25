"""A client that knows only the HTTP API finishes both games at every table size."""

import pytest

from greenroom_projections.proof.verify import verify
from tests.support.client import Table
from tests.support.waiting import eventually

SIZES = [("tragedy", n) for n in range(2, 7)] + [("quest", n) for n in range(3, 7)]


@pytest.mark.parametrize(("ruleset", "seats"), SIZES)
def test_a_game_is_played_to_its_end_and_verifies(server, ruleset, seats):
    table = Table(server, ruleset, seats, **({"preset": "short"} if ruleset == "quest" else {}))
    last = table.play(seed=seats)
    assert (last["status"], last["prompt"]) == ("ended", None)
    assert [entry["position"] for entry in table.log()] == list(range(1, last["position"] + 1))
    assert verify(table.get("spectator", "/export").content).sound


@pytest.mark.parametrize("ruleset", ["tragedy", "quest"])
def test_bots_play_a_game_out_with_nobody_connected(server, ruleset):
    options = {"max_turns": 4} if ruleset == "quest" else {"dice_per_cause": 1}
    table = Table(server, ruleset, 3, join=False, options=options)
    for policy in ("sensible", "random", "sensible"):
        table.send("host", "add_bot", policy=policy)
    eventually(
        lambda: table.view()["status"] == "ended" and not table.view()["table"]["scenes"], 90
    )
    assert [seat["bot"] for seat in table.view()["seats"]] == ["sensible", "random", "sensible"]
    assert {entry["by"]["role"] for entry in table.log()} == {"host", "bot"}
    assert verify(table.get("spectator", "/export").content).sound
