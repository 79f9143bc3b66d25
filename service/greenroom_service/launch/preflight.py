"""Checking, before serving, that Redis will keep what it is given."""

import asyncio

from redis.exceptions import NoPermissionError, RedisError, ResponseError

from greenroom_service.redis import topology
from greenroom_service.redis.client import IN_A_CLUSTER, Redis
from greenroom_service.redis.link import Unavailable
from greenroom_service.redis.topology import Address
from greenroom_service.service import open_service
from greenroom_service.settings import Settings, StartupError
from greenroom_service.store.keys import GAME_CHANNEL, WAKE_CHANNEL


def check(settings: Settings) -> list[str]:
    """Raises `StartupError` if serving would be wrong, and returns warnings otherwise."""
    _check_queue(settings)
    return asyncio.run(_check_store(settings))


def _check_queue(settings: Settings) -> None:
    queue = topology.parse(settings.queue_url or settings.redis_url)
    if queue.kind == "cluster" and settings.workers:
        raise StartupError("rq can't use a Redis Cluster. Give --queue-url a Redis of its own.")
    if settings.queue_url and settings.workers:
        try:
            with queue.client() as client:
                client.ping()
        except RedisError as error:
            raise StartupError(f"Can't use the queue's Redis at {queue.place}: {error}") from None


async def _check_store(settings: Settings) -> list[str]:
    async with open_service(settings) as service:
        redis = service.redis
        warnings = []
        try:
            for node in await redis.primaries():
                warnings += await _check_node(redis, node)
        except (Unavailable, RedisError) as error:
            raise StartupError(f"Can't use Redis at {redis.topology.place}: {error}") from None
        if redis.topology.kind != "single" and not settings.replicas:
            warnings.append("With --replicas 0, a failover can lose moves that were acknowledged.")
        return list(dict.fromkeys(warnings))


async def _check_node(redis: Redis, node: Address) -> list[str]:
    lines = (await redis.on(node, "INFO")).decode().splitlines()
    info = dict(line.split(":", 1) for line in lines if ":" in line)
    if int(info["redis_version"].split(".")[0]) < 7:
        raise StartupError(f"Redis {info['redis_version']} is too old. Use Redis 7+ or Valkey.")
    if info.get("cluster_enabled") == "1" and redis.topology.kind != "cluster":
        raise Unavailable(IN_A_CLUSTER)
    if (policy := info["maxmemory_policy"]) != "noeviction":
        raise StartupError(
            f"Redis may evict games (maxmemory-policy is {policy}). Set it to noeviction."
        )
    # An append publishes last, so without this right it would take effect and then fail.
    try:
        for channel in (WAKE_CHANNEL, GAME_CHANNEL):
            await redis.on(node, "PUBLISH", channel, "")
    except NoPermissionError:
        raise StartupError("This Redis user may not publish. Give it the channels &gr:*.") from None
    if info["aof_enabled"] != "1":
        return ["Redis is not durable: set appendonly yes and appendfsync always."]
    try:
        _, fsync = await redis.on(node, "CONFIG", "GET", "appendfsync")
    except ResponseError:
        return ["Redis may not be durable: it won't say whether appendfsync is always."]
    if fsync != b"always":
        return [f"Redis is not durable: appendfsync is {fsync.decode()}. Set it to always."]
    return []
