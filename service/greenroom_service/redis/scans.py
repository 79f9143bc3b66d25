"""Scans that miss nothing, though Redis restarts, fails over or moves slots meanwhile.

A cursor means something only to the process that gave it out. Another would take it, and skip keys.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from math import inf
from time import monotonic
from typing import Any, TypeVar

from greenroom_service.redis.client import Redis, Script
from greenroom_service.redis.link import Unavailable
from greenroom_service.redis.topology import Address

PATIENCE_SECONDS = 30  # long enough for a failover
_SCAN = Script(__package__, "scan")

T = TypeVar("T")


async def patiently(attempt: Callable[[], Awaitable[T]]) -> T:
    give_up = inf
    while True:
        try:
            return await attempt()
        except Unavailable:
            give_up = min(give_up, monotonic() + PATIENCE_SECONDS)
            if monotonic() > give_up:
                raise
            await asyncio.sleep(0.5)


async def scan(redis: Redis, pattern: str) -> AsyncIterator[str]:
    """Every key that matches, on every primary."""
    for key in await patiently(partial(_every_key, redis, pattern)):
        yield key.decode(errors="replace")


async def pages_of(
    redis: Redis, command: str, key: str
) -> AsyncIterator[list[tuple[bytes, bytes]]]:
    """By HSCAN or ZSCAN. An item may come twice."""

    async def ask(cursor: bytes) -> Any:
        return await patiently(partial(redis.run, _SCAN, (key,), command, cursor, "COUNT", 1000))

    async for flat in _pages(ask):
        yield list(zip(flat[::2], flat[1::2], strict=True))


async def _every_key(redis: Redis, pattern: str) -> set[bytes]:
    async def ask(address: Address, cursor: bytes) -> Any:
        asked = ("SCAN", cursor, "MATCH", pattern, "COUNT", 2000)
        return await redis.on(address, "EVAL", _SCAN.source, 0, *asked)

    found: set[bytes] = set()
    before = await _slots(redis)
    for address in before:
        async for page in _pages(partial(ask, address)):
            found.update(page)
    if await _slots(redis) != before:
        raise Unavailable("Its primaries or their slots changed while it was being read.")
    return found


async def _slots(redis: Redis) -> dict[Address, list[bytes]]:
    """Each primary, with the slots that it says it has. A scan can miss a key that is moving."""
    slots: dict[Address, list[bytes]] = {address: [] for address in await redis.primaries()}
    if redis.topology.kind == "cluster":
        redis.doubt_primaries()
        for address in slots:
            nodes = [
                node.split() for node in (await redis.on(address, "CLUSTER", "NODES")).splitlines()
            ]
            slots[address] = next(node[8:] for node in nodes if b"myself" in node[2])
            if any(slot.startswith(b"[") for slot in slots[address]):
                raise Unavailable("Slots are moving. Try again once the cluster has settled.")
    return slots


async def _pages(ask: Callable[[bytes], Awaitable[Any]]) -> AsyncIterator[list[bytes]]:
    cursor, giver = b"0", None
    while True:
        run, (following, page) = await ask(cursor)
        if cursor != b"0" and run != giver:
            cursor = b"0"
            continue
        yield page
        if following == b"0":
            return
        cursor, giver = following, run
