"""A request sent again with its Idempotency-Key has no second effect, and gets the first reply."""

from functools import partial
from uuid import uuid4

import pytest

from tests.api.tables import bid, bidding, rolling, sacrificing, say
from tests.support.client import Table, at_once, events, ok, problem

NEW_GAME = {"ruleset": "quest", "seats": 3}
THUNDER = {"type": "narrate", "narration": "Thunder."}


@pytest.fixture
def key():
    return str(uuid4())


def keyed(server, path, body, key):
    return server.http.post(path, json=body, headers={"Idempotency-Key": key})


def join(server, table, name, key):
    return keyed(server, f"{table.path}/seats", {"invite": table.invite, "name": name}, key)


def one_reply(replies, status):
    assert {(r.status_code, r.content) for r in replies} == {(status, replies[0].content)}
    return replies[0].json()


def test_a_roll_sent_twice_rolls_once_whichever_process_hears_it(server, second_server):
    table = rolling(server)
    roll = {"type": "roll", "prompt": table.view()["prompt"]["id"]}
    replies = [table.via(s).post(0, roll, "tap") for s in (server, server, second_server)]
    first = one_reply(replies, 200)
    assert events([first], "attack_rolled") == events(table.log(), "attack_rolled") != []
    assert table.view()["position"] == first["position"]


def test_a_life_token_is_spent_once_though_the_repeats_overlap(server, second_server):
    table = sacrificing(server, dice=[])
    spend = {"type": "spend_life", "prompt": 2, "cause": 0}
    taps = [partial(table.via(s).post, 0, spend, "tap") for s in (server, second_server) * 6]
    one_reply(at_once(taps), 200)
    assert table.view()["table"]["characters"][0]["life"] == 2


def test_without_a_key_each_request_counts(server):
    table = sacrificing(server, dice=[])
    for _ in range(2):
        table.move(0, "spend_life", cause=0)
    assert table.view()["table"]["characters"][0]["life"] == 1


def test_a_repeat_gets_the_first_reply_after_the_game_has_moved_on_and_ended(server, second_server):
    table = bidding(server, options={"max_turns": 6})
    command = bid(2) | {"narration": "I raise the stakes."}
    first = table.post(1, command, "once")
    assert table.play()["position"] > 33  # past a snapshot
    one_reply(
        [first, *(table.via(s).post(1, command, "once") for s in (server, second_server))], 200
    )


def test_a_key_is_the_same_quoted_or_bare(server, key):
    table, forms = Table(server, "quest", 3, join=False), (f'"{key}"', key)
    one_reply([keyed(server, "/v1/games", NEW_GAME, form) for form in forms], 201)
    one_reply([join(server, table, "North", form) for form in forms], 201)
    for forms in [(key, f'"{key}"'), (r'"a\"b\\c"', r'a"b\c')]:
        one_reply([table.post("host", THUNDER, form) for form in forms], 200)


def test_a_key_that_only_looks_quoted_is_taken_as_it_is(server):
    table, keys = bidding(server), ["a", '"a', 'a"', '""', '"', '"a"b"', 'a"b', r'"\a"']
    assert len({ok(table.post(0, THUNDER, key))["position"] for key in keys}) == len(keys)


def test_a_key_belongs_to_one_caller_in_one_game(server):
    table, other = bidding(server), bidding(server)
    sent = [(table, 0), (table, 1), (table, "host"), (other, 0)]
    replies = [ok(where.post(who, THUNDER, "shared")) for where, who in sent]
    assert [reply["position"] for reply in replies] == [8, 9, 10, 8]
    assert [reply["view"]["you"] for reply in replies] == [0, 1, None, 0]


def test_a_substitute_does_not_inherit_the_keys_of_the_seat(server):
    table = bidding(server)
    first = ok(table.post(1, THUNDER, "mine"))
    table.send(1, "leave")
    table.join("Understudy", table.send("host", "open_seat", seat=1)["invite"])
    assert ok(table.post(1, THUNDER, "mine"))["position"] > first["position"]


@pytest.mark.parametrize(
    "other", [bid(3), THUNDER, bid(99), bid(2, prompt=1), {"type": "nonsense"}]
)
def test_the_same_key_with_another_body_is_refused(server, second_server, other):
    table = bidding(server)
    position = ok(table.post(0, bid(2), "once"))["position"]
    for process in (server, second_server):
        assert problem(table.via(process).post(0, other, "once"), 422) == "idempotency_key_reused"
    view = table.view(0)
    assert (view["position"], view["hand"]["bid"]) == (position, 2)


def test_of_two_bodies_racing_under_one_key_only_one_lands(server, second_server):
    table = bidding(server)
    replies = at_once(
        partial(table.via(s).post, 0, {"type": "narrate", "narration": f"Take {n}."}, "race")
        for n, s in enumerate((server, second_server) * 3)
    )
    assert sorted(reply.status_code for reply in replies) == [200, *[422] * 5]
    assert len(events(table.log(), "narrated")) == 1


@pytest.mark.parametrize(
    "again",
    [
        b'{ "amount": 2,\r\n  "prompt": 2, "type": "\\u0062id" }',
        b'{"type": "bid", "prompt": 2, "amount": 2.0}',
        b'\xef\xbb\xbf{"type": "bid", "prompt": 2, "amount": 2}',
    ],
    ids=["reordered", "2.0", "byte-order mark"],
)
def test_a_body_that_was_only_written_out_differently_is_a_repeat(server, again):
    table = bidding(server)
    first = table.post(0, bid(2), "once")
    headers = table.headers(0) | {"Idempotency-Key": "once"}
    repeat = server.http.post(f"{table.path}/commands", content=again, headers=headers)
    one_reply([first, repeat], 200)


def test_a_refused_command_does_not_use_up_its_key(server):
    table = bidding(server)
    table.send(1, "pause")
    assert problem(table.post(0, bid(2), "once"), 409) == "paused"
    table.send(1, "resume")
    assert ok(table.post(0, bid(2), "once"))["view"]["hand"]["bid"] == 2


def test_a_repeated_pause_does_not_pause_again(server):
    table = bidding(server)
    first = table.post(1, {"type": "pause"}, "stop")
    table.send(0, "resume")
    one_reply([first, table.post(1, {"type": "pause"}, "stop")], 200)
    assert table.view()["status"] == "playing"


def test_a_game_is_created_once(server, second_server, key):
    create = [partial(keyed, s, "/v1/games", NEW_GAME, key) for s in (server, second_server) * 4]
    made = one_reply(at_once(create), 201)
    assert ok(create[1](), 201) == made
    assert ok(keyed(server, "/v1/games", NEW_GAME, str(uuid4())), 201)["id"] != made["id"]
    changed = keyed(second_server, "/v1/games", NEW_GAME | {"seats": 4}, key)
    assert problem(changed, 422) == "idempotency_key_reused"


def test_a_guest_is_seated_once_and_can_ask_again_when_the_game_is_full(server, second_server, key):
    table = Table(server, "tragedy", 2, join=False)
    taps = [partial(join, s, table, "North", key) for s in (server, second_server) * 4]
    taken = one_reply(at_once(taps), 201)
    table.join("East")
    assert ok(taps[1](), 201) == taken
    assert [seat["name"] for seat in table.view(taken["token"])["seats"]] == ["North", "East"]
    assert problem(join(server, table, "South", key), 422) == "idempotency_key_reused"


def test_a_key_that_would_fetch_a_credential_must_be_too_long_to_guess(server):
    table = Table(server, "quest", 3, join=False)
    replies = [
        keyed(server, "/v1/games", NEW_GAME, "k" * 15),
        join(server, table, "North", "k" * 15),
        table.post("host", {"type": "rotate_token"}, "k" * 15),
        table.post("host", {"type": "replace_invite"}, "k" * 15),
        table.post("host", THUNDER, "k" * 256),
    ]
    assert {problem(reply, 400) for reply in replies} == {"invalid_idempotency_key"}
    assert table.view()["position"] == 1
    ok(join(server, table, "North", "k" * 16), 201)
    ok(table.post("host", THUNDER, "k" * 255))


@pytest.mark.parametrize("parting", ["rotate_token", "leave"])
def test_a_command_that_revokes_its_own_token_can_still_be_repeated(
    server, second_server, key, parting
):
    table = bidding(server)
    replies = [
        table.via(s).post(0, {"type": parting}, key) for s in (server, second_server, server)
    ]
    assert one_reply(replies, 200)["position"] == table.view()["position"]
    assert problem(table.post(0, {"type": parting}, str(uuid4())), 401) == "token_revoked"


def test_a_revoked_token_collects_no_other_reply_but_its_successor_does(server):
    table = bidding(server)
    first = table.post(0, bid(2), "once")
    successor = table.send(0, "rotate_token")["token"]
    assert problem(table.post(0, bid(2), "once"), 401) == "token_revoked"
    one_reply([first, table.post(successor, bid(2), "once")], 200)


def test_a_repeat_never_hands_out_the_successor_of_a_revoked_credential(server, key):
    made = ok(keyed(server, "/v1/games", NEW_GAME, key), 201)
    table = Table(server, "quest", 3, join=False)
    table.path, table.invite = f"/v1/games/{made['id']}", made["invite"]
    taken = ok(join(server, table, "North", key), 201)
    second = ok(table.post(taken["token"], {"type": "rotate_token"}, key))["token"]
    table.send(second, "rotate_token")
    table.send(made["host_token"], "replace_invite")
    table.send(made["host_token"], "rotate_token")
    assert ok(keyed(server, "/v1/games", NEW_GAME, key), 201) == made
    assert ok(join(server, table, "North", key), 201) == taken
    assert ok(table.post(taken["token"], {"type": "rotate_token"}, key))["token"] == second
    for dead in (made["host_token"], taken["token"], second):
        assert problem(table.get(dead), 401) == "token_revoked"


def test_redis_holds_no_key_token_or_invite(server, store, key):
    table = Table(server, "quest", 3, join=False)
    taken = ok(join(server, table, "North", key), 201)
    rotated = ok(table.post(taken["token"], {"type": "rotate_token"}, key))["token"]
    say(table, rotated)
    held = store.contents()
    assert table.id.encode() in held
    for credential in (key, taken["token"], rotated, table.invite, *table.tokens.values()):
        assert credential[-20:].encode() not in held
