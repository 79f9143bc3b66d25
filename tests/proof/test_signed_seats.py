"""Seats that join with a public key, on a real server."""

import json

import pytest

from greenroom_events.log.signing import HEADER, public_key
from greenroom_projections.proof.verify import verify
from tests.apps.backend import USERS, Backend
from tests.support.client import Table, ok, problem
from tests.support.signing import SigningTable, key_of

HELLO = {"type": "narrate", "narration": "Hello."}


def bidding(server, **asked):
    table = SigningTable(server, "quest", 3, **asked)
    table.play(lambda view: view["prompt"]["phase"] == "bid")
    return table, {"type": "bid", "prompt": table.view()["prompt"]["id"], "amount": 3}


def sound(table, who="spectator"):
    verdict = verify(table.get(who, "/export").content)
    assert verdict.sound, verdict
    return verdict


@pytest.mark.parametrize("ruleset", ["quest", "tragedy"])
def test_a_signed_game_verifies_for_everyone(server, ruleset):
    table = SigningTable(server, ruleset, 3)
    table.play(lambda view: view["position"] > 25)
    for who in (0, "spectator"):
        sound(table, who)
    table.send(0, "pause")
    table.send("host", "abandon")
    assert not sound(table).left


@pytest.mark.parametrize(
    "command",
    [
        HELLO,
        {"type": "bid", "prompt": 2, "amount": 1},
        {"type": "set_orders", "orders": {}},
        {"type": "eject", "seat": 1},
        *({"type": kind} for kind in ("leave", "resign", "rotate_token", "erase_player")),
    ],
    ids=lambda command: command["type"],
)
def test_a_token_alone_does_nothing_for_the_seat(server, command):
    table, _ = bidding(server)
    assert problem(table.deliver(0, command), 403) == "signature_required"
    for header in ("", "nonsense", table.sign(1, command)[1][HEADER]):
        assert problem(table.deliver(0, command, {HEADER: header}), 403) == "bad_signature"
    ok(table.post(0, command))
    sound(table)


def test_a_signature_covers_the_whole_command(server):
    table, bid = bidding(server)
    body, headers = table.sign(0, bid | {"narration": "Mine."})
    for changed in (body | {"amount": 4}, body | {"narration": "Yours."}, bid):
        assert problem(table.deliver(0, changed, headers), 403) == "bad_signature"
    ok(table.deliver(0, body, headers))


def test_a_signature_works_once_but_its_retry_is_answered(server, second_server):
    table, _ = bidding(server)
    signed = table.sign(0, HELLO)
    first = ok(table.deliver(0, *signed, key="once"))
    for where in (table, table.via(second_server)):
        assert ok(where.deliver(0, *signed, key="once"))["receipt"] == first["receipt"]
        assert problem(where.deliver(0, *signed, key="twice"), 403) == "bad_signature"
    assert table.view()["position"] == first["position"]


def test_a_signature_is_for_one_game(server):
    one, other = SigningTable(server, "quest", 3), SigningTable(server, "quest", 3)
    assert problem(other.deliver(0, *one.sign(0, HELLO)), 403) == "bad_signature"


def test_bids_signed_side_by_side_all_land(server):
    table, bid = bidding(server)
    signed = [table.sign(seat, bid) for seat in range(3)]
    table.send("host", "narrate", narration="Bids, please.")
    for seat in range(3):
        ok(table.deliver(seat, *signed[seat]))


def test_a_signature_that_was_refused_or_held_back_lapses(server):
    table, bid = bidding(server)
    held = table.sign(1, {"type": "resign"})
    table.send(2, "pause")
    refused = table.sign(0, bid)
    assert problem(table.deliver(0, *refused), 409) == "paused"
    table.send(2, "resume")
    assert problem(table.deliver(0, *refused), 403) == "bad_signature"
    assert problem(table.deliver(1, *held), 403) == "bad_signature"


def test_a_late_bid_is_refused_as_late(server):
    table, bid = bidding(server)
    late = table.sign(0, bid)
    table.play(lambda view: view["prompt"]["id"] > bid["prompt"])
    assert problem(table.deliver(0, *late), 409) == "stale_prompt"


def test_a_sealed_bids_signature_is_in_its_secret_part_alone(server):
    table, bid = bidding(server)
    refused = table.sign(0, bid | {"amount": 999})
    assert table.deliver(0, *refused).status_code == 409
    body, headers = table.sign(0, bid)
    (secret,) = ok(table.deliver(0, body, headers))["secrets"]
    signature = headers[HEADER].split(".")[1]
    assert secret["part"]["signed"] == {"command": bid, "signature": signature}
    for who in (1, "host", "spectator"):
        for route in ("", "/log", "/export", "/refusals"):
            assert signature not in table.get(who, route).text
    assert refused[1][HEADER].split(".")[1] not in table.get(0, "/refusals").text


def test_a_pause_is_never_signed_and_names_nobody(server):
    table, _ = bidding(server)
    ok(table.deliver(1, {"type": "pause"}, table.sign(1, HELLO)[1]))
    paused = ok(table.get("spectator", "/export"))["entries"][-1]
    assert paused["public"]["by"] is None and "signed" not in paused["public"]
    assert {table.view(seat)["challenge"] for seat in range(3)} == {paused["hash"]}


def test_erased_text_leaves_no_salt_and_the_game_verifies(server):
    table, _ = bidding(server)
    body, headers = table.sign(0, {"type": "narrate", "narration": " Yes.\r\nNo. "})
    ok(table.deliver(0, body, headers))
    text = ok(table.get(0, "/export"))["texts"][-1]
    assert text["text"] == "Yes.\nNo."
    table.send(0, "erase_text", text=text["id"])
    left = table.get(0, "/export").text
    assert text["salt"] not in left and headers[HEADER][:32] not in left and "Yes." not in left
    assert sound(table).erased_texts == 1


def test_untidy_text_is_refused_and_not_changed(server):
    table, _ = bidding(server)
    refused = ok(table.deliver(0, HELLO | {"narration": "Hello. "}, table.sign(0, HELLO)[1]), 400)
    assert "tidy it before you sign" in refused["detail"]


def test_a_field_given_twice_brings_in_no_unsigned_text(server):
    table, _ = bidding(server)
    body, headers = table.sign(0, HELLO)
    twice = '{"narration": "Slander.", ' + json.dumps(body)[1:]
    path = f"{table.path}/commands"
    ok(server.http.post(path, content=twice, headers=table.headers(0) | headers))
    assert "Slander" not in table.get(0, "/export").text
    sound(table)


def test_signed_orders_cover_their_moves_and_their_text(server):
    table, _ = bidding(server)
    once = {"do": "once", "command": {"type": "bid", "amount": 2, "narration": "Prepared."}}
    table.send(0, "set_orders", orders={"bid": once}, narration="I may be away.")
    assert table.log()[-1]["by"]["via"] == "order"
    table.send(1, "pause")
    table.send("host", "abandon")
    assert not sound(table).left


def test_a_lost_key_is_replaced_as_an_absent_player_is(server):
    table, bid = bidding(server, pace="untimed", notice=1)
    for seat in (1, 2):
        ok(table.post(seat, bid))
    assert problem(table.post("host", {"type": "open_seat", "seat": 0}), 409) == "player_present"
    table.send("host", "call_time")
    with table.stream("spectator", after=table.view()["position"] - 1) as entries:
        next(entry for entry in entries if entry["by"]["role"] == "timer")
    table.join("North again", table.send("host", "open_seat", seat=0)["invite"])
    assert table.view()["seats"][0]["public_key"] == public_key(key_of("North again"))
    ok(table.post(0, HELLO))
    sound(table)


@pytest.mark.parametrize(
    "key",
    ["00" * 32, "01" + "00" * 31, "ec" + "ff" * 30 + "7f", "02" + "00" * 31, "ab", "zz" * 32],
    ids=["order 4", "identity", "order 2", "off the curve", "short", "not hex"],
)
def test_a_weak_or_false_key_is_refused(server, key):
    table = Table(server, "quest", 3, join=False)
    asked = {"invite": table.invite, "name": "Ann", "public_key": key}
    assert ok(server.http.post(f"{table.path}/seats", json=asked), 400)["field"] == "public_key"


def test_forms_say_which_moves_are_signed(server):
    table, _ = bidding(server)
    offered = ok(table.get(0, "/moves"))
    assert offered["challenge"] == table.view(0)["challenge"]
    assert [move["type"] for move in offered["moves"] if not move.get("signed")] == ["pause"]
    ok(table.post(0, offered["moves"][0]["example"]))


def test_a_game_with_no_key_shows_nothing_of_signing(server):
    table = Table(server, "quest", 3)
    ok(table.post(0, HELLO))
    entries = json.dumps(ok(table.get(0, "/export"))["entries"])
    for shown in (entries, table.get(0).text, table.get(0, "/moves").text):
        assert not any(f'"{word}"' in shown for word in ("public_key", "challenge", "signed"))


def seated_by_an_app(server):
    app = Backend(server)
    table = SigningTable(server, "quest", 3, key=app.key, join=False)
    for seat, user in enumerate(USERS):
        asked = {"user": user, "name": user, "public_key": public_key(key_of(user)).upper()}
        table.tokens[seat] = ok(app.post(f"{table.path}/seats", asked), 201)["token"]
        table.keys[seat] = key_of(user)
    table.tokens["app"] = app.key
    return app, table


def test_an_app_relays_a_signed_command_but_cannot_make_one(server):
    app, table = seated_by_an_app(server)
    path = f"{table.path}/commands"
    assert problem(app.post(path, HELLO, user="ann"), 403) == "signature_required"
    body, headers = table.sign(0, HELLO)
    ok(server.http.post(f"{path}?user=ann", json=body, headers=table.headers("app") | headers))
    assert table.log()[-1]["by"]["via"] == "app"
    sound(table)


def test_an_app_can_erase_a_user_who_signs(server):
    app, table = seated_by_an_app(server)
    ok(table.post(0, HELLO))
    assert app.post("/v1/app/erasures", {"user": "ann"}).is_success
    assert table.view()["seats"][0]["name"] == "[erased]"
    assert sound(table).erased_texts == 2


def test_a_rematch_keeps_a_key_unless_told_otherwise(server):
    table, other = SigningTable(server, "quest", 3), public_key(key_of("other"))
    table.send(0, "pause")
    table.send("host", "abandon")
    for seat, asked in enumerate([{}, {"public_key": other}, {"public_key": None}]):
        reply = server.http.post(f"{table.path}/rematch", json=asked, headers=table.headers(seat))
        found = ok(reply, 201)
    view = ok(server.http.get(f"/v1/games/{found['id']}", headers=table.headers(found["token"])))
    keys = [seat.get("public_key") for seat in view["seats"]]
    assert keys == [public_key(key_of("North")), other, None]
    sound(table)


def test_a_match_takes_a_key_and_makes_no_lobby_for_a_weak_one(server):
    app, key = Backend(server), public_key(key_of("ann"))
    asked = {"user": "ann", "name": "Ann", "game": {"ruleset": "quest", "seats": 3}}
    weak = app.post("/v1/app/matches", asked | {"public_key": "00" * 32})
    assert (problem(weak, 400), app.listed()) == ("unusable_key", [])
    found = ok(app.post("/v1/app/matches", asked | {"public_key": key}), 201)
    assert ok(app.get(f"/v1/games/{found['id']}"))["seats"][0]["public_key"] == key
