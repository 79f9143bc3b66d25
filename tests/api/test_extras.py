"""What `with` adds to the log, the stream and the feed: words, views and heartbeats."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice

import pytest

from tests.api.tables import app_key, bid, bidding, say
from tests.support.client import Table, bearer, ok, problem

BOTH = {"with": "words,view"}


def page(table, who, **query):
    return ok(table.get(who, "/log", **BOTH | query))


def texts(entries):
    return [line["text"] for entry in entries for line in entry["lines"]]


@pytest.mark.parametrize("ruleset", ["quest", "tragedy"])
def test_every_stream_gets_each_move_in_words_with_its_own_view(server, second_server, ruleset):
    table = Table(server, ruleset, 3, pace="untimed")
    start = table.view()["position"]
    sides = [(table, 0), (table, 1), (table, "spectator"), (table.via(second_server), 2)]
    with ExitStack() as stack:
        streams = [
            stack.enter_context(side.stream(who, after=start, **BOTH)) for side, who in sides
        ]
        end = table.play(until=lambda view: view["position"] >= start + 36)["position"]
        heard = [list(islice(stream, end - start)) for stream in streams]
    for (side, who), entries in zip(sides, heard, strict=True):
        views = {entry["position"]: entry.pop("view") for entry in entries if "view" in entry}
        assert end in views
        assert all(seen == table.view(who, at=at) for at, seen in list(views.items())[::-4])
        assert entries == page(side, who, after=start)["entries"]


def test_a_commands_reply_has_the_same_view_whether_or_not_anyone_listens(server):
    table = bidding(server)
    with table.stream(1, after=7, **BOTH) as rival:
        for seat in (0, 1):
            reply = ok(table.post(seat, bid(4)))
            assert reply["view"] == table.view(seat)
            assert next(rival)["view"] == table.view(1)


def test_a_stream_that_catches_up_gets_one_view_with_the_newest_entry(server):
    table = bidding(server)
    end = [say(table) for _ in range(70)][-1]["position"]
    with table.stream(0, **BOTH) as late:
        *older, newest = islice(late, end)
    assert newest.pop("view") == table.view(0)
    assert [*older, newest] == page(table, 0)["entries"]


def test_a_page_has_the_view_at_its_last_entry_and_the_same_words_however_it_is_cut(server):
    table = Table(server, "quest", 3, pace="untimed")
    end = table.play(until=lambda view: view["position"] >= 45)["position"]
    whole = page(table, 1)["entries"]
    for after in (36, 9, 0, 32, 31, end - 1, end):
        part = page(table, 1, after=after, limit=5)
        assert part["entries"] == whole[after : after + 5]
        assert part["view"] == table.view(1, at=min(end, after + 5))
        plain = page(table, 1, after=after, limit=5, **{"with": "view"})
        assert plain["view"] == part["view"]
        assert not any("lines" in entry for entry in plain["entries"])
    assert ok(table.get(1, "/log")).keys() == {"entries", "more"}


def test_a_long_poll_brings_words_and_the_view_and_a_whisper_is_told_to_its_seat_alone(server):
    table = bidding(server)
    with ThreadPoolExecutor() as pool:
        polls = [pool.submit(page, table, who, after=7, wait=30) for who in (0, 1)]
        ok(table.post(0, bid(4)))
        own, rivals = (poll.result() for poll in polls)
    assert own["entries"][0]["lines"] == [
        {"kind": "play", "text": "North seals a bid of 4.", "event": "bid_sealed", "secret": True}
    ]
    assert rivals["entries"][0]["lines"] == []
    assert (own["view"], rivals["view"]) == (table.view(0), table.view(1))


def test_erasure_reaches_words_and_views_that_were_made_for_a_listener(server, second_server):
    table = bidding(server)
    far = table.via(second_server)
    with table.stream(1, after=7, **BOTH) as near, far.stream(1, after=7, **BOTH) as other:
        table.send(0, "narrate", narration="Rosebud.")
        assert texts([next(near), next(other)]) == ["North narrates: “Rosebud.”"] * 2
        table.send(0, "erase_player")
        seen = [next(near), next(other)]
        for side in (table, far):
            with side.stream(1, after=7, **BOTH) as again:
                seen += [*islice(again, 2), page(side, 1, after=7), page(side, 1)]
    assert "[erased] in seat 0 narrates: “[erased]”" in texts(seen[2:3])
    assert "Rosebud" not in json.dumps(seen)
    assert "North" not in json.dumps(seen)


def test_a_standing_order_is_said_to_have_acted(server):
    table = bidding(server)
    table.send(0, "set_orders", orders={"manoeuvre": {"do": "default"}})
    for seat, amount in enumerate((4, 0, 0)):
        after = table.move(seat, "bid", amount=amount)["position"]
    told = texts(page(table, 1, after=after, wait=30, limit=1)["entries"])
    assert told[0] == "A standing order acts for North."
    assert told[-1].startswith("By default: North attacks")
    assert "drawn by lot" in told[-1]
    assert told[0] in ok(table.get(1, f"/log/{after + 1}/explanation"))["sentences"]
    assert told[0] in table.get(1, "/transcript").text


def test_a_page_ends_early_once_it_is_large(server):
    table = bidding(server)
    end = [say(table, n % 3, "🎭" * 3900 + "." * 4000) for n in range(16)][-1]["position"]
    first = page(table, 0)
    assert first["more"]
    assert first["view"]["position"] == len(first["entries"])
    assert page(table, 0, after=len(first["entries"]))["view"]["position"] == end


def test_an_apps_feed_has_a_spectators_words(server):
    key = app_key(server)
    table = Table(server, "quest", 3, key=key, pace="untimed")
    table.play(until=lambda view: view["position"] >= 12)
    feed = ok(server.http.get("/v1/app/feed?with=words", headers=bearer(key)))
    assert [item["entry"] for item in feed["items"]] == page(table, "spectator")["entries"]
    assert problem(server.http.get("/v1/app/feed?with=view", headers=bearer(key)), 400)


@pytest.mark.parametrize("route", ["/log", "/stream"])
@pytest.mark.parametrize("asked", ["word", "words,", "words;view"])
def test_an_unknown_extra_is_refused_with_the_choices(server, route, asked):
    refusal = ok(Table(server, "quest", 3, join=False).get("host", route, **{"with": asked}), 400)
    assert refusal["field"] == "with"
    assert refusal["detail"].endswith("words, view, heartbeat.")
