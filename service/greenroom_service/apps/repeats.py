"""Idempotency for an app's requests that append to no one game's log."""

from collections.abc import Awaitable, Callable

import msgspec
from msgspec.structs import replace

from greenroom_service.apps.keys import of_app
from greenroom_service.service import Service
from greenroom_service.store.orders import KEY_BYTES, KeyReused

KEPT_SECONDS = 30 * 24 * 3600


class Begun(msgspec.Struct, frozen=True):
    """What the first request found, from which it and every repeat make the same reply."""

    body: bytes  # a keyed hash
    at: int
    number: int
    done: bool = False


async def once(
    service: Service, app: str, mark: bytes, number: int, work: Callable[[Begun], Awaitable[None]]
) -> Begun:
    """A repeat runs `work` again only if the first has not finished, and with the same `Begun`."""
    begun = Begun(mark[KEY_BYTES:], service.clock.now(), number)
    if not mark:
        await work(begun)
        return begun
    redis, key = service.redis, of_app(app, f"repeat:{mark[:KEY_BYTES].hex()}")
    packed = msgspec.json.encode(begun)
    if first := await redis.call("SET", key, packed, "NX", "GET", "EX", KEPT_SECONDS):
        begun = msgspec.json.decode(first, type=Begun)
    if begun.body != mark[KEY_BYTES:]:
        raise KeyReused
    if not begun.done:
        await work(begun)
        done = msgspec.json.encode(replace(begun, done=True))
        await redis.call("SET", key, done, "EX", KEPT_SECONDS)
    return begun
