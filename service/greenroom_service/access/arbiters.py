"""Appointing an arbiter, which the table sees in the log."""

from greenroom_events.game.commands import AppointArbiter
from greenroom_events.log.entry import OPERATOR
from greenroom_service.service import Service
from greenroom_service.store.game import StoredGame
from greenroom_service.store.orders import Outcome, fixed


async def appoint(
    service: Service, game: StoredGame, *, replace: bool, mark: bytes = b""
) -> tuple[str, Outcome]:
    """The game's arbiter token. With `replace` it is a new one, and the old one dies."""
    outcome = await service.games.submit(game, fixed(OPERATOR, AppointArbiter(replace)), mark)
    after = outcome.state.game
    return service.tokens.token(after, "arbiter", after.arbiter_token or 0), outcome
