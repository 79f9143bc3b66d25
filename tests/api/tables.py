"""Tables brought to the moment that a test needs, and the operator's part in them."""

import time
from uuid import uuid4

from click.testing import CliRunner

from greenroom_projections.proof.verify import verify
from greenroom_service.cli.main import main
from tests.support.client import Table, seconds
from tests.support.server import environment
from tests.support.waiting import eventually


def bidding(server, seats=3, **asked):
    """Quest at its first bid. Only the phases named in `timers` have a clock."""
    table = Table(server, "quest", seats, **{"pace": "untimed", **asked})
    choose_objectives(table)
    return table


def choose_objectives(table):
    for seat in range(table.view()["seat_count"]):
        table.send(seat, "choose_objective", prompt=1, key=2 * table.view(seat)["hand"]["pair"])


def bid(amount, prompt=2):
    return {"type": "bid", "prompt": prompt, "amount": amount}


def rolling(server, **asked):
    """Quest with seat 0 about to roll."""
    table = bidding(server, **asked)
    for seat, amount in enumerate([0, 3, 0]):
        table.move(seat, "bid", amount=amount)
    table.move(1, "manoeuvre", key=0, ability=0, hero=0)
    table.play(until=lambda view: view["prompt"]["phase"] == "roll")
    return table


def sacrificing(server, seats=3, **asked):
    """Tragedy at its first turn. With `dice`, the turn is seat 0's."""
    table = Table(server, "tragedy", seats, **{"pace": "untimed", **asked})
    for seat in range(seats):
        table.move(seat, "create_character", name=f"Hero {seat}", causes=["Love", "Duty", "Fame"])
    return table


def say(table, who=0, words="Thunder."):
    return table.send(who, "narrate", narration=words)


def operator(server, *arguments):
    """`greenroom ...` in this process, which saves starting one."""
    settings = environment(**server.settings)
    return CliRunner().invoke(main, arguments, env=settings, catch_exceptions=False)


def appoint(server, table, *flags):
    done = operator(server, "arbiter", table.id, *flags)
    assert done.exit_code == 0, done.output
    table.tokens["arbiter"] = done.stdout.strip()
    return table.tokens["arbiter"]


def outlast(table, deadline):
    """Wait until a deadline has passed by the server's clock, without touching the game."""
    time.sleep(max(0, seconds(deadline) + 0.1 - time.time()))
    eventually(lambda: table.http.get("/healthz").headers["server-time"] > deadline)


def assert_sound(table, who="spectator"):
    verdict = verify(table.get(who, "/export").content)
    assert verdict.sound, verdict
    return verdict


def app_key(server):
    """The key of a new app."""
    done = operator(server, "apps", "create", uuid4().hex)
    assert done.exit_code == 0, done.output
    return done.stdout.strip()
