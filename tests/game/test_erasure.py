"""Who may erase what."""

import pytest

from tests.game.tables import bidding, offered


def say(game, who, words):
    """Narrate, and return the text's id."""
    game.send(who, "narrate", narration=words)
    return game.records[-1].entry.texts.first


def test_the_log_holds_no_words():
    game = bidding(setup={"title": "Sangreal"})
    game.send(0, "bid", amount=1, narration="Excalibur")
    stored = b"".join(part for record in game.records for part in record.parts)
    assert not [word for word in (b"Sangreal", b"Excalibur", b"North") if word in stored]


@pytest.mark.parametrize("who", [0, "host", "arbiter"])
def test_a_text_is_erased_by_its_author_the_host_or_an_arbiter(who):
    game = bidding()
    text = say(game, 0, "Regrettable.")
    assert game.refusal(1, "erase_text", text=text).code == "forbidden"
    assert game.send(who, "erase_text", text=text, reason="Asked.")[0]["texts"] == [text]
    assert game.refusal(who, "erase_text", text=text, reason="Again.").code == "already_erased"
    assert game.refusal(who, "erase_text", text=99, reason="Again.").code == "no_such_text"


def test_erasing_a_player_takes_their_name_and_all_their_text_and_nobody_elses():
    game = bidding()
    mine = [say(game, 1, "One."), say(game, 1, "Two.")]
    say(game, 0, "Three.")
    assert game.refusal(0, "erase_player", seat=1).code == "forbidden"
    assert game.send(1, "erase_player")[0]["texts"] == [1, *mine]
    assert [seat["name"] for seat in game.view()["seats"]] == ["North", "[erased]", "South"]
    assert "erase_player" not in offered(game, 1)
    assert game.refusal(1, "erase_player").code == "already_erased"


def test_a_substitute_does_not_own_the_text_of_the_player_before():
    game = bidding()
    game.send(1, "leave", narration="Farewell.")
    farewell = game.records[-1].entry.texts.first
    game.send("host", "open_seat", seat=1)
    game.join("Understudy", 1)
    assert game.refusal(1, "erase_text", text=farewell).code == "forbidden"
    assert game.send("host", "erase_player", player=1)[0]["texts"] == [1, farewell]
    assert game.view()["seats"][1]["name"] == "Understudy"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({}, "field_conflict"),
        ({"seat": 0, "player": 0}, "field_conflict"),
        ({"seat": 3}, "no_such_seat"),
        ({"player": 3}, "no_such_player"),
    ],
)
def test_the_host_must_say_clearly_whom_to_erase(fields, code):
    assert bidding().refusal("host", "erase_player", **fields).code == code


def test_text_can_be_erased_after_the_end():
    game = bidding(pace="untimed")
    game.send("host", "abandon")
    game.send(2, "erase_player")
    assert game.view()["seats"][2]["name"] == "[erased]"
