import asyncio
import time

import pytest
import uvloop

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


@pytest.mark.parametrize("turns", [1, 5, 6])
def test_a_process_that_was_held_up_does_not_stop(own_store, monkeypatch, turns):
    """Redis's answer and the end of the wait for it then come in one turn of the loop."""
    monkeypatch.setattr("greenroom_service.redis.subscription.PING_SECONDS", 0.1)

    async def goes_on():
        heard = asyncio.Queue()
        redis = Redis(topology.parse(own_store.url))
        subscription = Subscription(redis, lambda channel, _: heard.put_nowait(channel))
        subscription.add("gr:news")
        running = asyncio.create_task(subscription.run())
        await heard.get()
        subscription.add("gr:more")
        for _ in range(turns):
            await asyncio.sleep(0)
        time.sleep(0.3)
        await asyncio.wait([running], timeout=0.1)
        return not running.done()

    assert uvloop.run(goes_on())
