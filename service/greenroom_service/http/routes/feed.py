"""Following all of an app's games at once."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress
from time import monotonic
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from greenroom_events.log.messages import Value
from greenroom_events.refusals import UnknownRules
from greenroom_projections.game.entries import EntryShown
from greenroom_projections.game.texts import render
from greenroom_service.apps.feed import Feed, Item
from greenroom_service.http.call import Call
from greenroom_service.http.extras import described, extras
from greenroom_service.http.operations import operation
from greenroom_service.http.replies import Reply
from greenroom_service.http.routes.apps import APP_ONLY, app_of
from greenroom_service.http.routes.reading import ENTRIES_PER_REQUEST, LONGEST_WAIT, reading_cost
from greenroom_service.live.pages import Cursor, Diverged, Page, read_page
from greenroom_service.store.game import NoSuchGame, Unreadable

POLL_SECONDS = 0.25
WITH = ("words",)

logger = logging.getLogger(__name__)


class FeedQuery(msgspec.Struct, frozen=True, kw_only=True):
    cursor: (
        Annotated[str, Meta(max_length=20_000, description="The last reply's `cursor`.")]
        | UnsetType
    ) = UNSET
    start: Annotated[
        Literal["oldest", "now"], Meta(description="Where to begin if there is no `cursor`.")
    ] = "oldest"
    limit: Annotated[int, Meta(ge=1, le=500, description="The most to return.")] = 100
    wait: Annotated[
        float, Meta(ge=0, le=LONGEST_WAIT, description="Seconds to wait if there is nothing new.")
    ] = 0
    with_: Annotated[str, described(*WITH)] = msgspec.field(default="", name="with")


class FeedItem(Value):
    """An entry as a spectator sees it.

    `entry` is null only if the game's log is damaged, or this server lacks its rules.
    """

    game: str
    position: int
    entry: EntryShown | None


class FeedPage(Value):
    """Keep `cursor` once you have dealt with the items. If `more`, ask again at once."""

    items: list[FeedItem]
    cursor: str
    more: bool


@operation(
    "GET",
    "/v1/app/feed",
    credentials=APP_ONLY,
    query=FeedQuery,
    reply=FeedPage,
    errors=("invalid_cursor", "cursor_expired"),
)
async def get_feed(call: Call) -> Reply:
    """Follow all of your games.

    Every entry comes once, and each game's come in order. With `wait` this is a long poll.
    """
    service, app, query = call.service, await app_of(call), call.parameters(FeedQuery)
    with_words = "words" in extras(query.with_, *WITH)
    feed = Feed(service.redis, service.keyring, service.games.partitions, app)
    cursor = await feed.start(now=query.start == "now") if query.cursor is UNSET else query.cursor
    give_up = monotonic() + query.wait
    while True:
        items, after, more = await feed.after(cursor, query.limit)
        if items or monotonic() >= give_up or not await _still_wanted(call):
            break
        await app_of(call)  # each look counts against the rate limit, and needs a live key
    await call.spend(len(items) // 2)
    shown = await _shown(call, items, with_words)
    if len(shown) < len(items):
        # If a failover lost those entries, others will get their numbers, and must not be skipped.
        items, after, more = await feed.after(cursor, query.limit)
        shown = await _shown(call, items, with_words)
    return Reply(render(FeedPage(shown, after, more), {}))


async def _still_wanted(call: Call) -> bool:
    """Waits for the next look. False if the client has hung up, or the server is stopping."""
    with suppress(TimeoutError):
        async with asyncio.timeout(POLL_SECONDS):
            while (await call.receive())["type"] != "http.disconnect":
                pass
            return False
    return not call.api.hub.closing


async def _shown(call: Call, items: list[Item], with_words: bool) -> list[FeedItem]:
    """The feed holds only positions. Entries come from the logs, so erased text stays erased."""
    positions: defaultdict[str, list[int]] = defaultdict(list)
    for item in items:
        positions[item.game].append(item.position)
    found = await asyncio.gather(
        *(_entries(call, id, wanted, with_words) for id, wanted in positions.items())
    )
    entries = dict(zip(positions, found, strict=True))
    return [
        FeedItem(item.game, item.position, entries[item.game][item.position])
        for item in items
        if item.position in entries[item.game]
    ]


async def _entries(call: Call, id: str, positions: list[int], with_words: bool) -> dict[int, Any]:
    """By position, as JSON. A game that was purged just now has none."""
    try:
        game = await call.service.games.open(id)
        after, until = min(positions) - 1, min(max(positions), game.state.position)
        if with_words:
            await call.spend(reading_cost(game, after, until, with_words) // ENTRIES_PER_REQUEST)
        page, entries = Page([], Cursor(after, b"")), list[bytes]()
        while page.end.position < until:
            page = await read_page(game, (), page.end, until, with_words, page.state)
            entries += page.entries
    except (NoSuchGame, Diverged):
        return {}
    except UnknownRules:
        return dict.fromkeys(positions)
    except Unreadable as error:
        logger.error("%s", error)
        return dict.fromkeys(positions)
    return dict(enumerate(map(msgspec.Raw, entries), after + 1))
