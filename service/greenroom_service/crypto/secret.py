"""Everything derived from a server's secret. None of it is stored."""

from hashlib import blake2b, sha256
from secrets import randbelow


def generation_after(last: int) -> int:
    """A key's next generation. Counting by ones would give out again one that a restore undid."""
    return last + 1 + randbelow(2**40)


class ServerSecret:
    def __init__(self, secret: str) -> None:
        self._keyed = blake2b(key=sha256(secret.encode()).digest(), digest_size=32)
        self.fingerprint = self.derive("fingerprint").hex()[:32]

    def derive(self, *labels: str) -> bytes:
        """32 bytes for a purpose, named first. Only the last label may hold a NUL."""
        return self.digest("\0".join(labels).encode())

    def digest(self, message: bytes) -> bytes:
        keyed = self._keyed.copy()
        keyed.update(message)
        return keyed.digest()

    def seed(self, game: str, nonce: str) -> bytes:
        """The nonce keeps a game from sharing the seed of a purged one that had its id."""
        return self.derive("seed", game, nonce)
