"""A connection is closed when its client keeps it waiting, and never when the server does."""

import time

import pytest

from tests.api.tables import bidding, say
from tests.api.wire import connect, read_reply, request_head
from tests.support.client import ok
from tests.support.server import Server


@pytest.fixture(scope="module")
def impatient(store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("impatient")
    with Server(folder, store.url, workers=0, keep_alive_seconds=1) as running:
        running.http.headers["Connection"] = "close"  # or a reuse could cross with the closing
        yield running
    assert "Traceback" not in running.output


def test_whatever_the_client_leaves_unsent_the_connection_is_closed(impatient):
    whole = request_head("GET", "/healthz", {})
    halves = [b"", whole[:20], request_head("POST", "/v1/games", {"Content-Length": 9}) + b"{"]
    with connect(impatient) as answered:
        answered.sendall(whole)
        ok(read_reply(answered))
        left = [connect(impatient) for _ in halves]
        for connection, half in zip(left, halves, strict=True):
            connection.sendall(half)
        for connection in (answered, *left):
            with connection:
                assert connection.recv(1) == b""


def test_dripping_headers_does_not_keep_it_open(impatient):
    with connect(impatient) as connection, pytest.raises(ConnectionError):
        connection.sendall(b"GET /healthz HTTP/1.1\r\nX-Drip: ")
        for _ in range(600):
            connection.sendall(b"a")
            time.sleep(0.1)


def test_a_long_poll_and_a_stream_outlast_the_limit(impatient):
    table = bidding(impatient)
    with connect(impatient) as poll, connect(impatient) as stream:
        stream.sendall(request_head("GET", f"{table.path}/stream?after=7", table.headers(0)))
        poll.sendall(request_head("GET", f"{table.path}/log?after=7&wait=2.5", table.headers(0)))
        assert ok(read_reply(poll))["entries"] == []
        say(table)
        assert b"id: 8\n" in stream.makefile("rb")
