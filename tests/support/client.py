"""A table of players who know only the HTTP API."""

import copy
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime

from tests.support.moves import any_move

NAMES = ["North", "East", "South", "West", "Above", "Below"]


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def problem(response, status):
    """The error's code."""
    assert response.headers["content-type"].startswith("application/problem+json"), response.text
    return ok(response, status)["code"]


def at_once(calls):
    """What each call returned, having all been let go together."""
    calls = list(calls)
    gate = threading.Barrier(len(calls))

    def run(call):
        gate.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def seconds(timestamp):
    return datetime.fromisoformat(timestamp).timestamp()


def events(entries, type):
    """The events of one type, from entries or commands' replies."""
    return [event for entry in entries for event in entry["events"] if event["type"] == type]


class Table:
    """`Table(server, "quest", 3, dice=[5, 2], timers={...})`. With `dice` it is a sandbox.

    `who` is a seat, "host", "spectator", a token, or None.
    """

    def __init__(self, server, ruleset, seats, *, dice=None, join=True, key=None, **asked):
        self.http = server.http
        body = {"ruleset": ruleset, "seats": seats, **asked}
        if dice is not None:
            body["sandbox"] = {"dice": dice}
        self.made = ok(self.http.post("/v1/games", json=body, headers=bearer(key)), 201)
        self.id, self.invite = self.made["id"], self.made["invite"]
        self.path = f"/v1/games/{self.id}"
        self.tokens = {"host": self.made["host_token"], "spectator": self.made["spectator_token"]}
        for name in NAMES[: seats if join else 0]:
            self.join(name)

    def join(self, name, invite=None):
        body = {"invite": invite or self.invite, "name": name}
        taken = ok(self.http.post(f"{self.path}/seats", json=body), 201)
        self.tokens[taken["seat"]] = taken["token"]
        return taken

    def via(self, server):
        """The same table, reached through another server."""
        other = copy.copy(self)
        other.http = server.http
        return other

    def headers(self, who):
        return bearer(self.tokens.get(who, who))

    def get(self, who, route="", **query):
        return self.http.get(self.path + route, params=query, headers=self.headers(who))

    def view(self, who="spectator", **query):
        return ok(self.get(who, **query))

    def log(self, who="spectator"):
        entries, more = [], True
        while more:
            page = ok(self.get(who, "/log", after=len(entries), limit=1000))
            entries, more = entries + page["entries"], page["more"]
        return entries

    def post(self, who, command, key=None):
        headers = self.headers(who) | ({"Idempotency-Key": key} if key else {})
        return self.http.post(f"{self.path}/commands", json=command, headers=headers)

    def send(self, who, type, **fields):
        """A command that takes no prompt, or names its own. It must be accepted."""
        return ok(self.post(who, {"type": type, **fields}))

    def move(self, who, type, **fields):
        """An answer to the open prompt. It must be accepted."""
        return self.send(who, type, prompt=self.view()["prompt"]["id"], **fields)

    def play(self, until=lambda view: False, seed=0):
        """Legal moves at random, until the game ends or `until(view)`. Returns the last view."""
        whim, view = random.Random(seed), self.view()
        while view["prompt"] and not until(view):
            seat = view["prompt"]["waiting_on"][0]
            view = view if view["you"] == seat else self.view(seat)
            view = ok(self.post(seat, any_move(view, whim)))["view"]
        return view

    @contextmanager
    def stream(self, who, headers=None, **query):
        """Yields an iterator of entries, which ends when the server closes the stream."""
        headers = self.headers(who) | (headers or {})
        with self.http.stream("GET", f"{self.path}/stream", params=query, headers=headers) as reply:
            assert reply.status_code == 200, reply.read()
            yield (json.loads(line[6:]) for line in reply.iter_lines() if line.startswith("data: "))
