"""How a user's games have gone for them.

An ended game files a label for each fact about each of its users. A game that has none, being
unfinished or under version 1 of the rules, is read when the record is asked for.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from greenroom_events.game.play import AnyGame, AnyState
from greenroom_events.refusals import UnknownRules
from greenroom_service.apps.keys import AppKeys
from greenroom_service.apps.labels import Filings, game_of, label
from greenroom_service.redis.client import Redis
from greenroom_service.store.damage import NoSuchGame, Unreadable
from greenroom_service.store.games import Games

# A label has its fact's place here instead of a time, so the order is part of the stored format.
FACTS = ("seated", "played", "won", "resigned", "ejected", "left", "playing")
AT_ONCE = 32


def facts(game: AnyGame, users: Mapping[int, str], user: str) -> set[str]:
    """A game is `played` once it is over for the user, however that came about."""
    found = {"seated"}
    for gone in game.departures:
        if users.get(gone.player) != user:
            continue
        if gone.how == "ejected":
            found.add("ejected")
        elif gone.started and not gone.resigned:
            found.add("left")
        if gone.started:
            found |= {"played", "resigned"} if gone.resigned else {"played"}
    for seat in game.seats:
        if users.get(seat.player) != user or seat.token is None or not game.started:
            continue
        found.add("played" if game.result or seat.resigned else "playing")
        if seat.resigned:
            found.add("resigned")
        if game.result and seat.seat in game.result.winners:
            found.add("won")
    return found


def filings(keys: AppKeys, state: AnyState, users: Mapping[int, str]) -> Filings:
    """Release 0.1.0 filed none, so none is expected of the games that it could have stored."""
    game = state.game
    if game.result is None or game.shared_rules == 1:
        return set()
    return {
        (keys.record(user), label(FACTS.index(fact), game.created.game) + game.created.ruleset)
        for user in set(users.values())
        for fact in facts(game, users, user)
    }


async def tally(
    redis: Redis, games: Games, app: str, user: str, spend: Callable[[int], Awaitable[None]]
) -> Counter[tuple[str, str]]:
    """By ruleset and fact. `spend` is told the cost, in requests, of the games to be read."""

    async def labels(indexes: list[str]) -> list[str]:
        pages = await asyncio.gather(*(redis.call("ZRANGE", index, 0, -1) for index in indexes))
        return [found.decode() for page in pages for found in page]

    async def read(id: str) -> list[tuple[str, str]]:
        with suppress(NoSuchGame, Unreadable, UnknownRules):
            stored = await games.open(id)
            game = stored.state.game
            return [(game.created.ruleset, fact) for fact in facts(game, stored.users, user)]
        return []

    partitions = AppKeys.all(app, games.partitions)
    filed = await labels([keys.record(user) for keys in partitions])
    listed = await labels([keys.games_of(user) for keys in partitions])
    counts = Counter((found[36:], FACTS[int(found[:12], 16)]) for found in filed)
    unfiled = list({*map(game_of, listed)}.difference(map(game_of, filed)))
    for start in range(0, len(unfiled), AT_ONCE):
        ids = unfiled[start : start + AT_ONCE]
        await spend(len(ids) // 8)
        for found in await asyncio.gather(*map(read, ids)):
            counts.update(found)
    return counts
