"""What needs no server: commands, each timed as a whole process, and checking a signature."""

import json
import subprocess
import time

from greenroom_events import records
from greenroom_events.log.entry import By
from greenroom_events.log.signing import HEADER, sign
from greenroom_events.requests.signed import read_signed
from greenroom_projections.presenters import PRESENTERS
from tests.benchmarks.scale import ENDLESS
from tests.benchmarks.stage import play
from tests.support import exports
from tests.support.client import NAMES, bearer
from tests.support.server import GREENROOM
from tests.support.signing import SigningGame, key_of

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
        files[entries] = stage.folder / f"{entries}.json"
        export = stage.stagehand.http.get(f"{game.path}/export", headers=bearer(game.tokens[0]))
        files[entries].write_bytes(export.raise_for_status().content)
    for _ in range(rounds):
        for entries, file in files.items():
            yield f"Verifying {entries:,} entries: seconds", _timed("verify", file)


async def simulate(stage, rounds):
    """Once each, since a seeded run does the same work every time."""
    for ruleset, policy, seats in TABLES:
        seconds = _timed("simulate", ruleset, "--games", 1000, "--seats", seats, "--policy", policy)
        yield f"Simulating 1,000 games of {ruleset.title()}, {seats} {policy}: seconds", seconds


async def signing(stage, rounds):
    """From a bid's bytes to its sealed entry, which is all of a command that signing touches."""
    for _ in range(rounds):
        for name, words in (("a bid", {}), ("a narrated bid", {"narration": "Thunder. " * 20})):
            plain, signed = (_sealing(unsigned, words) for unsigned in (NAMES, ()))
            yield f"Reading and sealing {name}, unsigned: µs of CPU", plain
            yield f"Reading and sealing {name}, signed: µs of CPU", signed
            yield f"Checking the signature on {name}: µs of CPU", signed - plain


def _sealing(unsigned, words, times=2000):
    game = SigningGame(PRESENTERS["quest"], 4, unsigned=unsigned)
    exports.play(game, exports.in_phase("bid"))
    bid = {"type": "bid", "prompt": 2, "amount": 4, **words}
    sent, headers = sign(key_of(NAMES[0]), game.view(0), bid, bytes(16))
    body, rules, state, by = json.dumps(sent).encode(), game.ruleset, game.state, By("player", 0)
    began = time.process_time()
    for _ in range(times):
        command, typed = game.forms.read_command(body, state)
        texts, signed = [records.Words(bytes(16), one) for one in typed], None
        if headers:
            command, texts, signed = read_signed(rules, state, body, headers[HEADER])
        records.write(rules, state, by, command, texts, game.now, game.seed, signed=signed)
    return (time.process_time() - began) / times * 1e6


def _timed(*arguments):
    began = time.perf_counter()
    subprocess.run([*GREENROOM, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - began
