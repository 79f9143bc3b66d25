"""Seats at tables that the server picks: a rematch, or a game with strangers."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from greenroom_events import limits
from greenroom_events.game.seats import require_ended, taken
from greenroom_events.log.entry import HOST
from greenroom_events.log.messages import Request, Value
from greenroom_events.refusals import Forbidden
from greenroom_events.requests.reading import Reader
from greenroom_projections.game.texts import ERASED_TEXT, render
from greenroom_projections.proof.signatures import Receipt
from greenroom_service.access.callers import Unauthorized, recognise
from greenroom_service.access.quotas import Payer
from greenroom_service.apps import rematches
from greenroom_service.apps.seating import Newcomer, PlayerKey
from greenroom_service.http.call import AsUser, Call
from greenroom_service.http.creation import create, creation
from greenroom_service.http.operations import operation
from greenroom_service.http.replies import Reply
from greenroom_service.store.drafts import Outcome
from greenroom_service.store.game import StoredGame

Entropy = Annotated[
    str,
    Meta(max_length=limits.NAME_LENGTH, description="Any random text, mixed into every roll."),
]


class RematchRequest(Request):
    """The player keeps their name, and their key unless `public_key` is another one or null."""

    entropy: Entropy | None = None
    public_key: PlayerKey | UnsetType | None = UNSET


class SeatFound(Value, omit_defaults=True):
    """A seat in the game with this `id`. Keep `token`, which is the seat.

    `host_token` goes to the first player of a rematch among friends that belongs to no app.
    """

    id: str
    seat: int
    player: int
    token: str
    receipt: Receipt
    host_token: str | None = None


_rematch_request: Reader[RematchRequest] = Reader(RematchRequest)


@operation(
    "POST",
    "/v1/games/{id}/rematch",
    query=AsUser,
    body=RematchRequest,
    reply=SeatFound,
    status=201,
    errors=(
        "forbidden",
        "not_seated",
        "not_ended",
        "game_full",
        "game_ended",
        "already_seated",
        "too_many_players",
        "app_key_required",
    ),
)
async def ask_for_rematch(call: Call) -> Reply:
    """Play again.

    All the players of an ended game who ask land in one new game on the same terms, which the old
    game's view names as `rematch`. It starts when it is full, and bots take the seats of those who
    can't come. Asking again gives the same seat, with or without an Idempotency-Key.
    """
    games, caller = call.service.games, await call.caller()
    call.idempotency_key()
    asked, _ = _rematch_request.read((await call.content()).strip() or b"{}")
    old = await games.open(call.game_id)
    by, game = recognise(old, caller), old.state.game
    if by.role != "player" or not rematches.can_come(old, seat := taken(game, by.seat)):
        advice = " With an app key, add `?user=`." if caller.app and not caller.user else ""
        raise Forbidden(f"Only the game's players may ask for a rematch.{advice}")
    require_ended(game)
    await call.spend(4)
    by_app, bots = caller.issued is None, rematches.bots_for(old)
    payer = call.payer(game.created.app, by_key=by_app)
    new = await rematches.find(games, old) or await _create_rematch(call, payer, old)
    await rematches.seat_bots(games, new, bots)
    await rematches.announce(games, old, new, by, by_app)

    name = (await old.words_for([seat.name]))[seat.name]
    name = "Player" if name == ERASED_TEXT else name
    key = seat.public_key if asked.public_key is UNSET else asked.public_key
    who = Newcomer(name, old.users.get(seat.player), asked.entropy or "", by_app, key)
    outcome = await rematches.join(games, old, new, seat, who)
    is_first = outcome.state.game.players == len(bots) + 1
    hosts = is_first and not (game.created.app or game.among_strangers)
    return _found(call, new, outcome, call.service.tokens.token(new, "host", 1) if hosts else None)


async def _create_rematch(call: Call, payer: Payer, old: StoredGame) -> StoredGame:
    service, created, id = call.service, old.state.game.created, rematches.next_id(old)
    if service.settings.require_app_key:
        app = await service.apps.get(created.app) if created.app else None
        if app is None or app.revoked:
            raise Unauthorized("This server creates games only for an app.", "app_key_required")
    bots = rematches.bots_for(old)
    if bots:
        call.api.quotas.require(payer, old.state, HOST, bots[0])
    asked, texts = await rematches.request_like(
        old, service.catalog.newest[created.ruleset].ruleset
    )
    command = rematches.on_same_terms(old, creation(service, asked, texts, id, created.app))
    _, outcome = await create(call, payer, command, texts, rematches.creation_hash(old))
    for bot in bots if outcome.draft else ():
        call.api.quotas.charge(payer, bot)
    return await service.games.open(id)


def _found(call: Call, game: StoredGame, joined: Outcome, host_token: str | None = None) -> Reply:
    service, state = call.service, joined.state
    seat = max(state.game.seats, key=lambda seat: seat.player)
    token = service.tokens.token(game, "player", state.position, seat.player)
    receipt = service.signer.receipt(game.id, joined.record)
    found = SeatFound(game.id, seat.seat, seat.player, token, receipt, host_token)
    return Reply(render(found, {}), 201)
