"""Tokens, invites, app keys and stream tickets: a few public facts, and a MAC over them."""

import hmac
from base64 import urlsafe_b64decode, urlsafe_b64encode
from functools import lru_cache

import msgspec

from greenroom_service.access.callers import Caller, short_nonce
from greenroom_service.crypto.secret import ServerSecret
from greenroom_service.store.game import StoredGame

TICKET_SECONDS = 300
_LONGEST = 500


class Tokens:
    def __init__(self, secret: ServerSecret) -> None:
        self._secret = secret
        self.read = lru_cache(maxsize=50_000)(self._read)

    def token(self, game: StoredGame, role: str, issued: int, player: int = 0) -> str:
        facts = f"gr_{role}.{player}.{issued}.{short_nonce(game.state.game)}"
        return self._seal(game.id, facts + _stamp(game, issued))

    def invite(self, game: StoredGame, issued: int) -> str:
        """It starts with the seed's commitment, which a player so has before adding entropy."""
        facts = f"{game.state.game.created.seed_commitment}.{issued}"
        return self._seal(game.id, facts + _stamp(game, issued))

    def app_key(self, app: str, generation: int) -> str:
        return self._seal("", f"gr_app.{app}.{generation}")

    def ticket(self, game: str, caller: Caller, expires: int) -> str:
        facts = urlsafe_b64encode(msgspec.json.encode((caller, int(expires)))).decode()
        return self._seal(game, f"gr_ticket.{facts.rstrip('=')}")

    def read_invite(self, game: StoredGame, invite: str) -> int | None:
        """The position at which it was issued."""
        match self._open(game.id, invite := invite.strip()):
            case [_, issued, *_] if issued.isdigit():
                if hmac.compare_digest(invite, self.invite(game, int(issued))):
                    return int(issued)
        return None

    def read_app_key(self, key: str) -> Caller | None:
        match self._open("", key):
            case ["gr_app", app, generation]:
                return Caller("host", app=app, app_key=int(generation))
        return None

    def read_ticket(self, game: str, ticket: str, now: int) -> Caller | None:
        match self._open(game, ticket):
            case ["gr_ticket", facts]:
                data = urlsafe_b64decode(facts + "==")
                caller, expires = msgspec.json.decode(data, type=tuple[Caller, int])
                return caller if now < expires else None
        return None

    def _read(self, game: str, token: str) -> Caller:
        """A game's token or an app's key. It raises for neither, so that only these are cached."""
        match self._open(game, token):
            case [role, player, issued, game_nonce, *stamp]:
                facts = role.removeprefix("gr_"), int(player), int(issued), game_nonce
                return Caller(*facts, stamp="".join(stamp))
        if caller := self.read_app_key(token):
            return caller
        raise LookupError

    def _seal(self, game: str, facts: str) -> str:
        return f"{facts}.{self._secret.derive('token', game, facts)[:16].hex()}"

    def _open(self, game: str, sealed: str) -> list[str] | None:
        facts = sealed.rpartition(".")[0]
        if len(sealed) > _LONGEST or not sealed.isascii():
            return None
        return facts.split(".") if hmac.compare_digest(self._seal(game, facts), sealed) else None


def _stamp(game: StoredGame, issued: int) -> str:
    stamp = game.stamps.get(issued)
    return f".{stamp}" if stamp else ""
