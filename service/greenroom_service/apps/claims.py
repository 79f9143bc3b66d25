"""Which seat a request for a match is trying for, so that no retry can take a second one."""

from collections.abc import Mapping
from typing import NamedTuple

from greenroom_service.apps.keys import of_app
from greenroom_service.apps.lobbies import CLAIM
from greenroom_service.apps.repeats import KEPT_SECONDS
from greenroom_service.redis.client import Redis, Script
from greenroom_service.store.drafts import KEY_BYTES, RequestHashes

_SWAP = Script(__package__, "swap")


class Claim(NamedTuple):
    """The request may join this game straight after this position, and nowhere else."""

    name: str  # from the request's key
    body: str  # a keyed hash
    game: str = ""  # none yet
    position: int = 0

    def __str__(self) -> str:
        return " ".join(map(str, self)) if self.game else ""


async def read(redis: Redis, app: str, request_hash: bytes) -> tuple[Claim, bool]:
    """The request's claim, and whether it was made with the same body."""
    several = isinstance(request_hash, RequestHashes) and request_hash.under.values()
    for one in several or [request_hash]:
        blank = _blank(one)
        if stored := await redis.call("GET", _key(app, blank)):
            claim = _parse(stored.decode())
            return claim, claim.body == blank.body
    return _blank(request_hash), True


async def move(redis: Redis, app: str, claim: Claim, game: str, position: int) -> Claim | None:
    """None if a repeat of the request moved it first."""
    moved = claim._replace(game=game, position=position)
    return moved if await swap(redis, _key(app, claim), str(claim), str(moved)) else None


async def has_moved(redis: Redis, app: str, claim: Claim) -> bool:
    stored: bytes = await redis.call("GET", _key(app, claim)) or b""
    return stored.decode() != str(claim)


async def drop(redis: Redis, app: str, matching: Mapping[str, str]) -> None:
    """Deletes the claims among a game's fields, but for those that have moved on."""
    for field, stored in matching.items():
        if field.startswith(CLAIM):
            await swap(redis, _key(app, _parse(stored)), stored, "")


async def swap(redis: Redis, key: str, old: str, new: str) -> bool:
    return bool(await redis.run(_SWAP, (key,), old, new, KEPT_SECONDS))


def _blank(request_hash: bytes) -> Claim:
    return Claim(request_hash[:KEY_BYTES].hex(), request_hash[KEY_BYTES:].hex())


def _parse(stored: str) -> Claim:
    name, body, game, position = stored.split()
    return Claim(name, body, game, int(position))


def _key(app: str, claim: Claim) -> str:
    return of_app(app, f"claim:{claim.name}")
