"""An app's index is a sorted set in each partition, whose labels are a time and then a game's id.

Every score is 0, so Redis orders the labels as text, and the last one read is a cursor.
"""

import asyncio
from collections.abc import Callable, Sequence

from greenroom_service.apps.keys import AppKeys
from greenroom_service.redis.client import Redis, Script

NEVER = 16**12 - 1
_PAGE = Script(__package__, "page")

Filings = set[tuple[str, str]]  # indexes, each with a game's label there


def label(time: int, game: str) -> str:
    return f"{time:012x}{game}"


def game_of(label: str) -> str:
    return label[12:36]


async def read_page(
    redis: Redis,
    partitions: Sequence[AppKeys],
    indexes: Callable[[AppKeys], Sequence[str]],
    after: str | None,
    limit: int,
    *,
    latest_first: bool,
) -> tuple[list[str], str | None]:
    """A page of the labels that are on every one of the indexes, and the next page's cursor."""
    pages = await asyncio.gather(
        *(
            redis.run(_PAGE, indexes(keys), after or "", limit + 1, int(latest_first))
            for keys in partitions
        )
    )
    labels = sorted((found.decode() for page in pages for found in page), reverse=latest_first)
    return labels[:limit], labels[limit - 1] if len(labels) > limit else None
