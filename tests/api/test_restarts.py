"""Everything is killed with SIGKILL once, in the middle of several games, and started again."""

from types import SimpleNamespace
from uuid import uuid4

import pytest

from tests.api.tables import assert_sound, bid, bidding, outlast, rolling, sacrificing
from tests.support.client import Table, events, ok, problem
from tests.support.server import Server
from tests.support.waiting import eventually

CREATION = {"json": {"ruleset": "quest", "seats": 3}, "headers": {"Idempotency-Key": str(uuid4())}}
SPEND = {"type": "spend_life", "prompt": 2, "cause": 0}


@pytest.fixture(scope="module")
def crash(tmp_path_factory):
    """What was going on before the kill. The server has its private Redis and its own secret."""
    with Server(tmp_path_factory.mktemp("crash"), secret="", bot_delay_ms=2000) as server:
        was = SimpleNamespace(server=server)
        was.made = server.http.post("/v1/games", **CREATION)
        was.keys = ok(server.http.get("/v1/signing-keys"))

        was.bids = bidding(server, 5, timers={"bid": 3600})
        for seat in range(3):
            ok(was.bids.post(seat, bid(seat + 1)))
        was.views = [was.bids.view(seat) for seat in range(5)]
        was.log = was.bids.log(0)

        was.rolled = rolling(server)
        was.roll = {"type": "roll", "prompt": was.rolled.view()["prompt"]["id"]}
        was.dice = was.rolled.post(0, was.roll, "roll")
        was.spent = sacrificing(server, dice=[])
        was.life = was.spent.post(0, SPEND, "life")

        was.seats = bidding(server)
        was.ticket = ok(
            server.http.post(f"{was.seats.path}/tickets", headers=was.seats.headers(1)), 201
        )
        was.rotated = was.seats.send(0, "rotate_token")["token"]
        was.seats.send(2, "leave")

        was.bots = Table(server, "quest", 3, join=False, options={"max_turns": 1})
        for _ in range(3):
            was.bots.send("host", "add_bot")
        was.timed = Table(server, "quest", 3, pace="untimed", timers={"objective": 2})
        was.deadline = events(was.timed.log(), "prompt_opened")[0]["deadline"]

        server.kill()
        server.start()
        yield was
    assert "Traceback" not in server.output, server.output


def test_sealed_bids_and_their_deadline_survive(crash):
    table = crash.bids
    assert [table.view(seat) for seat in range(5)] == crash.views
    assert table.log(0) == crash.log
    for seat in (3, 4):
        ok(table.post(seat, bid(0)))
    assert [b["total"] for b in table.view()["table"]["bids"]] == [1, 2, 3, 0, 0]
    assert_sound(table)


def test_a_lost_reply_is_collected_afterwards_with_the_same_dice(crash):
    assert events([ok(crash.dice)], "attack_rolled")
    assert crash.rolled.post(0, crash.roll, "roll").content == crash.dice.content
    assert crash.rolled.view()["position"] == crash.dice.json()["position"]
    assert crash.spent.post(0, SPEND, "life").content == crash.life.content
    assert crash.spent.view()["table"]["characters"][0]["life"] == 2
    assert crash.server.http.post("/v1/games", **CREATION).content == crash.made.content


def test_tokens_tickets_and_keys_survive_and_revoked_tokens_stay_revoked(crash):
    table = crash.seats
    assert [table.view(who)["you"] for who in (crash.rotated, 1, "host")] == [0, 1, None]
    assert [problem(table.get(seat), 401) for seat in (0, 2)] == ["token_revoked"] * 2
    with table.stream(None, ticket=crash.ticket["ticket"]) as entries:
        assert next(entries)["position"] == 1
    assert ok(crash.server.http.get("/v1/signing-keys")) == crash.keys


def test_a_deadline_set_before_the_kill_closes_its_round_after(crash):
    outlast(crash.timed, crash.deadline)
    (closed,) = eventually(lambda: events(crash.timed.log(), "timed_out"))
    assert closed["deadline"] == crash.deadline <= crash.timed.log()[4]["at"]


def test_bots_carry_on(crash):
    eventually(lambda: crash.bots.view()["table"]["turn"] == 1)
    assert [entry["by"]["role"] for entry in crash.bots.log()[4:7]] == ["bot"] * 3
