"""Dice and lots that were fixed before play, and can be proved to have been."""

import hmac
from collections.abc import Iterator
from hashlib import sha256
from itertools import count
from typing import Protocol

from greenroom_events.log.entry import RollProof


class Chance(Protocol):
    """All the luck that one entry draws on."""

    def die(self, sides: int) -> int:
        """A face from 1 to `sides`."""

    def lot(self, candidates: int) -> int:
        """An index from 0, drawn in public."""

    def secret_lot(self, label: str, candidates: int) -> int:
        """An index from 0 that no roll gives away. A game uses each label once."""

    def proof(self) -> RollProof | None:
        """What the entry must reveal, if anything was drawn in public."""


def seed_commitment(seed: bytes) -> str:
    return sha256(b"greenroom/1/sha256/seed\0" + seed).hexdigest()


def entropy_digest(entropy: str) -> str:
    """What the log keeps of a player's entropy, which may be any text."""
    return sha256(b"greenroom/1/sha256/entropy\0" + entropy.encode()).hexdigest()


def pooled_entropy(digests: list[str]) -> str:
    return sha256(b"greenroom/1/sha256/pool\0" + ",".join(digests).encode()).hexdigest()


def roll_secret(seed: bytes, number: int) -> bytes:
    return hmac.digest(seed, b"greenroom/1/hmac-sha256/roll\0%d" % number, "sha256")


def roll_commitment(secret: bytes) -> str:
    return sha256(b"greenroom/1/sha256/roll\0" + secret).hexdigest()


def draws(secret: bytes, entropy: str) -> Iterator[int]:
    """An endless run of bytes from a secret and the players' entropy."""
    prefix = b"greenroom/1/sha256/draw\0" + secret + entropy.encode()
    for block in count():
        yield from sha256(prefix + block.to_bytes(4)).digest()


def uniform(source: Iterator[int], size: int) -> int:
    """A number below `size`. Bytes that would favour the low numbers are thrown away."""
    if not 1 <= size <= 256:
        raise ValueError("a draw has from 1 to 256 outcomes")
    fair = 256 - 256 % size
    while (byte := next(source)) >= fair:
        pass
    return byte % size


class CommittedChance:
    """One entry's chance, from the game's seed. It derives nothing until something is drawn.

    `script` is what is left of a sandbox's faces, or None in a real game.
    """

    __slots__ = ("_entropy", "_number", "_script", "_scripted", "_secret", "_seed", "_source")

    def __init__(
        self, seed: bytes, number: int, entropy: str, script: tuple[int, ...] | None
    ) -> None:
        self._seed = seed
        self._number = number
        self._entropy = entropy
        self._script = script
        self._scripted = 0
        self._secret = b""
        self._source: Iterator[int] | None = None

    def die(self, sides: int) -> int:
        source = self._reveal()
        if self._script is not None and self._scripted < len(self._script):
            self._scripted += 1
            return min(self._script[self._scripted - 1], sides)
        return 1 + uniform(source, sides)

    def lot(self, candidates: int) -> int:
        return 0 if self._script is not None else uniform(self._reveal(), candidates)

    def secret_lot(self, label: str, candidates: int) -> int:
        if self._script is not None:
            return 0
        message = b"greenroom/1/hmac-sha256/lot\0" + label.encode()
        return uniform(draws(hmac.digest(self._seed, message, "sha256"), self._entropy), candidates)

    def proof(self) -> RollProof | None:
        if self._source is None:
            return None
        return RollProof(self.secret().hex(), self.next_commitment(), self._scripted)

    def secret(self) -> bytes:
        self._secret = self._secret or roll_secret(self._seed, self._number)
        return self._secret

    def next_commitment(self) -> str:
        return roll_commitment(roll_secret(self._seed, self._number + 1))

    def _reveal(self) -> Iterator[int]:
        if self._source is None:
            self._source = draws(self.secret(), self._entropy)
        return self._source
