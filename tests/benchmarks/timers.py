"""How soon one worker closes bid rounds, in each of which three seats of four have bid."""

import asyncio
import time

from greenroom_events.game.events import TimedOut
from tests.benchmarks.meters import quiet
from tests.benchmarks.stage import dealt, play
from tests.support.signals import frozen

AT_ONCE = 2000
BID_SECONDS = 2


async def burst(stage, rounds):
    """The worker is frozen until every round is due, and has seen none of the games."""
    for _ in range(rounds):
        games = await _tables(stage, AT_ONCE)
        with frozen(stage.worker):
            await _bid(stage, games)
            await asyncio.sleep(BID_SECONDS + 0.1)
            await quiet(stage.pids)
            goal = await _entries(stage) + AT_ONCE
            began = time.perf_counter()
        while await _entries(stage) < goal:
            await asyncio.sleep(0.01)
        yield "2,000 rounds due at once: seconds to close all", time.perf_counter() - began
        for game in games:
            await _closing(stage, game)


async def lone(stage, rounds):
    for game in await _tables(stage, 4 * rounds):
        await _bid(stage, [game])
        streams = await stage.streams(game)
        await streams[0].reach(game.state.position + 1)
        late = 1000 * streams[0].arrived - (await _closing(stage, game))[0]
        yield "A lone round: ms from its deadline to a listener", late
        for stream in streams:
            stream.close()


async def staggered(stage, how_many):
    """Rounds that fall due one after another, and how many milliseconds late each closes."""
    games = await _tables(stage, how_many)
    for game in games:
        await _bid(stage, [game])
        await asyncio.sleep(0.05)
    await asyncio.sleep(BID_SECONDS + 1)
    return [(await _closing(stage, game))[1] for game in games]


def _tables(stage, how_many):
    return stage.games(how_many, ["quest"], timers={"bid": BID_SECONDS})


async def _bid(stage, games):
    scripts = [game.commands(4 + 3) for game in games]  # after four objectives
    await play(stage.backstage, [[r for script in lane for r in script] for lane in dealt(scripts)])


async def _entries(stage):
    """How many have been appended. Redis answers only once they are on disk."""
    redis = stage.service.redis
    report = await redis.on((await redis.primaries())[0], "INFO", "commandstats")
    return int(report.partition(b"cmdstat_xadd:calls=")[2].partition(b",")[0])


async def _closing(stage, game):
    """The deadline, and how late its entry was. It fails unless the round timed out."""
    stored, position = await stage.service.games.open(game.id), game.state.position
    (record,) = await stored.records(position, position + 1)
    (deadline,) = [event.deadline for event in record.entry.events if type(event) is TimedOut]
    return deadline, record.entry.at - deadline
