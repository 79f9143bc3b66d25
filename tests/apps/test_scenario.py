"""A backend that stores only its key and a feed cursor, with thirty users."""

import json
import random
from collections import Counter
from contextlib import ExitStack
from functools import partial

import pytest

from greenroom_projections.proof.verify import verify
from tests.api.tables import operator
from tests.apps.backend import Backend
from tests.support.client import at_once, events, ok, problem, seconds
from tests.support.server import Server
from tests.support.topologies import Cluster

USERS = [f"user-{number:02}" for number in range(30)]
GAME = {
    "ruleset": "quest",
    "seats": 3,
    "pace": "daily",
    "reserve": 14 * 24 * 3600,
    "options": {"max_turns": 2},
    "metadata": {"season": 1},
}
ORDERS = {"rebid": {"do": "outbid", "up_to": 4}, "vote": {"do": "agree"}}


class Stateless(Backend):
    """All that it knows of a game, it has just been told."""

    cursor = None

    def home(self, user):
        return ok(self.get("/v1/app/games", user=user, **{"with": "news"}))["games"]

    def do(self, user, type, **fields):
        """In the user's newest game."""
        return self.send(self.table(self.home(user)[0]["id"]), user, type, **fields)

    def company(self, user):
        return [seat["user"] for seat in self.home(user)[0]["seats"]]

    def news(self):
        items, self.cursor = self.feed(self.cursor)
        return items

    def play(self, users, whim):
        """Each opens the app in turn, until none of them has a move."""
        phases, moved = Counter(), True
        while moved:
            moved = False
            for user in users:
                for game in ok(self.get("/v1/app/inbox", user=user))["games"]:
                    assert game["you"]["your_move"] and game["you"]["deadline"]
                    self.move(self.table(game["id"]), user, whim)
                    phases[game["prompt"]["phase"]] += 1
                    moved = True
        return phases


@pytest.fixture(params=["one Redis", "a cluster"])
def servers(request, tmp_path):
    if request.param == "one Redis":
        yield request.getfixturevalue("server"), request.getfixturevalue("second_server")
        return
    with ExitStack() as stack:
        cluster = stack.enter_context(Cluster(tmp_path))
        settings = {"queue_url": cluster.queue.url, "processes": 2}
        both = stack.enter_context(Server(tmp_path / "server", cluster.url, **settings))
        yield both, both
    assert "Traceback" not in both.output, both.output


def test_a_season(servers):
    app, whim = Stateless(servers[0]), random.Random(0)
    backends = app, Backend(servers[1], app.key)

    # Matching. Each reply is lost once, and they all have the same name.
    asking = [partial(one.match, user, name="Sam", game=GAME) for one in backends for user in USERS]
    found = at_once(asking)
    assert found[:30] == found[30:]
    tables = list(app.users_at().values())
    assert sorted(user for table in tables for user in table) == USERS
    assert [len(table) for table in tables] == [3] * 10
    (traveller, *waiting), (quitter, *_), (victim, abuser, bystander) = tables[:3]

    # An abuser is reported, muted and ejected.
    table = app.table(app.home(abuser)[0]["id"])
    app.do(abuser, "narrate", narration="A slur.")
    (rude,) = app.home(victim)[0]["you"]["news"][-1:]
    complaint = {"position": rude["position"], "reason": "Abuse."}
    ok(app.post(f"{table.path}/reports", complaint, user=victim), 201)
    (about,) = [one["about"] for one in ok(app.get(f"{table.path}/reports"))["reports"]]
    assert about["user"] == abuser
    table.send("host", "mute", seat=about["seat"])
    again = {"type": "narrate", "narration": "Another."}
    assert problem(app.post(f"{table.path}/commands", again, user=abuser), 409) == "muted"
    for _ in range(3):  # which spends only their own pauses, in every process
        app.do(abuser, "pause")
        app.do(victim, "resume")
    refused = backends[1].post(f"{table.path}/commands", {"type": "pause"}, user=abuser)
    assert problem(refused, 409) == "pause_limit"
    backends[1].send(table, victim, "pause")
    app.do(bystander, "resume")
    table.send("host", "eject", seat=about["seat"], reason="Abuse.")
    assert app.home(abuser)[0]["you"] is None

    # Slow play with orders, a resignation, and a holiday that the reserve covers.
    app.do(quitter, "resign")
    for user in set(USERS) - {quitter, abuser}:
        app.do(user, "set_orders", orders=ORDERS)
    asked = app.play([user for user in USERS if user != traveller], whim)
    (held_up,) = ok(app.get("/v1/app/games", status="playing"))["games"]
    away = app.home(traveller)[0]
    assert away["id"] == held_up["id"] and away["you"]["your_move"] and away["you"]["unread"]
    assert seconds(away["you"]["deadline"]) - seconds(away["created"]) >= 15 * 24 * 3600
    asked += app.play([traveller, *waiting], whim)
    assert len(app.listed(status="ended")) == 10
    assert asked["bid"] and not asked["vote"] + asked["rebid"]
    items = app.news()
    assert any((item["entry"]["by"] or {}).get("via") == "order" for item in items)
    lengths = {game["id"]: game["position"] for game in app.pages("/v1/app/games", "games")}
    assert Counter(item["game"] for item in items) == lengths

    records = {user: ok(app.get("/v1/app/record", user=user)) for user in USERS}
    assert {record["played"] for record in records.values()} == {1}
    assert (records[quitter]["resigned"], records[abuser]["ejected"]) == (1, 1)
    games = app.pages("/v1/app/games", "games")
    winners = {game["seats"][n]["user"] for game in games for n in game["result"]["winners"]}
    assert {user for user in USERS if records[user]["won"]} == winners - {abuser} != set()

    # A rematch without the abuser, of which the feed tells, and a new table that avoids them.
    ok(app.post(f"{table.path}/rematch", user=victim), 201)
    (offer,) = events((item["entry"] for item in app.news()), "rematch_offered")
    assert ok(app.post(f"{table.path}/rematch", user=bystander), 201)["id"] == offer["game"]
    assert app.company(victim) == [victim, None, bystander]
    assert app.home(victim)[0]["metadata"] == GAME["metadata"]
    app.match(victim, name="Sam", game=GAME, avoid=[abuser])
    app.match(abuser, name="Sam", game=GAME)
    assert (app.company(victim), app.company(abuser)) == ([victim], [abuser])

    # A data request, and then a deletion.
    held = json.dumps(app.pages("/v1/app/user-data", "games", user=abuser))
    assert "A slur." in held and victim not in held
    assert ok(app.post("/v1/app/erasures", {"user": abuser})) == {"games": 2}
    left = [app.pages("/v1/app/games", "games"), app.feed(), ok(app.get(f"{table.path}/reports"))]
    left += [app.pages("/v1/app/user-data", "games", user=user) for user in (abuser, victim)]
    assert abuser not in json.dumps(left) and "A slur." not in json.dumps(left)
    assert verify(table.get("host", "/export").content).outcome == "sound"
    named = [part for id in app.listed() for part in ("--game", id)]
    assert operator(app.server, "check", *named).output.endswith("Found 13 games sound.\n")
