"""What a match costs as the number of open lobbies grows."""

import asyncio
import json
import os
from itertools import count

from greenroom_service.apps.lobbies import POOL
from greenroom_service.http.creation import creation, new_game_reader
from tests.apps.backend import Backend
from tests.benchmarks import wire
from tests.benchmarks.meters import metered
from tests.benchmarks.stage import LANES, play

SIZES = (100, 10_000)
TABLES, BATCHES = 25, 4  # the lobbies that a batch fills are replaced before the next
GAME = {"ruleset": "quest", "seats": 3, "pace": "daily", "company": "strangers"}


async def matching(stage, rounds):
    """The lobbies are all in the pool that is asked for, and the measured process has seen none."""
    app, numbers = await asyncio.to_thread(Backend, stage.stagehand), count()

    pools = {size: await _pool(stage, app, str(size)) for size in SIZES}
    for size, pool in pools.items():
        await _open_lobbies(stage.service, app.id, pool, size - 1)
    for _ in range(rounds):
        for size, pool in pools.items():
            seconds = 0
            for _ in range(BATCHES):
                requests = [_request(app, str(size), next(numbers)) for _ in range(3 * TABLES)]
                async with metered([stage.api, stage.redis]) as cost:
                    await play(stage.port, [requests])
                seconds += cost.cpu
                await _open_lobbies(stage.service, app.id, pool, TABLES)
            each = 1000 * seconds / (3 * TABLES * BATCHES)
            yield f"A match, with {size:,} lobbies open: ms of CPU in the API and Redis", each


def _request(app, pool, number):
    body = {"user": f"u{number}", "name": f"N{number}", "game": GAME, "pool": pool}
    return wire.request("POST", "/v1/app/matches", app.key, json.dumps(body).encode())


async def _pool(stage, app, name):
    """Its name in Redis, from the first lobby that the route makes for it."""
    first = await asyncio.to_thread(app.match, "first", game=GAME, pool=name)
    return (await stage.service.games.open(first["id"])).matching[POOL]


async def _open_lobbies(service, app, pool, how_many):
    """Empty ones, made directly, since the route makes no lobby while it has one to fill."""
    asked, _ = new_game_reader(service.catalog).read(json.dumps(GAME).encode())
    for start in range(0, how_many, LANES):
        ids = [os.urandom(12).hex() for _ in range(min(LANES, how_many - start))]
        commands = [creation(service, asked, [], id, app) for id in ids]
        await asyncio.gather(
            *(service.games.create(c, [], matching={POOL: pool}) for c in commands)
        )
