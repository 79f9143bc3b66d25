"""Every error has one sentence that can be shown to a player."""

import re

import pytest

from greenroom_projections.presenters import BUILT_IN
from greenroom_service.http.errors import ErrorCodes
from tests.support.client import Table, ok

MESSAGES = {
    f"{status} {code}": about.message
    for status, codes in ErrorCodes(BUILT_IN).meanings.items()
    for code, about in codes.items()
}
FOR_DEVELOPERS = re.compile(
    r"[`_{}\[\]<>=/]|\b(id|prompt|field|cursor|header|json|https?|url|bearer|idempotency|caller)\b"
    r"|\b(seat|entry|position|key|cause|scene|player) \d|\b[TQ]\d",
    re.IGNORECASE,
)


def for_a_player(message):
    return re.fullmatch(r"[A-Z][^.?!]{5,110}\.", message) and not FOR_DEVELOPERS.search(message)


def test_every_code_has_one_sentence_for_a_player():
    assert {code: said for code, said in MESSAGES.items() if not for_a_player(said)} == {}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"setup": {"title": " "}}, "That can't be left blank."),
        ({"setup": {"title": "x" * 500}}, "That is too long: keep it to 200 characters."),
        (
            {"setup": {"abilities": ["Wit", "wit", "Grit"]}},
            "The same name is given twice, so change one of them.",
        ),
        ({"options": {"starting_fate": 0}}, "That number must be at least 1."),
        ({"colour": "red"}, "Something that you sent is missing or not allowed."),
    ],
)
def test_a_slip_in_typing_is_named(server, body, message):
    reply = server.http.post("/v1/games", json={"ruleset": "quest", "seats": 3, **body})
    assert ok(reply, 400)["message"] == message
    assert for_a_player(message)


def test_a_game_words_its_own_refusals(server):
    table = Table(server, "quest", 3, pace="untimed")
    view = table.view(0)
    key = (2 * view["hand"]["pair"] + 2) % 6
    command = {"type": "choose_objective", "key": key, "prompt": view["prompt"]["id"]}
    assert ok(table.post(0, command), 409)["message"] == MESSAGES["409 key_not_dealt"]
