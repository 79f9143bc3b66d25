"""One feed of all the entries in an app's games.

Each partition numbers its own items, and a cursor is the last number read from each.
"""

import asyncio
import heapq
import hmac
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Container
from itertools import islice
from typing import NamedTuple

import msgspec

from greenroom_events.refusals import Malformed, Refused
from greenroom_service.apps.indexes import FEED_LENGTH
from greenroom_service.apps.keys import AppKeys
from greenroom_service.crypto.secret import ServerSecret
from greenroom_service.redis.client import Redis, Script
from greenroom_service.store.keys import Partitions

_FEED = Script(__package__, "feed")
_MAC_BYTES = 8
_SCAN = 1000
_REACH = FEED_LENGTH - 4096  # of a new cursor, which must not expire before it is used
_DISORDER_MS = 60_000  # far more than the times of items in one partition can be out of order


class Item(NamedTuple):
    at: int
    partition: int  # its place among the store's partitions
    number: int
    game: str
    position: int


class Feed:
    def __init__(
        self, redis: Redis, secret: ServerSecret, partitions: Partitions, app: str
    ) -> None:
        self._redis = redis
        self._secret = secret
        self._app = app
        self._partitions = AppKeys.all(app, partitions)

    async def start(self, *, now: bool) -> str:
        """A cursor for the present, or else for about the oldest item that is kept."""
        lasts = [last for last, _ in await self._read([0] * len(self._partitions), 1)]
        return self._seal(lasts if now else [max(0, last - _REACH) for last in lasts])

    async def after(self, cursor: str, limit: int) -> tuple[list[Item], str, bool]:
        """The next items, the cursor after them, and whether there are more."""
        numbers = self._open(cursor)
        pages = await self._read(numbers, limit + 1)
        for number, (last, _) in zip(numbers, pages, strict=True):
            # A cursor is ahead of the feed once Redis has been restored from a backup.
            if not 0 <= last - number <= FEED_LENGTH:
                raise Refused(
                    "cursor_expired",
                    "The feed no longer holds all that follows this cursor. Take a new one with "
                    "`start=now`, and then list your games to catch up.",
                )
        items = list(islice(heapq.merge(*(page for _, page in pages)), limit))
        for item in items:
            numbers[item.partition] = item.number
        for partition, (last, page) in enumerate(pages):
            if not page:  # whatever came after the cursor has been purged
                numbers[partition] = last
        return items, self._seal(numbers), sum(len(page) for _, page in pages) > limit

    async def _read(self, numbers: list[int], count: int) -> list[tuple[int, list[Item]]]:
        replies = await asyncio.gather(
            *(
                self._redis.run(_FEED, (keys.feed,), number, count)
                for keys, number in zip(self._partitions, numbers, strict=True)
            )
        )
        return [
            (last, [_item(partition, *row) for row in rows])
            for partition, (last, rows) in enumerate(replies)
        ]

    def _seal(self, numbers: list[int]) -> str:
        packed = msgspec.msgpack.encode(numbers)
        return urlsafe_b64encode(self._mac(packed) + packed).decode().rstrip("=")

    def _open(self, cursor: str) -> list[int]:
        try:
            sealed = urlsafe_b64decode(cursor + "==")
        except ValueError:
            sealed = b""
        mac, packed = sealed[:_MAC_BYTES], sealed[_MAC_BYTES:]
        if not hmac.compare_digest(mac, self._mac(packed)):
            detail = "`cursor` is not one that this app's feed gave out."
            raise Malformed("cursor", detail, "invalid_cursor")
        return msgspec.msgpack.decode(packed, type=list[int])

    def _mac(self, packed: bytes) -> bytes:
        count = str(len(self._partitions))
        return self._secret.derive("feed", self._app, count, packed.hex())[:_MAC_BYTES]


async def forget(redis: Redis, keys: AppKeys, games: Container[str], latest: int) -> None:
    """Takes out these games' items, none of which is from after `latest`."""
    number = 0
    while rows := await redis.call("XRANGE", keys.feed, f"(0-{number}", "+", "COUNT", _SCAN):
        items = [_item(keys.partition, *row) for row in rows]
        if doomed := [f"0-{item.number}" for item in items if item.game in games]:
            await redis.call("XDEL", keys.feed, *doomed)
        if items[-1].at > latest + _DISORDER_MS:
            return
        number = items[-1].number


def _item(partition: int, id: bytes, fields: list[bytes]) -> Item:
    _, game, _, position, _, at = fields
    return Item(int(at), partition, int(id.removeprefix(b"0-")), game.decode(), int(position))
