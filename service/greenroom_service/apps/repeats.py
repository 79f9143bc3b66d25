"""Idempotency for an app's requests that append to no one game's log."""

from collections.abc import Awaitable, Callable

import msgspec
from msgspec.structs import replace

from greenroom_service.apps.keys import of_app
from greenroom_service.redis.client import Redis
from greenroom_service.store.clock import Clock
from greenroom_service.store.drafts import KEY_BYTES, KeyReused, RequestHashes

KEPT_SECONDS = 30 * 24 * 3600


class FirstRequest(msgspec.Struct, frozen=True):
    """What the first request found, from which it and every repeat make the same reply."""

    body: bytes  # a keyed hash
    at: int
    number: int
    done: bool = False


async def once(
    redis: Redis,
    clock: Clock,
    app: str,
    request_hash: bytes,
    number: int,
    work: Callable[[FirstRequest], Awaitable[None]],
) -> FirstRequest:
    """A repeat runs `work` again only if the first has not finished, with the same argument."""
    if isinstance(request_hash, RequestHashes):
        used = [h for h in request_hash.under.values() if await redis.call("EXISTS", _key(app, h))]
        request_hash = used[0] if used else bytes(request_hash)
    first = FirstRequest(request_hash[KEY_BYTES:], clock.now(), number)
    if not request_hash:
        await work(first)
        return first
    key = _key(app, request_hash)
    packed = msgspec.json.encode(first)
    if stored := await redis.call("SET", key, packed, "NX", "GET", "EX", KEPT_SECONDS):
        first = msgspec.json.decode(stored, type=FirstRequest)
    if first.body != request_hash[KEY_BYTES:]:
        raise KeyReused
    if not first.done:
        await work(first)
        done = msgspec.json.encode(replace(first, done=True))
        await redis.call("SET", key, done, "EX", KEPT_SECONDS)
    return first


def _key(app: str, request_hash: bytes) -> str:
    return of_app(app, f"repeat:{request_hash[:KEY_BYTES].hex()}")
