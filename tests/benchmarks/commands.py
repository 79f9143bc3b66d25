"""What a command costs in 64 games of real play, beside its rivals, and how long it takes."""

import asyncio
import random
import time
from functools import partial

from tests.benchmarks import rivals
from tests.benchmarks.meters import metered, p99, quiet
from tests.benchmarks.stage import LANES, RULESETS, on_lanes

COMMANDS = 300  # a lane, which plays one game after another


async def compare(stage, rounds):
    folder = stage.folder / "peer"
    rivals.install_peer(folder)
    with (
        rivals.peer(folder) as in_memory,
        rivals.peer(folder, stage.folder / "matches") as in_files,
        rivals.bare(stage) as bare,
    ):
        runs = {
            "Greenroom": partial(flat_out, stage, listening=False),
            "boardgame.io in memory": partial(in_memory, 1),
            "boardgame.io in flat files": partial(in_files, 1),
            "Greenroom, four listening": partial(flat_out, stage, listening=True),
            "boardgame.io in memory, four listening": partial(in_memory, 4),
            "boardgame.io in flat files, four listening": partial(in_files, 4),
            "Bare handler": bare,
        }
        for run in runs.values():
            await run()  # warms caches, and Node's compiler
        for _ in range(rounds):
            each = {}
            for name, run in runs.items():
                moves, cost = await run()
                each[name] = cost.cpu / moves
                yield f"{name}: CPU µs a command", 1e6 * each[name]
                yield f"{name}: commands a second", moves / cost.seconds
            for name in (name for name in runs if name.startswith("boardgame.io")):
                ours = "Greenroom" + "".join(name.partition(",")[1:])
                yield f"Greenroom's CPU against {name}", each[ours] / each[name]


async def latency(stage, rounds):
    for _ in range(rounds):
        moves, cost = await flat_out(stage, listening=False)
        waits = await paced(stage, moves / cost.seconds / 2)
        yield "Half of full load: commands a second", moves / cost.seconds / 2
        yield "Half of full load: median ms", 1000 * sorted(waits)[len(waits) // 2]
        yield "Half of full load: p99 ms", 1000 * p99(waits)


async def flat_out(stage, listening):
    """With listeners, the next command waits until all four have the last entry."""

    async def work(client, lane):
        for request, streams, position in lane:
            await client.send(request)
            for stream in streams:
                if stream.position < position:
                    await stream.reach(position)

    lanes = await rehearse(stage, listening)
    async with metered(stage.pids) as cost:
        await on_lanes(stage.port, lanes, work)
    for stream in {stream for lane in lanes for _, streams, _ in lane for stream in streams}:
        stream.close()
    return LANES * COMMANDS, cost


async def paced(stage, rate, commands=COMMANDS):
    lanes = await rehearse(stage, False, commands)
    await quiet(stage.pids)
    return await timed(stage, lanes, rate)


async def timed(stage, lanes, rate):
    """Commands arrive at random, and each is timed from when it was due, however late it went."""
    waits, whim = [], random.Random(0)

    async def work(client, lane):
        due = time.perf_counter()
        for request, _, _ in lane:
            due += whim.expovariate(rate / LANES)
            await asyncio.sleep(due - time.perf_counter())
            began = min(due, time.perf_counter())  # a timer can be a little early
            await client.send(request)
            waits.append(time.perf_counter() - began)

    await on_lanes(stage.port, lanes, work)
    return waits


async def rehearse(stage, listening, commands=COMMANDS):
    lanes = [[] for _ in range(LANES)]
    while short := [n for n, lane in enumerate(lanes) if len(lane) < commands]:
        games = await stage.games(len(short), [RULESETS[n % 2] for n in short])
        await stage.show(games)
        for n, game in zip(short, games, strict=True):
            streams = await stage.streams(game) if listening else ()
            first = game.state.position + 1
            requests = game.commands(commands - len(lanes[n]))
            lanes[n] += [(request, streams, at) for at, request in enumerate(requests, first)]
    return lanes
