"""What goes into the write path, and what comes out."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from greenroom_events.game.play import AnyState
from greenroom_events.log.entry import VIA_APP, By, Signed
from greenroom_events.log.messages import Command
from greenroom_events.records import Record, Words
from greenroom_events.refusals import Refused
from greenroom_service.crypto.secret import ServerSecret
from greenroom_service.store.effects import Effect
from greenroom_service.store.game import StoredGame

# A request's hash is this many bytes for its idempotency key, and then some for its body.
KEY_BYTES = 12  # append.lua knows this too


class RequestHashes(bytes):
    """A request's hash while there are several secrets. A game keeps them all under its own."""

    under: Mapping[str, bytes]  # by the secret's fingerprint


def hash_under(secret: ServerSecret, request_hash: bytes) -> bytes:
    if isinstance(request_hash, RequestHashes):
        return request_hash.under.get(secret.fingerprint, bytes(request_hash))
    return request_hash


@dataclass(slots=True)
class Draft:
    """A command, ready to be decided against the state that it was drafted from."""

    by: By
    command: Command
    texts: Sequence[str] = ()
    users: Mapping[int, str] | None = None  # the game's users afterwards, if that changes them
    by_app: bool = False  # it came with an app's key
    # For a move by an order, in place of `texts`. They keep their salts, which ties them to it.
    prepared: Mapping[int, Words] | None = None
    matching: Mapping[str, str] | None = None  # the game's afterwards, which `effects` must write
    effects: Sequence[Effect] = ()  # written with the entry, in an app's game
    signed: Signed | None = None
    salts: Sequence[bytes] = ()  # of a signed command's texts, which its player chose

    @property
    def actor(self) -> By:
        return By(self.by.role, self.by.seat, VIA_APP) if self.by_app else self.by


@dataclass(slots=True)
class Rejection:
    """A refusal, with who sent the command and what it was, as far as either could be told."""

    refused: Refused
    by: By | None = None
    command: Command | None = None


# Called again whenever another append gets in first. It may raise `Refused`, or return a
# `Rejection` to say whose command it turned down.
Drafter = Callable[[StoredGame], Awaitable[Draft | Rejection]]


@dataclass(slots=True)
class Outcome:
    """An entry and the state after it. A repeat appended nothing, and has no `words` or `draft`."""

    record: Record
    state: AnyState
    words: Mapping[int, str] | None
    draft: Draft | None = None  # it names the sender even where the entry does not


class KeyReused(Exception):
    """The idempotency key was used before, with another body."""


def fixed(by: By, command: Command) -> Drafter:
    """For a command that is the same whatever the state, and has no text."""

    async def draft(game: StoredGame) -> Draft:
        return Draft(by, command)

    return draft
