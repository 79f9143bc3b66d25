"""An app can never reach another's games or users."""

import re
import uuid

from greenroom_service.http.routes import OPERATIONS
from tests.support.client import Table, bearer, ok, problem

BODIES = {
    "take_seat": {"name": "Intruder", "user": "ann"},
    "send_command": {"type": "narrate", "narration": "Hello."},
}
OF_APPS = [operation for operation in OPERATIONS if operation.credentials == ("app_key",)]


def path(operation, game):
    return re.sub(r"\{\w+}", "1", operation.path.replace("{id}", game))


def test_a_game_that_is_not_its_own_looks_like_no_game_on_every_route(server, app, rival):
    tables = app.game(), Table(server, "quest", 3)
    operations = [o for o in OPERATIONS if "{id}" in o.path and "app_key" in o.credentials]
    assert len(operations) >= 10
    for operation in operations:
        body = BODIES.get(operation.handler.__name__)
        for query in ({}, {"user": "ann"}):
            absent, *others = [
                rival.call(operation.method, path(operation, id), body, **query)
                for id in ("0" * 24, *(table.id for table in tables))
            ]
            assert problem(absent, 404) == "no_such_game", operation.path
            assert [other.content for other in others] == [absent.content] * 2, operation.path
    assert [table.view()["position"] for table in tables] == [4, 4]


def test_an_invite_does_not_let_another_app_seat_its_user(app, rival):
    table = app.game(users=[])
    body = {"name": "Ann", "user": "ann", "invite": table.invite}
    assert problem(rival.post(f"{table.path}/seats", body), 404) == "no_such_game"


def test_the_same_id_in_two_apps_is_two_users(app, rival):
    ours, theirs = app.game(), rival.game()
    assert app.inbox("ann") == app.listed() == app.listed(user="ann") == [ours.id]
    assert {item["game"] for item in app.feed()[0]} == {ours.id}
    assert ok(rival.post("/v1/app/erasures", {"user": "ann"})) == {"games": 1}
    assert [table.view()["seats"][0]["name"] for table in (ours, theirs)] == ["North", "[erased]"]
    assert app.inbox("ann") == [ours.id]


def test_apps_share_no_cursor_or_idempotency_key(app, rival):
    assert problem(rival.get("/v1/app/feed", cursor=app.feed()[1]), 400) == "invalid_cursor"
    key, body = str(uuid.uuid4()), {"ruleset": "quest", "seats": 3}
    ids = {ok(backend.post("/v1/games", body, key), 201)["id"] for backend in (app, rival)}
    assert len(ids) == 2
    ok(app.post("/v1/app/erasures", {"user": "ann"}, key))
    ok(rival.post("/v1/app/erasures", {"user": "bo"}, key))


def test_an_apps_routes_take_no_other_credential(server, app):
    table = app.game()
    forged = app.key.replace(app.id, "0" * 12)
    assert len(OF_APPS) >= 11
    for operation in OF_APPS:
        for token in (None, table.tokens["host"], table.tokens[0], table.invite, forged):
            url = path(operation, table.id)
            refused = server.http.request(operation.method, url, headers=bearer(token))
            assert problem(refused, 401) == "invalid_token", operation.path


def test_a_players_token_cannot_act_as_another_user(app):
    table = app.game()
    assert table.view(0, user="bo")["you"] == 0
    assert table.view("host", user="bo")["you"] is None
