"""Muting, ejecting, and what a host among strangers may not do."""

import pytest

from greenroom_events.game.commands import AppointArbiter, Unseat
from greenroom_events.log.entry import OPERATOR, VIA_APP, By
from greenroom_projections.offline import OfflineGame
from tests.game.tables import TRAGEDY, bidding, lobby, miss, offered

APP = By("host", None, VIA_APP)
ROLL = {"type": "roll", "narration": "Boo."}


def strangers(seats=3, **asked):
    game = bidding(seats, company="strangers", **asked)
    game.write(OPERATOR, AppointArbiter())
    return game


def forbidden(game, who, type, **fields):
    return game.refusal(who, type, **fields).code == "forbidden"


def test_among_strangers_all_but_the_host_can_abandon_a_started_game():
    game = strangers()
    game.send("host", "pause")
    assert forbidden(game, "host", "abandon")
    voted, by_app, by_arbiter = game, strangers(), strangers()
    voted.send(0, "abandon")
    voted.send(1, "abandon")
    by_app.send(APP, "abandon")
    by_arbiter.send("arbiter", "abandon", reason="It can't go on.")
    assert {g.view()["result"]["reason"] for g in (voted, by_app, by_arbiter)} == {"abandoned"}


def test_a_host_among_strangers_cannot_change_the_terms_that_someone_sat_down_on():
    game = lobby(company="strangers")
    game.join("North")
    assert forbidden(game, "host", "amend", company="friends")


def test_a_host_among_strangers_erases_only_their_own_words():
    game = strangers()
    game.send("host", "narrate", narration="Welcome.")
    assert forbidden(game, "host", "erase_text", text=0)
    assert forbidden(game, "host", "erase_player", seat=0)
    game.send("host", "erase_text", text=3)
    game.send(APP, "erase_player", seat=0)


def test_a_host_among_strangers_cannot_take_a_slow_rivals_hand():
    game = strangers()
    miss(game, 0)
    miss(game, 0)
    assert forbidden(game, "host", "open_seat", seat=0)
    game.send("host", "add_bot", seat=0)
    assert forbidden(game, "host", "open_seat", seat=0)
    game.send(APP, "open_seat", seat=0)


def test_a_host_among_strangers_cannot_overrule_an_arbiter_or_silence_the_table():
    game = strangers()
    game.send("arbiter", "pause", reason="A dispute.")
    assert forbidden(game, "host", "resume")
    game.send("host", "mute", seat=1)
    assert forbidden(game, "host", "mute", seat=2)
    game.send("arbiter", "mute", seat=0, reason="Insults.")
    assert forbidden(game, "host", "unmute", seat=0)
    assert game.refusal("host", "narrate", narration="Still me.").code == "muted"


def test_a_muted_seat_moves_but_sends_no_text_and_is_offered_none():
    game = bidding()
    game.send("host", "mute", seat=0)
    for type, fields in [
        ("narrate", {"narration": "Boo."}),
        ("bid", {"amount": 1, "narration": "Boo."}),
        ("erase_text", {"text": 0, "reason": "Boo."}),
        ("eject", {"seat": 1, "reason": "Boo."}),
        ("set_orders", {"orders": {"roll": {"do": "once", "command": ROLL}}}),
        ("leave", {"narration": "Boo."}),
    ]:
        assert game.refusal(0, type, **fields).code == "muted"
    forms = [move["schema"]["properties"] for move in game.moves(0)["moves"]]
    assert not [one for form in forms for one in form.values() if one.get("type") == "string"]
    game.send(0, "bid", amount=1)
    game.send("host", "unmute", seat=0)
    game.send(0, "narrate", narration="Sorry.")


def test_a_muted_seat_takes_a_stock_character_in_tragedy():
    game = OfflineGame(TRAGEDY, 2)
    game.send("host", "mute", seat=0)
    assert game.refusal(0, "create_character", name="Boo", causes=["A", "B", "C"]).code == "muted"
    assert game.refusal(1, "pass").code == "wrong_phase"
    assert "pass" in offered(game, 0)
    assert game.send(0, "pass")[0]["name"] == "The Exile"


def test_it_takes_all_the_other_people_to_eject_and_never_the_host_alone():
    game = bidding(4)
    assert forbidden(game, "host", "eject", seat=0, reason="Losing.")
    game.send(1, "eject", seat=0, reason="Insults.")
    assert game.refusal(1, "eject", seat=0).code == "already_voted"
    game.send(2, "eject", seat=0)
    assert not game.view()["seats"][0]["left"]
    assert game.send(3, "eject", seat=0)[1] == {
        "type": "player_left",
        "seat": 0,
        "removed": True,
        "why": "ejected",
    }


def test_one_person_cannot_eject_the_only_other():
    game = bidding()
    game.send(2, "leave")
    assert game.refusal(1, "eject", seat=0).code == "too_few_voters"


GOINGS = {
    "resign": lambda game, seat: game.send(seat, "resign"),
    "leave": lambda game, seat: game.send(seat, "leave"),
    "eject": lambda game, seat: game.send(APP, "eject", seat=seat),
    "erase": lambda game, seat: game.write(OPERATOR, Unseat(seat)),
}


@pytest.mark.parametrize("first", GOINGS)
@pytest.mark.parametrize("second", GOINGS)
def test_among_strangers_an_empty_seat_is_no_rival_for_the_win(first, second):
    game = strangers()
    GOINGS[first](game, 0)
    assert game.view()["result"] is None
    GOINGS[second](game, 1)
    assert game.view()["result"] == {"reason": "resigned", "winners": [2]}


def test_a_game_goes_on_for_a_substitute_a_bot_or_friends():
    friends, with_bot, on_offer = bidding(), strangers(), strangers()
    for game in (friends, with_bot, on_offer):
        game.send(APP, "eject", seat=0)
    friends.send(APP, "eject", seat=1)
    with_bot.send(APP, "add_bot", seat=0)
    with_bot.send(APP, "eject", seat=1)
    with_bot.send(2, "leave")
    for _ in range(2):
        on_offer.send(2, "bid", amount=0)
        on_offer.time_out()
    on_offer.send(APP, "open_seat", seat=1)
    assert [game.view()["status"] for game in (friends, with_bot, on_offer)] == ["playing"] * 3
