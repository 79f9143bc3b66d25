"""The keys that sign receipts and exports."""

from collections.abc import Mapping

from nacl.bindings import crypto_sign, crypto_sign_seed_keypair

from greenroom_events.log.entry import key_id, receipt_message
from greenroom_events.log.values import Instant
from greenroom_events.records import Record
from greenroom_projections.proof.signatures import PublicKey, Receipt
from greenroom_service.crypto.secret import ServerSecret


class Signer:
    """An entry is always signed by the key of its own time, so a repeat gets the same receipt."""

    def __init__(self, secret: ServerSecret) -> None:
        self._secret = secret
        self._keys: list[tuple[PublicKey, bytes]] = []  # newest first
        self.learn({0: 0})

    @property
    def public_keys(self) -> list[PublicKey]:
        return [public for public, _ in reversed(self._keys)]

    def learn(self, since: Mapping[int, int]) -> None:
        """Take note of when each generation of key came, or will come, into use."""
        if len(since) == len(self._keys):
            return
        keys = []
        for generation in sorted(since, reverse=True):
            seed = self._secret.derive("signing", str(generation))
            public, private = crypto_sign_seed_keypair(seed)
            start = Instant(since[generation])
            keys.append((PublicKey(key_id(public), "ed25519", public.hex(), start), private))
        self._keys = keys

    def sign(self, message: bytes, at: int) -> tuple[str, bytes]:
        for public, private in self._keys:
            if public.since <= at:
                return public.key_id, crypto_sign(message, private)[:64]
        raise ValueError("no key is that old")

    def receipt(self, game: str, record: Record) -> Receipt:
        position, hash = record.entry.position, record.hash.hex()
        key, signature = self.sign(receipt_message(game, position, hash), record.entry.at)
        return Receipt(game, position, hash, key, signature.hex())
