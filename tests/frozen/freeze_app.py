"""An app in mid-play, as a Redis and as a backup, with all that its backend holds."""

import json
import subprocess
from base64 import b64encode
from contextlib import contextmanager
from uuid import uuid4

from tests.api.tables import app_key
from tests.apps.backend import Backend
from tests.frozen.freeze_stores import dump, eventful, witnessed
from tests.support.client import bearer, ok
from tests.support.receiver import Receiver
from tests.support.server import GREENROOM, SECRET, environment
from tests.support.waiting import eventually

LISTS = ["/v1/app/games", *(f"/v1/app/inbox?user=user+{seat}" for seat in range(3))]


@contextmanager
def working(server):
    """A worker for a server that has none, so that webhooks go only while it runs."""
    with (server.folder / "output").open("a") as output:
        worker = subprocess.Popen(
            [*GREENROOM, "worker"], env=environment(**server.settings), stdout=output, stderr=output
        )
    try:
        yield
    finally:
        worker.terminate()
        worker.wait(30)


def lists(app):
    return {path: ok(app.server.http.get(path, headers=bearer(app.key))) for path in LISTS}


def none_pending(app):
    return not ok(app.get("/v1/app/webhook"))["backlog"] and not app.deliveries(status="pending")


def repeatable(app, path, body=None):
    key = str(uuid4())
    reply = app.post(path, body, key)
    assert reply.is_success, reply.text
    return {"path": path, "body": body, "key": key, "reply": reply.json()}


def describe(server, redis, backup):
    """`server` has no worker. The backup is written to the path `backup`."""
    app = Backend(server, app_key(server))
    with Receiver() as receiver:
        app.hook(receiver.url, "started", "your_move", "ended")
        rotation = repeatable(app, "/v1/app/webhook/secrets")
        lobby = repeatable(app, "/v1/games", {"ruleset": "quest", "seats": 3, "pace": "untimed"})

        # The first game's webhooks are tried and fail. The second's are never tried.
        receiver.status = 503
        quest = eventful(server, "quest", app.key, pace="untimed", options={"max_turns": 3})
        with working(server):
            eventually(lambda: len(app.deliveries(status="pending")) == 4)
        _, cursor = app.feed()
        tragedy = eventful(
            server, "tragedy", app.key, pace="untimed", options={"dice_per_cause": 1}
        )
        for table in (quest, tragedy):
            table.play(lambda view: view["table"]["turn"] == 2)

        frozen = {
            "secret": SECRET,
            "app_key": app.key,
            "signing_keys": ok(server.http.get("/v1/signing-keys")),
            "lobby": lobby,
            "rotation": rotation,
            "games": {"quest-under-way": witnessed(quest), "tragedy-under-way": witnessed(tragedy)},
            "lists": lists(app),
            "cursor": cursor,
            "feed": app.feed(cursor)[0],
            "webhook": ok(app.get("/v1/app/webhook")),
            "deliveries": app.deliveries(),
            "redis": [b" ".join(map(b64encode, each)).decode() for each in dump(redis.client)],
        }
        server.run("backup", backup)

        # What this release goes on to send is what a later one must.
        receiver.status, refused = 204, len(receiver.received)
        with working(server):
            eventually(lambda: none_pending(app), 90)
        sent = {message.id: json.loads(message.body) for message in receiver.received[refused:]}
    return frozen | {"pending": sent}
