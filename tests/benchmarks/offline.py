"""The commands that need no server, each timed as a whole process."""

import subprocess
import time

from tests.benchmarks import wire
from tests.benchmarks.scale import ENDLESS
from tests.benchmarks.stage import play
from tests.support.server import GREENROOM

TABLES = [
    (ruleset, policy, seats)
    for ruleset in ("tragedy", "quest")
    for policy in ("sensible", "random")
    for seats in (4, 6)
]


async def verify(stage, rounds):
    files = {}
    for entries in (10_000, 20_000):
        (game,) = await stage.games(1, **ENDLESS)
        await play(stage.backstage, [game.endless(entries) + game.commands(50_000)])
        client = await wire.connect(wire.Client, stage.backstage)
        files[entries] = stage.folder / f"{entries}.json"
        export = wire.request("GET", f"{game.path}/export", game.tokens[0])
        files[entries].write_bytes(await client.send(export))
        client.close()
    for _ in range(rounds):
        for entries, file in files.items():
            yield f"Verifying {entries:,} entries: seconds", _timed("verify", file)


async def simulate(stage, rounds):
    """Once each, since a seeded run does the same work every time."""
    for ruleset, policy, seats in TABLES:
        seconds = _timed("simulate", ruleset, "--games", 1000, "--seats", seats, "--policy", policy)
        yield f"Simulating 1,000 games of {ruleset.title()}, {seats} {policy}: seconds", seconds


def _timed(*arguments):
    began = time.perf_counter()
    subprocess.run([*GREENROOM, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - began
