"""Checking, before serving, that Redis will keep what it is given."""

import asyncio
import re
from contextlib import suppress

from redis.exceptions import NoPermissionError, RedisError, ResponseError

from greenroom_service.redis import topology
from greenroom_service.redis.client import IN_A_CLUSTER, Redis
from greenroom_service.redis.link import Unavailable
from greenroom_service.redis.room import NO_DISK, Room, megabytes, read_info
from greenroom_service.redis.topology import Address
from greenroom_service.service import open_service
from greenroom_service.settings import Settings, StartupError
from greenroom_service.store.keys import GAME_CHANNEL, WAKE_CHANNEL

# What each must be, for a move to be on disk before it is acknowledged.
DURABLE = {"appendfsync": "always", "no-appendfsync-on-rewrite": "no"}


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
    """A hosted Redis may leave anything out of INFO or CONFIG GET."""
    info = read_info(await redis.on(node, "INFO"))
    if re.match(r"[0-6]\.", version := info.get("redis_version", "")):
        raise StartupError(f"Redis {version} is too old. Use Redis 7+ or Valkey.")
    if info.get("cluster_enabled") == "1" and redis.topology.kind != "cluster":
        raise Unavailable(IN_A_CLUSTER)
    if (policy := info.get("maxmemory_policy")) not in ("noeviction", None):
        raise StartupError(
            f"Redis may evict games (maxmemory-policy is {policy}). Set it to noeviction."
        )
    # An append publishes last, so without this right it would take effect and then fail.
    try:
        for channel in (WAKE_CHANNEL, GAME_CHANNEL):
            await redis.on(node, "PUBLISH", channel, "")
    except NoPermissionError:
        raise StartupError("This Redis user may not publish. Give it the channels &gr:*.") from None
    warnings = await _durability(redis, node, info)
    if policy is None:
        warnings.append("Redis may evict games: it won't say if maxmemory-policy is noeviction.")
    room = Room.of(info)
    if not room.takes_new_games and room.limit != NO_DISK:  # which has been announced
        warnings.append(
            f"Redis holds {megabytes(room.used)} of the {megabytes(room.limit)} that it may, so it "
            "takes no new games. Raise its maxmemory (--redis-memory for the private one), "
            "or archive and purge ended games."
        )
    return warnings


async def _durability(redis: Redis, node: Address, info: dict[str, str]) -> list[str]:
    if info.get("aof_enabled") == "0":
        return ["Redis is not durable: set appendonly yes and appendfsync always."]
    wanted = DURABLE if "aof_enabled" in info else {"appendonly": "yes"} | DURABLE
    warnings, unknown = [], []
    for name, value in wanted.items():
        if (found := await _setting(redis, node, name)) is None:
            unknown.append(f"{name} is {value}")
        elif found != value:
            warnings.append(f"Redis is not durable: {name} is {found}. Set it to {value}.")
    if await _setting(redis, node, "aof-load-truncated") == "yes":
        warnings.append("Redis may keep half of a torn write. Set aof-load-truncated to no.")
    if unknown:
        warnings.append(f"Redis may not be durable: it won't say whether {' and '.join(unknown)}.")
    return warnings


async def _setting(redis: Redis, node: Address, name: str) -> str | None:
    with suppress(ResponseError):
        if reply := await redis.on(node, "CONFIG", "GET", name):
            return str(reply[1].decode())
    return None
