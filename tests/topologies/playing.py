"""Games played as a careful client would, which sends again whatever got a 503."""

import copy
import itertools
import uuid
from types import SimpleNamespace

import httpx

from greenroom_projections.proof.verify import verify
from tests.apps.backend import USERS, Backend
from tests.support.client import Table
from tests.support.receiver import Receiver
from tests.support.waiting import eventually

# A short Quest whose first prompt runs out in a second. The rest have no limit.
TIMED = {"options": {"max_turns": 3}, "pace": "untimed", "timers": {"objective": 1}}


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
    return SimpleNamespace(http=client, settings=server.settings)


def timed_table(server, **asked):
    return Table(server, "quest", 3, **TIMED, **asked)


def await_timeout(table):
    """Reading closes no prompt, so this waits for a worker."""
    eventually(lambda: table.view()["prompt"]["phase"] != "objective", 60)
    events = [event["type"] for entry in table.log() for event in entry["events"]]
    assert events.count("timed_out") == 1


def play_watched(players, watchers, midway):
    """An app's whole game, played through one server and watched through another.

    `midway` is done to it. No webhook is answered until after that, so some are in flight.
    """
    app = Backend(persistent(players))
    watcher = Backend(persistent(watchers), app.key)
    with Receiver() as receiver:
        receiver.hold()
        app.hook(receiver.url)
        table = app.game(**TIMED)
        watching = copy.copy(table)
        watching.http = watcher.server.http
        with watching.stream("spectator") as stream:
            await_timeout(table)
            view = table.play(until=lambda view: view["table"]["turn"] == 2)
            before = table.log()
            fed, cursor = watcher.feed()
            eventually(lambda: receiver.received)
            midway(table)
            receiver.release()
            awaited = [seat for seat, user in enumerate(USERS) if watcher.inbox(user) == [table.id]]
            assert awaited == view["prompt"]["waiting_on"]
            last = table.play()
            heard = list(itertools.islice(stream, last["position"]))
        # Every round's closing is told, under one id however often it was sent.
        rounds = [e["prompt"] for x in heard for e in x["events"] if e["type"] == "prompt_opened"]
        closings = receiver.wait_for("game.round_closed", table.id, len(rounds), 120)
        assert sorted(message.data["prompt"] for message in closings) == rounds
        receiver.wait_for("game.ended", table.id, seconds=120)
        app.unhook()
    assert last["status"] == "ended"
    assert len(before) < last["position"]
    assert heard == table.log() == [item["entry"] for item in watcher.feed()[0]]
    assert heard == [item["entry"] for item in fed + watcher.feed(cursor)[0]]
    assert heard[: len(before)] == before
    assert [watcher.inbox(user) for user in USERS] == [[], [], []]
    assert verify(watching.get("spectator", "/export").content).sound
    return table
