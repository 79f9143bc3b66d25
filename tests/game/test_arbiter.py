"""What an arbiter can and can't do."""

import pytest

from greenroom_events.game.commands import AppointArbiter
from greenroom_events.log.entry import ARBITER, OPERATOR
from greenroom_projections.game.entries import known_seats
from tests.game.tables import bidding, time_left

WHY = {"reason": "A dispute."}
POWERS = [("look", {}), ("extend", {"seconds": 5}), ("add_ruling", {}), ("void", {})]


@pytest.mark.parametrize(("type", "fields"), POWERS)
def test_nobody_else_has_an_arbiters_powers(type, fields):
    game = bidding()
    for who in (0, "host", "spectator"):
        assert game.refusal(who, type, **fields, **WHY).code == "forbidden"


@pytest.mark.parametrize(("type", "fields"), [*POWERS, ("pause", {}), ("erase_text", {"text": 0})])
def test_an_arbiter_always_gives_a_reason(type, fields):
    game = bidding()
    assert game.refusal("arbiter", type, **fields).field == "reason"
    assert game.send("arbiter", type, **fields, **WHY)[0]["reason"] == "A dispute."
    assert game.records[-1].entry.by == ARBITER


def test_an_arbiter_makes_no_moves():
    assert bidding().refusal("arbiter", "bid", amount=0).code == "forbidden"


def test_each_arbiter_announces_a_first_look_before_seeing_secrets():
    game = bidding()
    game.write(OPERATOR, AppointArbiter())
    assert 0 not in known_seats(game.state.game, ARBITER)
    game.send("arbiter", "look", **WHY)
    game.write(OPERATOR, AppointArbiter())
    assert 0 in known_seats(game.state.game, ARBITER)
    assert game.refusal("arbiter", "look", **WHY).code == "already_looking"
    game.write(OPERATOR, AppointArbiter(replace=True))
    assert 0 not in known_seats(game.state.game, ARBITER)


def test_players_cannot_lift_an_arbiters_pause():
    game = bidding()
    game.send("arbiter", "pause", **WHY)
    assert game.refusal(0, "resume").code == "forbidden"
    game.send("host", "resume")
    assert game.view()["status"] == "playing"


def test_an_extension_moves_the_deadline_of_the_same_prompt():
    game = bidding()
    prompt = game.state.game.prompt
    game.send("arbiter", "extend", seconds=60, **WHY)
    assert (game.state.game.prompt.id, game.state.game.deadline) == (
        prompt.id,
        prompt.deadline + 60_000,
    )


def test_an_extension_during_a_pause_adds_to_the_time_left():
    game = bidding()
    game.send(0, "pause")
    left = game.view()["pause"]["milliseconds_left"]
    game.send("arbiter", "extend", seconds=60, **WHY)
    assert game.view()["prompt"]["deadline"] is None
    game.send(0, "resume")
    assert time_left(game) == left + 60_000


def test_an_untimed_prompt_cannot_be_extended():
    game = bidding(pace="untimed")
    assert game.refusal("arbiter", "extend", seconds=1, **WHY).code == "no_deadline"


def test_a_ruling_is_about_an_entry_that_exists_and_changes_nothing():
    game = bidding()
    before = game.state
    refused = game.refusal("arbiter", "add_ruling", position=before.position + 1, **WHY)
    assert refused.code == "no_such_entry"
    game.send("arbiter", "add_ruling", position=before.position, **WHY)
    assert (game.state.game, game.state.table) == (before.game, before.table)


def test_voiding_strikes_out_the_result_of_a_finished_game():
    game = bidding(options={"max_turns": 1})
    game.time_out()
    assert game.view()["result"]["winners"] == [0, 1, 2]
    game.send("arbiter", "void", **WHY)
    assert game.view()["result"] == {"reason": "void", "winners": []}
    assert game.refusal("arbiter", "void", **WHY).code == "already_void"
