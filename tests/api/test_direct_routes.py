"""Commands and views skip Litestar's router. A trailing slash sends them through it."""

import json
import re

import pytest

from tests.api.wire import connect, exchange, read_reply, request_head
from tests.support.client import Table

VARYING = {"date", "server-time", "x-request-id"}


def sent(table, method, route, command, **headers):
    body = json.dumps(command).encode() if command else b""
    headers = table.headers(0) | {"Idempotency-Key": "same", "Content-Length": len(body)} | headers
    return request_head(method, table.path + route, headers) + body


def essentials(reply):
    headers = reply.headers.multi_items()
    assert {name for name, _ in headers} >= VARYING
    content = reply.content
    if reply.status_code == 409:  # its receipt signs the time at which it came
        content = re.sub(rb'"received":\d+|"signature":"\w+"', b"", content)
    return reply.status_code, sorted(h for h in headers if h[0] not in VARYING), content


@pytest.mark.parametrize(
    ("method", "route", "command", "headers", "status"),
    [
        ("GET", "", None, {}, 200),
        ("GET", "", None, {"If-None-Match": "*"}, 304),
        ("GET", "", None, {"Authorization": "Bearer nonsense"}, 401),
        ("GET", "", None, {"Connection": "close"}, 200),
        ("POST", "/commands", {"type": "narrate", "narration": "Dusk."}, {}, 200),
        ("POST", "/commands", {"type": "juggle"}, {}, 400),
        ("POST", "/commands", {"type": "resume"}, {"Connection": "close"}, 409),
    ],
)
def test_both_ways_give_the_same_reply(server, method, route, command, headers, status):
    table = Table(server, "quest", 3)
    direct = exchange(server, sent(table, method, route, command, **headers))
    routed = exchange(server, sent(table, method, route + "/", command, **headers))
    assert direct.status_code == status
    assert essentials(direct) == essentials(routed)


def test_a_connection_that_asked_to_close_is_closed(server):
    with connect(server) as connection:
        connection.sendall(sent(Table(server, "quest", 3), "GET", "", None, Connection="close"))
        assert read_reply(connection).status_code == 200
        assert connection.recv(1) == b""


def test_replies_wait_for_a_slow_reader_and_come_whole_and_in_order(server):
    table = Table(server, "quest", 3)
    asked = [sent(table, "GET", "", None, **{"X-Request-Id": f"n{n}"}) for n in range(300)]
    asked.append(sent(table, "GET", "/log", None, Connection="close"))
    with connect(server, buffer=1024) as connection:
        connection.sendall(b"".join(asked))
        *views, log = connection.makefile("rb").read().split(b"HTTP/1.1 200 OK\r\n")[1:]
    assert len(views) == 300
    for n, view in enumerate(views):
        head, body = view.split(b"\r\n\r\n")
        assert f"x-request-id: n{n}".encode() in head.split(b"\r\n")
        assert json.loads(body)["id"] == table.id
    assert b'"entries"' in log
