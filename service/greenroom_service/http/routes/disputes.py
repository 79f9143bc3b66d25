"""Settling a dispute: explanations, refused commands, the export and the transcript."""

import asyncio

from msgspec import UNSET

from greenroom_events.log.messages import Value
from greenroom_events.refusals import Malformed
from greenroom_projections.game.entries import EVERY_SEAT, known_seats, own_seat
from greenroom_projections.game.texts import render, texts_in
from greenroom_projections.proof.export import Export
from greenroom_projections.story.explanation import Explanation, explain
from greenroom_projections.story.transcript import transcript
from greenroom_service.access.callers import sender
from greenroom_service.http.call import AsUser, Call
from greenroom_service.http.operations import operation
from greenroom_service.http.replies import NO_STORE, Header, Reply
from greenroom_service.http.routes.reading import (
    ENTRIES_PER_REQUEST,
    AsSeat,
    require_position,
    secrets_closed,
    viewer_of,
)
from greenroom_service.store import refusals
from greenroom_service.store.exports import export_game
from greenroom_service.store.refusals import Refusal


class Refusals(Value):
    """Refused commands, oldest first."""

    refusals: list[Refusal]


@operation(
    "GET",
    "/v1/games/{id}/log/{position}/explanation",
    query=AsSeat,
    reply=Explanation,
    errors=(403, "no_such_position", "no_such_seat"),
)
async def get_explanation(call: Call) -> Reply:
    """Learn why an entry came out as it did.

    Who acted, when, against what deadline, which dice fell, which rule applied and what changed.
    It shows only what you may know, which is everything once the game has ended.
    """
    game, by = await call.open_game()
    query, position = call.parameters(AsSeat), _position(call)
    seats = known_seats(game.state.game, by)
    if query.seat is not UNSET:
        seats = own_seat(viewer_of(game, by, query))
    require_position(game, position)
    await call.spend(2)
    before = await game.state_at(position - 1)
    (record,) = await game.records(position - 1, position)
    words = await game.words_for(texts_in((before, record.entry.events, record.secrets)))
    return Reply(await game.render(explain(game.presenter, before, record, seats, words), words))


@operation("GET", "/v1/games/{id}/refusals", query=AsUser, reply=Refusals, errors=(403,))
async def list_refusals(call: Call) -> Reply:
    """List the commands that the game turned down.

    You get your own last 100, with the time at which each was received. An arbiter gets
    everyone's, but during play must `look` first, since a refused bid is a secret.
    """
    game, by = await call.open_game()
    arbiter = by.role == "arbiter"
    if arbiter and known_seats(game.state.game, by) is not EVERY_SEAT:
        raise secrets_closed(by)
    whose = None if arbiter else sender(game.state.game, by)
    return Reply(render(Refusals(await refusals.read(call.service.redis, game.keys, whose)), {}))


@operation("GET", "/v1/games/{id}/export", query=AsUser, reply=Export, errors=(403,))
async def get_export(call: Call) -> Reply:
    """Download the game, for `greenroom verify`.

    During play it holds only the secrets that you may know. Once the game has ended it holds them
    all, and the seed.
    """
    game, by = await call.open_game()
    seats = known_seats(game.state.game, by)
    await call.spend(game.state.position // ENTRIES_PER_REQUEST)
    document = await export_game(game, seats, call.service.signer, call.service.clock.now())
    return Reply(document, headers=_download(f"{game.id}.json"))


@operation(
    "GET", "/v1/games/{id}/transcript", query=AsUser, media_type="text/markdown", errors=(403,)
)
async def get_transcript(call: Call) -> Reply:
    """Read the story, as Markdown."""
    game, _ = await call.open_game()
    state = game.state
    await call.spend(state.position // ENTRIES_PER_REQUEST)
    records = await game.records(0, state.position)
    words = await game.words_for(range(len(state.authors)))
    story = await asyncio.to_thread(transcript, game.presenter, records, words)
    return Reply(story.encode(), 200, b"text/markdown; charset=utf-8", _download(f"{game.id}.md"))


def _position(call: Call) -> int:
    given = str(call.scope["path_params"]["position"])
    if not (given.isascii() and given.isdigit()):
        raise Malformed("position", "A position is a whole number, from 1.")
    return int(given.lstrip("0")[:18] or 0)


def _download(name: str) -> tuple[Header, ...]:
    disposition = f'inline; filename="greenroom-{name}"'.encode()
    return NO_STORE, (b"content-disposition", disposition), (b"x-content-type-options", b"nosniff")
