"""Server-sent events: every entry once and in order, for as long as the token stands."""

import socket
import time
from itertools import islice

import pytest

from greenroom_service.access.tokens import Tokens
from greenroom_service.crypto.keyring import Keyring
from greenroom_service.settings import Settings
from tests.api.tables import appoint, bid, bidding, sacrificing, say
from tests.api.wire import connect, request_head
from tests.support.client import Table, ok, problem, seconds
from tests.support.server import SECRET, Server
from tests.support.waiting import eventually


def take(entries, count):
    return list(islice(entries, count))


def ticket_for(table, who):
    return ok(table.http.post(f"{table.path}/tickets", headers=table.headers(who)), 201)


@pytest.mark.parametrize("who", [0, 1, "host", "spectator"])
def test_a_stream_is_the_log_as_its_caller_may_see_it_live_or_late(server, second_server, who):
    table = Table(server, "quest", 3, options={"max_turns": 2})
    with table.stream(who) as near, table.via(second_server).stream(who) as far:
        length = table.play()["position"]
        log = table.log(who)
        assert take(near, length) == take(far, length) == log
    with table.stream(who) as late:
        assert take(late, length) == log


def test_seats_listening_together_each_hear_only_their_own_whispers(server):
    table = bidding(server)
    with (
        table.stream(0, after=7) as bidder,
        table.stream(1, after=7) as rival,
        table.stream("spectator", after=7) as spectator,
    ):
        ok(table.post(0, bid(4)))
        assert next(bidder)["events"][0]["amount"] == 4
        assert next(rival) == next(spectator) == table.log()[7]


def test_each_event_has_its_position_as_its_id_and_proxies_are_told_not_to_hold_it(server):
    table = bidding(server)
    say(table, words="One line.\n\nid: 99\ndata: another\u2028line")
    path = f"{table.path}/stream?after=6"
    with server.http.stream("GET", path, headers=table.headers(0)) as reply:
        assert reply.headers["content-type"].startswith("text/event-stream")
        assert reply.headers["x-accel-buffering"] == "no"
        raw, chunks = b"", reply.iter_raw()
        while raw.count(b"\n\n") < 3:
            raw += next(chunks)
    fields = [line.partition(b" ")[::2] for line in raw.splitlines() if line]
    assert [name for name, _ in fields] == [b"retry:", b"id:", b"data:", b"id:", b"data:"]
    assert [value for name, value in fields if name == b"id:"] == [b"7", b"8"]


def test_two_devices_on_one_seat_both_get_every_entry(server, second_server):
    table = bidding(server)
    with table.stream(0, after=7) as phone, table.via(second_server).stream(0, after=7) as laptop:
        with table.stream(0, after=7) as tablet:
            say(table)
            assert next(phone) == next(laptop) == next(tablet)
        for side in (table, table.via(second_server)) * 5:
            position = say(side)["position"]
            assert next(phone)["position"] == next(laptop)["position"] == position


def test_after_missing_an_aid_phase_the_view_is_enough_and_the_stream_resumes(
    server, second_server
):
    table = sacrificing(server, dice=[4] * 30)
    with table.stream(2) as entries:
        heard = take(entries, table.view()["position"])
    table.move(0, "roll")
    table.move(1, "aid", take=[{"cause": 0, "dice": 2}])
    helper = table.via(second_server).view(1)
    (offer,) = [item for item in helper["legal"] if item["type"] == "place_aid"]
    assert (helper["prompt"]["phase"], offer["faces"]) == ("aid", [4, 4])
    table.move(1, "place_aid", causes=offer["causes"][:1] * 2)
    assert table.view(2)["prompt"]["waiting_on"] == [2]
    resume = {"Last-Event-ID": str(heard[-1]["position"])}
    with table.via(second_server).stream(2, resume, after=1) as entries:
        last = table.move(2, "pass")["position"]
        heard += take(entries, last - len(heard))
    assert heard == table.log(2)


def test_a_reader_that_keeps_reconnecting_in_a_busy_game_has_no_gap_or_repeat(
    server, second_server
):
    table, heard = bidding(server), []
    for round in range(12):
        side = table.via((server, second_server)[round % 2])
        with side.stream(0, {"Last-Event-ID": str(len(heard))}) as entries:
            for _ in range(9):
                say(table)
            heard += take(entries, round)
    with table.stream(0, after=len(heard)) as entries:
        heard += take(entries, 7 + 12 * 9 - len(heard))
    assert heard == table.log(0)


def test_a_cursor_that_makes_no_sense_is_refused(server):
    table = bidding(server)
    assert problem(table.get(0, "/stream", after=8), 409) == "log_diverged"
    for last, status in [("8", 409), ("-1", 400), ("seven", 400), ("9" * 400, 400)]:
        headers = table.headers(0) | {"Last-Event-ID": last}
        problem(server.http.get(f"{table.path}/stream", headers=headers), status)


def test_a_ticket_opens_its_holders_stream_and_nothing_else(server, second_server):
    table, other = bidding(server), bidding(server)
    issued = ticket_for(table, 1)
    ticket = issued["ticket"]
    assert 0 < seconds(issued["expires"]) - time.time() <= 300
    assert table.tokens[1][-20:] not in ticket
    with table.via(second_server).stream(None, ticket=ticket) as entries:
        assert take(entries, 7) == table.log(1)
    refused = [
        table.get(ticket),
        table.get(ticket, "/stream"),
        table.get(None, ticket=ticket),
        table.get(None, "/log", ticket=ticket),
        table.post(ticket, bid(1)),
        server.http.post(f"{table.path}/tickets", headers=table.headers(ticket)),
        other.get(None, "/stream", ticket=ticket),
        table.get(None, "/stream", ticket=table.tokens[1]),  # a token never goes in a URL
    ]
    assert {problem(reply, 401) for reply in refused} == {"invalid_token", "invalid_ticket"}


def test_a_ticket_expires_and_dies_with_its_token(server):
    table = bidding(server)
    # Minted as the server would have, so as not to wait five minutes.
    tokens, now = Tokens(Keyring(Settings(redis_url="", secret=SECRET))), int(1000 * time.time())
    holder = tokens.read(table.id, table.tokens[0])
    expired, current = (tokens.ticket(table.id, holder, now + ms) for ms in (-2000, 200_000))
    assert problem(table.get(None, "/stream", ticket=expired), 401) == "invalid_ticket"
    with table.stream(None, ticket=current, after=7) as entries:
        table.send(0, "rotate_token")
        assert list(entries) == []
    assert problem(table.get(None, "/stream", ticket=current), 401) == "token_revoked"


REVOCATIONS = {
    "a player rotates": (1, lambda server, table: table.send(1, "rotate_token")),
    "a player leaves": (1, lambda server, table: table.send(1, "leave")),
    "the host removes": (1, lambda server, table: table.send("host", "remove_player", seat=1)),
    "the host rotates": ("host", lambda server, table: table.send("host", "rotate_token")),
    "another arbiter": ("arbiter", lambda server, table: appoint(server, table, "--replace")),
}


@pytest.mark.parametrize(("who", "revoke"), REVOCATIONS.values(), ids=REVOCATIONS)
def test_revoking_a_token_closes_its_streams_in_every_process_and_no_others(
    server, second_server, who, revoke
):
    table = Table(server, "quest", 3, start="by_host")
    appoint(server, table)
    token = table.tokens[who]
    with (
        table.stream(token, after=5) as near,
        table.via(second_server).stream(token, after=5) as far,
        table.stream(0, after=5) as neighbour,
    ):
        revoke(server, table)
        say(table)
        assert list(near) == list(far) == []
        assert [entry["position"] for entry in take(neighbour, 2)] == [6, 7]
    assert problem(table.get(token, "/stream"), 401) == "token_revoked"


def test_a_quiet_stream_has_a_heartbeat(strict):
    table = bidding(strict)
    path = f"{table.path}/stream?after=7"
    with strict.http.stream("GET", path, headers=table.headers(0)) as reply:
        lines = filter(None, reply.iter_lines())
        assert take(lines, 3) == ["retry: 1000", ": heartbeat", ": heartbeat"]


def test_a_heartbeat_can_be_an_event_that_browsers_see(strict):
    table = bidding(strict)
    path = f"{table.path}/stream?after=7&with=heartbeat"
    with strict.http.stream("GET", path, headers=table.headers(0)) as reply:
        lines = filter(None, reply.iter_lines())
        assert take(lines, 3)[1:] == ["event: heartbeat", 'data: {"position":7}']


def test_a_game_that_has_left_the_cache_still_reaches_its_listeners_at_once(strict):
    tables = [bidding(strict) for _ in range(3)]
    path = f"{tables[0].path}/stream?after=7"
    with strict.http.stream("GET", path, headers=tables[0].headers(0)) as reply:
        lines, heard = filter(None, reply.iter_lines()), []
        for position in range(8, 14):
            for table in reversed(tables):
                say(table)
            while f"id: {position}" not in heard:
                heard.append(next(lines))
    # Were they found only by the look that comes with each heartbeat, there would be six.
    assert heard.count(": heartbeat") < 5


def test_a_reader_that_stops_reading_is_dropped_and_holds_up_nobody(strict):
    table = bidding(strict)
    with connect(strict, buffer=4096) as stalled, table.stream(1, after=7) as attentive:
        stalled.sendall(request_head("GET", f"{table.path}/stream", table.headers(0)))
        for n in range(200):  # more than a kernel will buffer
            position = say(table, n % 3, "🎭" * 3900 + "." * 4000)["position"]
            assert next(attentive)["position"] == position

        def cut_off():
            try:
                stalled.send(b"\r\n")
            except ConnectionError:
                return True

        eventually(cut_off)
        assert say(table)["position"] == next(attentive)["position"]


def test_stopping_the_server_ends_streams_and_polls_in_good_order(server, store, tmp_path):
    table = bidding(server)
    with Server(tmp_path, store.url, workers=0) as leaving, connect(leaving) as poll:
        poll.sendall(request_head("GET", f"{table.path}/log?after=7&wait=60", table.headers(0)))
        with table.via(leaving).stream(0, after=7) as entries:
            leaving.stop()
            assert list(entries) == []  # a stream that was cut would raise
        reply = poll.recv(4096, socket.MSG_WAITALL)
    assert reply.startswith(b"HTTP/1.1 200 ")
    assert reply.endswith(b'{"entries":[],"more":false}')
    assert (leaving.process.returncode, "Traceback" in leaving.output) == (0, False)
