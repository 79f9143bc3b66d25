"""Who is calling, and whether a game still recognises them."""

from msgspec import field

from greenroom_events.game.play import AnyGame
from greenroom_events.log.entry import ARBITER, HOST, SPECTATOR, VIA_APP, By
from greenroom_events.log.messages import Value
from greenroom_events.refusals import Forbidden, Refused
from greenroom_service.store.game import StoredGame

_APP = By("host", None, VIA_APP)
_PLAYERS = [By("player", seat) for seat in range(256)]


class Unauthorized(Refused):
    """A refusal, so that it too is never given from a cache that is behind the log."""

    def __init__(self, detail: str, code: str = "invalid_token") -> None:
        super().__init__(code, detail)


class NotFound(Refused):
    pass


class Caller(Value):
    """A credential that this server issued. It may have been revoked since.

    A token names a role, a `player`, and the position at which it was `issued`, with that entry's
    `stamp`. An app's key has `issued` None, and acts as the host, or as `user`.
    """

    role: str
    player: int = 0
    issued: int | None = None
    game_nonce: str = field(default="", name="era")  # as tickets spell it
    app: str | None = None
    app_key: int = 0
    user: str | None = None
    stamp: str = ""
    secret: str = ""  # the fingerprint of the one that sealed it


def short_nonce(game: AnyGame) -> str:
    """Tells a game from a purged one that had the same id."""
    return game.created.nonce[:8]


def recognise(stored: StoredGame, caller: Caller) -> By:
    game = stored.state.game
    if caller.issued is None:
        return _recognise_app(stored, caller)
    stamp = stored.stamps.get(caller.issued, "")
    if (
        caller.stamp == stamp
        and caller.game_nonce == short_nonce(game)
        and _sealed_for(stored, caller)
    ):
        if caller.role == "player":
            for seat in game.seats:
                if seat.token == caller.issued and seat.player == caller.player:
                    return _PLAYERS[seat.seat]
        elif caller.role == "spectator" and caller.issued == game.spectator_token:
            return SPECTATOR
        elif caller.role == "host" and caller.issued == game.host_token:
            return HOST
        elif caller.role == "arbiter" and caller.issued == game.arbiter_token:
            return ARBITER
    raise Unauthorized("That token has been replaced or revoked.", "token_revoked")


async def was_issued(stored: StoredGame, caller: Caller) -> bool:
    """Whether a token, though it may be revoked, is from the history that the game now has."""
    if caller.issued is None:
        return True
    found = await stored.stamps_at([caller.issued])
    return found[caller.issued] == caller.stamp and _sealed_for(stored, caller)


def require_own_game(stored: StoredGame, caller: Caller) -> None:
    if stored.state.game.created.app != caller.app:
        raise no_such_game()


def no_such_game() -> NotFound:
    return NotFound("no_such_game", "There is no such game. Check its id.")


def sender(game: AnyGame, by: By) -> str:
    """Names whoever sent a command, in a way that a substitute does not inherit."""
    seat = game.seat(by.seat)
    return f"player {seat.player}" if seat else by.role


def _sealed_for(stored: StoredGame, caller: Caller) -> bool:
    """A leaked secret must open no game but its own. An app's ticket is sealed as its key is."""
    return caller.secret == stored.secret.fingerprint or caller.app is not None


def _recognise_app(stored: StoredGame, caller: Caller) -> By:
    require_own_game(stored, caller)
    if caller.user is None:
        return _APP
    for seat in stored.state.game.seats:
        if seat.token is not None and stored.users.get(seat.player) == caller.user:
            return _PLAYERS[seat.seat]
    advice = " In a URL, write a + as %2B." if " " in caller.user else ""
    raise Forbidden(f"That user has no seat in this game.{advice}", "not_seated")
