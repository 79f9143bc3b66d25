"""Games played as a careful client would, which sends again whatever got a 503."""

import itertools
import uuid
from types import SimpleNamespace

import httpx

from greenroom_projections.proof.verify import verify
from tests.support.client import Table
from tests.support.waiting import eventually


class _Persistent(httpx.HTTPTransport):
    def handle_request(self, request):
        if request.method == "POST":
            request.headers.setdefault("Idempotency-Key", str(uuid.uuid4()))

        def answered():
            response = super(_Persistent, self).handle_request(request)
            if response.status_code != 503:
                return response
            response.read()
            assert response.headers["Retry-After"]
            return None

        return eventually(answered, 120)


def persistent(server):
    """Stands in for the server wherever a `Table` takes one."""
    client = httpx.Client(base_url=server.url, transport=_Persistent(), timeout=70, trust_env=False)
    return SimpleNamespace(http=client)


def timed_table(server, **asked):
    """A short Quest whose first prompt runs out in a second. The rest have no limit."""
    terms = {"options": {"max_turns": 3}, "pace": "untimed", "timers": {"objective": 1}}
    return Table(server, "quest", 3, **terms, **asked)


def await_timeout(table):
    """Reading closes no prompt, so this waits for a worker."""
    eventually(lambda: table.view()["prompt"]["phase"] != "objective", 60)
    events = [event["type"] for entry in table.log() for event in entry["events"]]
    assert events.count("timed_out") == 1


def play_watched(players, watchers, midway=lambda table: None):
    """A whole game through one server, streamed from another, with `midway` done to it."""
    table = timed_table(persistent(players))
    watching = Table.__new__(Table)
    vars(watching).update(vars(table), http=persistent(watchers).http)
    with watching.stream("spectator") as stream:
        await_timeout(table)
        table.play(until=lambda view: view["table"]["turn"] == 2)
        before = table.log()
        midway(table)
        last = table.play()
        heard = list(itertools.islice(stream, last["position"]))
    assert last["status"] == "ended"
    assert len(before) < last["position"]
    assert heard == table.log()
    assert heard[: len(before)] == before
    assert verify(watching.get("spectator", "/export").content).sound
    return table
