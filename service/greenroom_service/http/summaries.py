"""A game as an app's listings show it, with all that a home screen needs."""

from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from greenroom_events.game.play import AnyState
from greenroom_events.game.reserve import own_deadline
from greenroom_events.game.state import Prompt, Result, Seat
from greenroom_events.log.messages import Value
from greenroom_events.log.values import Instant, Text
from greenroom_projections.game.entries import EntryShown
from greenroom_projections.game.view import prompt_shown
from greenroom_service.apps import metadata, rematches
from greenroom_service.apps.indexes import awaited
from greenroom_service.http.call import Call
from greenroom_service.live.pages import Cursor, Page, read_page
from greenroom_service.store.game import StoredGame

NEWS_ENTRIES = 10


class SeatSummary(Value):
    """`user` is null for a bot, for a guest who came by invite, and after erasure.

    `last_acted` is the position of its last entry, but for pauses and the moves of its orders.
    """

    seat: int
    name: Text
    user: str | None
    bot: str | None
    left: bool
    resigned: bool
    last_acted: int


class UserSummary(Value):
    """The game from one user's side. `deadline` is their own, and null unless it is their move.

    `unread` counts the entries since `last_acted`. `news` has the last ten of them, as a spectator
    sees them, and comes with `with=news`.
    """

    seat: int
    your_move: bool
    deadline: Instant | None
    last_acted: int
    unread: int
    news: list[EntryShown] | UnsetType = UNSET


class GameSummary(Value):
    """The public outline of a game, and your `metadata`. `updated` is the time of its last entry.

    `you` is null unless the request named a `user` who has a seat in the game now.
    """

    id: str
    ruleset: str
    title: Text | None
    status: str
    position: int
    sandbox: bool
    created: Instant
    updated: Instant
    seat_count: int
    seats: list[SeatSummary]
    prompt: Prompt | None
    result: Result | None
    pace: str
    preset: str
    company: str
    rematch: str | None
    metadata: Any
    you: UserSummary | None


async def summary(call: Call, id: str, user: str | None, with_news: bool) -> bytes:
    stored = await call.service.games.open(id)
    state, game = stored.state, stored.state.game
    seats = [
        SeatSummary(
            s.seat,
            s.name,
            stored.users.get(s.player),
            s.bot,
            s.left,
            s.resigned,
            state.acted[s.seat],
        )
        for s in game.seats
    ]
    own = [s for s in game.seats if user and s.token and stored.users.get(s.player) == user]
    found = GameSummary(
        id,
        game.created.ruleset,
        game.title,
        game.status,
        state.position,
        game.created.script is not None,
        Instant(state.created_at),
        Instant(state.at),
        game.created.seats,
        seats,
        prompt_shown(game),
        game.result,
        game.terms.pace,
        game.terms.preset,
        game.terms.company,
        await rematch_of(call, stored),
        msgspec.Raw(await metadata.read(call.service.redis, stored.keys) or b"null"),
        await _user_summary(stored, state, own[0], with_news) if own else None,
    )
    return await stored.render(found, keep=True)


async def rematch_of(call: Call, stored: StoredGame) -> str | None:
    game = stored.state.game
    if game.status != "ended" or rematches.is_logged(stored):
        return game.rematch
    id = rematches.next_id(stored)
    return id if await call.exists(id) else None


async def _user_summary(
    stored: StoredGame, state: AnyState, seat: Seat, with_news: bool
) -> UserSummary:
    moves, acted, head = seat in awaited(state), state.acted[seat.seat], state.position
    news: Any = [] if with_news else UNSET
    page = Page([], Cursor(max(acted, head - NEWS_ENTRIES), b""))
    while with_news and page.end.position < head:
        page = await read_page(stored, (), page.end, head, True, page.state)
        news += map(msgspec.Raw, page.entries)
    deadline = own_deadline(state.game, seat) if moves else None
    return UserSummary(seat.seat, moves, deadline, acted, head - acted, news)
