"""Making every index and snapshot again from the logs."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from greenroom_service.apps.upkeep import clear_indexes
from greenroom_service.service import Service
from greenroom_service.store.game import NoSuchGame
from greenroom_service.store.keys import partition_of
from greenroom_service.upkeep.batches import (
    Report,
    every_game,
    for_each,
    indexes,
    pages_of,
    patiently,
)
from greenroom_service.upkeep.purging import removal
from greenroom_service.upkeep.replays import Replay


async def rebuild(service: Service, only: Sequence[str], report: Report) -> Counter[str]:
    """Each game changes in one step, so its timers never stop."""

    async def rebuild_one(id: str) -> str:
        replay = Replay(service, id)
        game = replay.game
        while True:
            try:
                await replay.read()
            except NoSuchGame:
                if only:
                    raise
                await service.games.at_head(game.keys, b"", removal(game))
                return "gone"
            if await service.games.at_head(game.keys, game.state.hash, replay.derived()):
                return "rebuilt"

    if not only:
        for partition in range(service.games.partitions):
            await patiently(partial(_clear_strays, service, partition))
        # Before the games are found, so that none is made in between and left out of them.
        await patiently(partial(clear_indexes, service))
    ids = only or await every_game(service, report)
    return await for_each(ids, rebuild_one, report, "Rebuilding", len(ids))


async def _clear_strays(service: Service, partition: int) -> None:
    """What no game's own rebuilding would reach."""
    redis, partitions = service.redis, service.games.partitions
    for index in indexes(partition):
        if await redis.call("TYPE", index) not in (b"zset", b"none"):
            await redis.call("UNLINK", index)
        async for page in pages_of(redis, "ZSCAN", index):
            for id, _ in page:
                if not id.isalnum() or partition_of(id.decode(), partitions) != partition:
                    await redis.call("ZREM", index, id)
