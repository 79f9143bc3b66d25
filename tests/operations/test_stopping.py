import asyncio

import pytest

from greenroom_service.redis import topology
from greenroom_service.redis.client import Redis
from greenroom_service.redis.subscription import Subscription


@pytest.mark.parametrize("turns", range(12))
def test_a_process_stops_whenever_it_is_told_to_as_it_loses_redis(own_store, turns):
    """A stop that met the loss in the same turn of the loop was once taken for part of it."""

    async def stops():
        redis = Redis(topology.parse(f"{own_store.url}?client_name=stopping"))
        heard = asyncio.Event()
        subscription = Subscription(redis, lambda *_: heard.set())
        subscription.add("gr:news")
        running = asyncio.create_task(subscription.run())
        await heard.wait()
        for client in own_store.client.client_list():
            if client["name"] == "stopping":
                own_store.client.client_kill_filter(_id=client["id"])
        heard.clear()
        for _ in range(turns):
            await asyncio.sleep(0)
        running.cancel()
        again = asyncio.create_task(heard.wait())
        await asyncio.wait([running, again], return_when=asyncio.FIRST_COMPLETED)
        return running.cancelled()

    assert asyncio.run(stops())
