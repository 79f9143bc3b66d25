"""A cursor with its `hash` notices that the log has been put back, and has grown again."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.api.tables import bidding, say
from tests.support.client import ok, problem


class Histories:
    """One game's stored keys, as two histories that part after entry 7."""

    def __init__(self, store, table, grown_to):
        self._client, self._pattern = store.client, f"*{table.id}*"
        shared = self._saved()
        self.hashes = [None] + [entry["hash"] for entry in table.log()]
        self.hashes += [say(table, words="First.")["receipt"]["hash"] for _ in range(3)]
        self.first = self._saved()
        self.restore(shared)
        for _ in range(7, grown_to):
            say(table, words="Second.")
        self.second = self._saved()
        self.restore(self.first)

    def restore(self, saved):
        with self._client.pipeline() as together:
            together.delete(*self._client.keys(self._pattern))
            for key, value in saved.items():
                together.restore(key, 0, value)
            together.execute()

    def _saved(self):
        return {key: self._client.dump(key) for key in self._client.keys(self._pattern)}


def test_a_hash_that_is_no_longer_the_logs_is_refused(server, store):
    table = bidding(server)
    log = Histories(store, table, 12)
    assert ok(table.get(0, "/log", after=10, hash=log.hashes[10]))["entries"] == []
    log.restore(log.second)
    for route in ("/log", "/stream"):
        for after in (8, 10):
            assert problem(table.get(0, route, after=after, hash=log.hashes[after]), 409)
        for after in (0, 12, 13):
            reply = table.get(0, route, after=after, hash=log.hashes[10], wait=30)
            assert problem(reply, 409) == "log_diverged"
        assert problem(table.get(0, route, hash="abc"), 400) == "invalid_request"
    assert len(ok(table.get(0, "/log", after=7, hash=log.hashes[7].upper()))["entries"]) == 5


def test_a_browser_reconnects_with_the_hash_of_its_first_url(server, store):
    table = bidding(server)
    log, resume = Histories(store, table, 12), {"Last-Event-ID": "9"}
    for after, held in ((8, 8), (8, 9), (0, 9)):
        with table.stream(0, resume, after=after, hash=log.hashes[held]) as entries:
            assert next(entries)["position"] == 10
    log.restore(log.second)
    query, headers = {"after": 8, "hash": log.hashes[8]}, table.headers(0) | resume
    reply = server.http.get(f"{table.path}/stream", params=query, headers=headers)
    assert problem(reply, 409) == "log_diverged"


@pytest.mark.parametrize("grown_to", [7, 9, 12, 70], ids=["shorter", "level", "longer", "far"])
def test_a_stream_or_poll_that_is_open_never_crosses_into_another_history(
    server, second_server, store, grown_to
):
    table = bidding(server)
    log = Histories(store, table, grown_to)
    cursor = {"after": 10, "hash": log.hashes[10]}
    path, headers = f"{table.path}/stream", table.headers(0)
    with (
        ThreadPoolExecutor() as pool,
        server.http.stream("GET", path, params=cursor, headers=headers) as checked,
        table.stream(0, after=10) as unchecked,
    ):
        poll = pool.submit(table.get, 0, "/log", wait=30, **cursor)
        log.restore(log.second)
        say(table.via(second_server))
        _, id, name, _ = filter(None, checked.iter_lines())
        assert name == "event: log_diverged"
        assert list(unchecked) == []
        assert problem(poll.result(), 409) == "log_diverged"
    again = server.http.get(path, headers=headers | {"Last-Event-ID": id.removeprefix("id: ")})
    assert problem(again, 409) == "log_diverged"
