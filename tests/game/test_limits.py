"""A full log takes no more talk, but its game can be finished."""

import pytest

from greenroom_events import limits
from tests.game.tables import bidding, offered


@pytest.fixture(params=["entries", "text"])
def full(request, monkeypatch):
    game = bidding(options={"max_turns": 1})
    monkeypatch.setattr(limits, "ENTRIES", game.state.position + 2)
    if request.param == "text":
        monkeypatch.setattr(limits, "ENTRIES", 1_000)
        monkeypatch.setattr(limits, "TEXT_LENGTH", game.state.text_length + 6)
    game.send(0, "narrate", narration="One")
    game.send(0, "narrate", narration="Two")
    return game


def test_a_full_log_takes_no_more_talk(full):
    assert full.refusal(0, "narrate", narration="Three").code == "log_full"
    assert full.refusal(0, "bid", amount=0, narration="Three").code == "log_full"
    assert full.refusal(0, "pause").code == "log_full"
    assert not {"narrate", "pause", "rotate_token"} & set(offered(full, 0))


def test_a_full_game_can_be_finished(full):
    full.send(0, "bid", amount=0)
    full.time_out()
    assert full.view()["result"]["reason"] == "clock"


def test_erasure_still_works_but_cannot_be_used_to_add_text(full):
    assert full.refusal(0, "erase_player", reason="More words.").code == "log_full"
    full.send(0, "erase_player")
    full.send("arbiter", "erase_player", seat=1, reason="Asked to.")
    assert [seat["name"] for seat in full.view()["seats"]] == ["[erased]", "[erased]", "South"]


def test_a_game_that_would_never_end_is_ended_at_the_last_entry(monkeypatch):
    monkeypatch.setattr(limits, "LAST_ENTRY", 20)
    game = bidding(preset="as_written")
    while game.state.position < 20:
        game.send(game.state.game.prompt.waiting_on[0], "bid", amount=0)
    assert game.view()["result"] == {"reason": "too_long", "winners": []}
