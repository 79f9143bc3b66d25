"""What RFC 9110 and RFC 9112 ask of any server."""

import asyncio
import json
import re

import pytest
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from greenroom_service.http.proxies import trusted_networks
from greenroom_service.http.reference import OPERATIONS
from tests.api.tables import bidding, say
from tests.api.wire import connect, read_reply, request_head
from tests.support.client import ok, problem

VARYING = {"date", "server-time", "x-request-id", "transfer-encoding"}
EXPECT = {"Expect": "100-continue"}


def lasting(reply):
    return reply.status_code, {k: v for k, v in reply.headers.items() if k not in VARYING}


def test_head_is_get_without_the_body_on_every_route(server):
    table = bidding(server)
    paths = [one.path.replace("{id}", table.id) for one in OPERATIONS if one.method == "GET"]
    for path in ["/", "/docs", "/nowhere", *(re.sub(r"\{\w+}", "1", path) for path in paths)]:
        head = server.http.head(path, headers=table.headers(0))
        with server.http.stream("GET", path, headers=table.headers(0)) as get:
            assert lasting(head) == lasting(get), path
    assert server.http.head("/metrics").status_code == 200


def test_head_of_a_stream_ends_and_leaves_the_connection_fit_for_more(server):
    table = bidding(server)
    with connect(server) as connection:
        connection.sendall(request_head("HEAD", f"{table.path}/stream", table.headers(0)))
        connection.sendall(request_head("GET", "/healthz", {"Connection": "close"}))
        first, second, body = connection.makefile("rb").read().split(b"\r\n\r\n")
    assert b"text/event-stream" in first
    assert second.startswith(b"HTTP/1.1 200 ")
    assert json.loads(body)


def test_wherever_get_is_allowed_head_is_named_too(server):
    for path in {re.sub(r"\{\w+}", "1", one.path) for one in OPERATIONS if one.method == "GET"}:
        for method in ("OPTIONS", "PATCH"):
            allowed = server.http.request(method, path).headers["allow"].split(", ")
            assert {"GET", "HEAD"} <= set(allowed), (method, path)


@pytest.mark.parametrize("sends_anyway", [False, True])
@pytest.mark.parametrize(
    ("route", "changed", "status"),
    [
        ("/commands", {"Authorization": "Bearer nonsense"}, 401),
        ("/commands", {}, 413),
        ("/nowhere", {}, 404),
    ],
)
def test_a_body_that_is_refused_unasked_ends_the_connection(
    server, route, changed, status, sends_anyway
):
    table, size = bidding(server), 2_000_000
    headers = table.headers(0) | EXPECT | {"Content-Length": size} | changed
    with connect(server) as connection:
        connection.sendall(request_head("POST", table.path + route, headers))
        if sends_anyway:
            connection.sendall(b" " * size)
        reply = read_reply(connection)
        problem(reply, status)
        assert reply.headers["connection"] == "close"
        assert connection.recv(1) == b""


def test_a_body_that_is_asked_for_leaves_the_connection_open(server):
    table, body = bidding(server), b'{"type": "narrate", "narration": "Dusk."}'
    headers = table.headers(0) | EXPECT | {"Content-Length": len(body)}
    with connect(server) as connection:
        for _ in range(2):
            connection.sendall(request_head("POST", f"{table.path}/commands", headers))
            assert connection.recv(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
            connection.sendall(body)
            ok(read_reply(connection))


def over_1_0(path, headers):
    return request_head("GET", path, headers).replace(b"HTTP/1.1", b"HTTP/1.0")


def test_http_1_0_gets_neither_chunks_nor_100_continue(server):
    table = bidding(server)
    with connect(server) as connection, connection.makefile("rb") as reply:
        connection.sendall(over_1_0(f"{table.path}/stream?after=6", table.headers(0) | EXPECT))
        head = b"".join(iter(reply.readline, b"\r\n"))
        assert head.startswith(b"HTTP/1.1 200 ")
        assert b"transfer-encoding" not in head
        assert [reply.readline() for _ in range(2)] == [b"retry: 1000\n", b"\n"]
        for position in (7, 8, 9):
            id, data, end = (reply.readline() for _ in range(3))
            assert (id, end) == (b"id: %d\n" % position, b"\n")
            assert json.loads(data.removeprefix(b"data: "))["position"] == position
            say(table)
    with connect(server) as connection:
        connection.sendall(over_1_0(table.path, table.headers(0)))
        assert ok(read_reply(connection)) == ok(table.get(0))


@pytest.mark.parametrize(
    ("trusted", "peer", "believed"),
    [
        ("10.0.0.5/24", "10.0.0.9", True),
        ("10.0.0.5/24", "10.0.1.9", False),
        ("10.0.0.5/255.255.255.0", "::ffff:10.0.0.9", True),
        ("10.0.0.5", "::ffff:10.0.0.5", True),
        ("10.0.0.5", "::ffff:10.0.0.6", False),
        ("::ffff:10.0.0.5", "10.0.0.5", True),
        ("2001:db8::5/64", "2001:db8::9", True),
        ("0.0.0.0/0", "2001:db8::9", False),
    ],
)
def test_a_proxy_is_trusted_however_it_is_written_or_reached(trusted, peer, believed):
    async def app(scope, receive, send):
        pass

    scope = {"type": "http", "client": (peer, 1), "headers": [(b"x-forwarded-for", b"192.0.2.1")]}
    asyncio.run(ProxyHeadersMiddleware(app, trusted_networks([trusted]))(scope, None, None))
    assert scope["client"][0] == ("192.0.2.1" if believed else peer)
