"""One of an app's users: their record, and all that is held about them."""

import logging
from collections import Counter
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, UnsetType

from greenroom_events.log.messages import Value
from greenroom_events.log.values import Instant, Text
from greenroom_events.refusals import UnknownRules
from greenroom_projections.game.entries import EntryShown
from greenroom_projections.game.orders import DroppedOrder, own_orders
from greenroom_projections.game.texts import render
from greenroom_service.apps import lobbies, records
from greenroom_service.apps.keys import AppKeys
from greenroom_service.apps.labels import game_of, read_page
from greenroom_service.apps.user_data import own_entries
from greenroom_service.http.call import Call
from greenroom_service.http.downloads import ENTRIES_PER_REQUEST
from greenroom_service.http.operations import operation
from greenroom_service.http.replies import Reply
from greenroom_service.http.routes.apps import APP_ONLY, User, app_of
from greenroom_service.http.routes.reports import ReportMade
from greenroom_service.store import refusals, reports
from greenroom_service.store.damage import NoSuchGame, Unreadable
from greenroom_service.store.game import StoredGame
from greenroom_service.store.refusals import Refusal

# A page of a user's data ends once it has read this many entries, or holds about this many bytes.
PAGE_ENTRIES, PAGE_BYTES = 2_000, 500_000

logger = logging.getLogger(__name__)


class RecordQuery(msgspec.Struct, frozen=True, kw_only=True):
    user: User


class UserDataQuery(RecordQuery, frozen=True, kw_only=True):
    cursor: (
        Annotated[str, Meta(pattern="^[0-9a-f]{42}$", description="The last page's `next`.")]
        | UnsetType
    ) = UNSET
    limit: Annotated[int, Meta(ge=1, le=200, description="The most games to return.")] = 50


class GameCounts(Value):
    """A started game is `played` once it is over for the user, and `playing` until then.

    `left` is by walking out or being replaced. `ejected` counts lobbies too.
    """

    played: int
    won: int
    resigned: int
    ejected: int
    left: int
    playing: int


class UserRecord(GameCounts):
    """A user's games in all, and for each ruleset that they have sat down to."""

    by_ruleset: dict[str, GameCounts]


class SeatHeld(Value):
    """One spell in a seat. `lost_at` is a position, and null while the user still has the seat.

    `avoid` is kept only until the game starts.
    """

    seat: int
    player: int
    lost_at: int | None
    how_lost: str | None
    orders: dict[str, Any]
    dropped_orders: list[DroppedOrder]
    avoid: list[str]
    reports: list[ReportMade]
    refusals: list[Refusal]


class UserGame(Value):
    """`entries` are those that the user made or had a secret in, and those that took their seat.

    A long game goes on over the next page, where `seats` is empty.
    """

    id: str
    ruleset: str
    title: Text | None
    status: str
    created: Instant
    seats: list[SeatHeld]
    entries: list[EntryShown]


class UserDataPage(Value):
    """`next` is null on the last page. `unreadable` has the ids of any games that can't be read."""

    user: str
    games: list[UserGame]
    unreadable: list[str]
    next: str | None


@operation("GET", "/v1/app/record", credentials=APP_ONLY, query=RecordQuery, reply=UserRecord)
async def get_record(call: Call) -> Reply:
    """Count a user's games.

    It covers the games that the server holds, so a purged game no longer counts.
    """
    service, app, user = call.service, await app_of(call), call.parameters(RecordQuery).user
    tally = await records.tally(service.redis, service.games, app, user, call.spend)
    facts, totals = GameCounts.__struct_fields__, Counter[str]()
    for (_, fact), count in tally.items():
        totals[fact] += count
    by_ruleset = {
        ruleset: GameCounts(*(tally[ruleset, fact] for fact in facts))
        for ruleset, _ in sorted(tally)
    }
    counts = {fact: totals[fact] for fact in facts}
    return Reply(render(UserRecord(**counts, by_ruleset=by_ruleset), {}))


@operation(
    "GET", "/v1/app/user-data", credentials=APP_ONLY, query=UserDataQuery, reply=UserDataPage
)
async def get_user_data(call: Call) -> Reply:
    """Get all that is held about a user.

    It has every game in which they have or once had a seat, oldest first, with their own secrets
    and nobody else's. Send `next` as `cursor` until that is null.
    """
    service, app, query = call.service, await app_of(call), call.parameters(UserDataQuery)
    # A cursor is a game's label, and how far its log has been read, or 0 if to its end.
    label, after = (query.cursor[:36], int(query.cursor[36:], 16)) if query.cursor else ("", 0)
    labels, more = await read_page(
        service.redis,
        AppKeys.all(app, service.games.partitions),
        lambda keys: [keys.games_of(query.user)],
        label,
        query.limit,
        latest_first=False,
    )
    waiting = ([(label, after)] if after else []) + [(found, 0) for found in labels]
    games: list[Any] = []
    unreadable, left = [], _Allowance()
    while waiting and left.remains and len(games) < query.limit:
        label, start = waiting.pop(0)
        after = 0
        try:
            stored = await service.games.open(game_of(label))
            if stored.state.game.created.app == app and query.user in stored.users.values():
                game, after = await _user_game(call, stored, query.user, start, left)
                games.append(msgspec.Raw(game))
        except NoSuchGame:
            pass
        except (Unreadable, UnknownRules) as error:
            logger.error("%s", error)
            unreadable.append(game_of(label))
    cursor = f"{label}{after:06x}" if after or waiting or more else None
    return Reply(render(UserDataPage(query.user, games, unreadable, cursor), {}))


class _Allowance:
    entries, size = PAGE_ENTRIES, PAGE_BYTES

    @property
    def remains(self) -> bool:
        return self.entries > 0 and self.size > 0


async def _user_game(
    call: Call, stored: StoredGame, user: str, after: int, left: _Allowance
) -> tuple[bytes, int]:
    """As JSON, with the position to go on from, or 0."""
    state, game, entries = stored.state, stored.state.game, []
    players = {p for p, known in stored.users.items() if known == user and p < game.players}
    seats = [] if after else [await _seat_held(call, stored, player) for player in sorted(players)]
    while after < state.position and left.remains:
        stretch = await own_entries(stored, players, after, state.position)
        await call.spend(1 + (stretch.end - after) // ENTRIES_PER_REQUEST)
        left.entries, left.size = left.entries - (stretch.end - after), left.size - stretch.size
        entries += stretch.entries
        after = stretch.end
    created = Instant(state.created_at)
    shown = UserGame(
        stored.id, game.created.ruleset, game.title, game.status, created, seats, entries
    )
    return await stored.render(shown), after if after < state.position else 0


async def _seat_held(call: Call, stored: StoredGame, player: int) -> SeatHeld:
    matching = await stored.read_hash(stored.keys.matching)
    made = reports.unpack((await stored.read_hash(stored.keys.reports)).values())
    refused = await refusals.read(call.service.redis, stored.keys, f"player {player}")
    state = stored.state
    gone = next((gone for gone in state.game.departures if gone.player == player), None)
    seat = gone.seat if gone else next(s.seat for s in state.game.seats if s.player == player)
    orders, dropped = ({}, []) if gone else own_orders(stored.presenter, state, seat)
    return SeatHeld(
        seat,
        player,
        gone.position if gone else None,
        gone.how if gone else None,
        orders,
        dropped,
        sorted(user for who, user in lobbies.avoided(matching) if who == player),
        [ReportMade(Instant(r.at), r.position, r.reason) for r in made if r.player == player],
        refused,
    )
