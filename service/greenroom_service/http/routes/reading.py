"""Reading a game: its view at any position, and its log."""

import asyncio
from contextlib import suppress
from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from greenroom_events.log.entry import By
from greenroom_events.log.messages import Value
from greenroom_events.refusals import Forbidden, Refused
from greenroom_projections.game.entries import EntryShown, known_seats, narrow, own_seat
from greenroom_projections.game.moves import Moves, moves
from greenroom_projections.game.texts import Wanted, render
from greenroom_projections.game.view import View, view
from greenroom_service.access.callers import NotFound, recognise
from greenroom_service.http.call import AsUser, Call
from greenroom_service.http.operations import operation
from greenroom_service.http.replies import Reply, tagged
from greenroom_service.store.game import StoredGame

LONGEST_WAIT = 60
ENTRIES_PER_REQUEST = 50  # a read that folds or sends this many counts as one more request

After = Annotated[int, Meta(ge=0, description="The last position that you have.")]


class AsSeat(AsUser, frozen=True, kw_only=True):
    seat: (
        Annotated[
            int,
            Meta(
                ge=0,
                description="See as this seat did: your own, or any once the game has ended, "
                "or any for an arbiter who has sent `look`.",
            ),
        ]
        | UnsetType
    ) = UNSET


class ViewQuery(AsSeat, frozen=True, kw_only=True):
    at: Annotated[int, Meta(ge=0, description="A past position.")] | UnsetType = UNSET


class LogQuery(AsSeat, frozen=True, kw_only=True):
    after: After = 0
    limit: Annotated[int, Meta(ge=1, le=1000, description="The most entries to give.")] = 100
    wait: Annotated[
        float, Meta(ge=0, le=LONGEST_WAIT, description="Seconds to wait if there is nothing new.")
    ] = 0


class LogPage(Value):
    """Entries in order. With `more`, ask again after the last of them."""

    entries: list[EntryShown]
    more: bool


_NOW = ViewQuery()


@operation(
    "GET",
    "/v1/games/{id}",
    query=ViewQuery,
    reply=View,
    errors=(304, 403, "no_such_position", "no_such_seat"),
)
async def get_view(call: Call) -> Reply:
    """See the game.

    The view is all that a client needs: what is on the table, who is awaited and until when, and
    what you may send. Send its ETag back as If-None-Match to get 304 if nothing has changed.
    """
    game, by = await call.open_game()
    query = call.parameters(ViewQuery) if call.scope["query_string"] else _NOW
    viewer, state = viewer_of(game, by, query), game.state
    if query.at is not UNSET:
        require_position(game, query.at)
        await call.spend(2)
        state = await game.state_at(query.at)
    own = query.at is UNSET and viewer == by
    seen = view(game.presenter, state, viewer, own and game.out_of_pauses(by, state))
    body = await game.render(seen, keep=True)
    return tagged(body, call.header(b"if-none-match"))


@operation("GET", "/v1/games/{id}/moves", query=AsUser, reply=Moves, errors=(304, 403))
async def get_moves(call: Call) -> Reply:
    """Get a form for each move that you may make.

    With these a client needs no rules: it shows the `question`, draws each `schema`, and sends what
    the player fills in to the game's commands.
    """
    game, by = await call.open_game()
    await call.spend()
    state, words = game.state, Wanted(game.words)
    spent = game.out_of_pauses(by, state)
    found = moves(game.presenter, state, by, words, spent)
    if words.missing:
        found = moves(game.presenter, state, by, await game.words_for(words.missing), spent)
    return tagged(render(found, {}), call.header(b"if-none-match"))


@operation(
    "GET",
    "/v1/games/{id}/log",
    query=LogQuery,
    reply=LogPage,
    errors=(403, "no_such_seat", "log_diverged"),
)
async def get_log(call: Call) -> Reply:
    """Read the log, as far as you may know it.

    Positions count from 1 with no gaps, and are the same for everyone. With `wait` this is a long
    poll, which answers as soon as there is an entry after `after`.
    """
    caller = await call.caller()
    query = call.parameters(LogQuery)
    game = await call.service.games.open(call.game_id)
    viewer = viewer_of(game, recognise(game, caller), query)
    require_cursor(game, query.after)
    if query.wait and query.after == game.state.position:
        with call.listen(game) as (_, listener), suppress(TimeoutError):
            async with asyncio.timeout(query.wait):
                while query.after == game.state.position and not listener.dismissed:
                    await listener.wait()
        await call.service.apps.require_current(caller)
        viewer = viewer_of(game, recognise(game, caller), query)
    head = game.state.position
    until = min(head, query.after + query.limit)
    await call.spend((until - query.after) // ENTRIES_PER_REQUEST)
    records = await game.records(query.after, until)
    entries = [narrow(record, own_seat(viewer), game.seed) for record in records]
    return Reply(await game.render(LogPage(entries, until < head)))


def viewer_of(game: StoredGame, by: By, query: AsSeat) -> By:
    """Whom the caller asked to see as, if they may."""
    if query.seat is UNSET:
        return by
    if query.seat >= game.state.game.created.seats:
        raise NotFound("no_such_seat", "This game has no such seat.")
    if query.seat not in known_seats(game.state.game, by):
        raise secrets_closed(by)
    return By("player", query.seat)


def secrets_closed(by: By) -> Forbidden:
    if by.role == "arbiter":
        return Forbidden("Send `look` first, which tells the table.", "look_first")
    return Forbidden("Until the game ends, a seat's secrets are for its player alone.")


def require_position(game: StoredGame, position: int) -> None:
    if not 1 <= position <= game.state.position:
        raise NotFound("no_such_position", f"Positions run from 1 to {game.state.position}.")


def require_cursor(game: StoredGame, after: int) -> None:
    if after > game.state.position:
        raise Refused(
            "log_diverged",
            f"The log ends at position {game.state.position}, before your cursor. Read the view "
            "again, and keep any receipt that you hold for a later position.",
        )
