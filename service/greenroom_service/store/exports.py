"""Gathering all that a game's export holds."""

import asyncio
from collections.abc import Container
from functools import partial

from greenroom_projections.proof.export import export
from greenroom_service.crypto.signing import Signer
from greenroom_service.redis.link import Unavailable
from greenroom_service.store.game import StoredGame

ATTEMPTS = 5


async def export_game(game: StoredGame, seats: Container[int], signer: Signer, now: int) -> bytes:
    """`game` must be freshly opened. `seats` are those whose secrets go in."""
    for _ in range(ATTEMPTS):
        state = game.state
        texts = await game.texts(range(len(state.authors)))
        # A text erased after this state, but before we read it, would look as if it had been cut.
        async with game.lock:
            await game.refresh()
        if game.state.authors.startswith(state.authors):
            break
    else:
        raise Unavailable("Texts are being erased faster than the game can be exported.")
    if state.game.status == "ended":
        seats = range(state.game.created.seats)
    records = await game.records(0, state.position)
    sign = partial(signer.sign, at=now)
    keys = signer.public_keys
    return await asyncio.to_thread(export, records, state, seats, game.seed, texts, keys, sign)
