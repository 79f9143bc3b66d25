"""What every process on one Redis must agree on: the secret, the partitions, the signing keys."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from greenroom_service.crypto.secret import ServerSecret
from greenroom_service.crypto.signing import Signer
from greenroom_service.redis.client import Redis, Script
from greenroom_service.redis.link import Unavailable
from greenroom_service.settings import StartupError
from greenroom_service.store.clock import Clock
from greenroom_service.store.keys import SERVER, spread

REREAD_SECONDS = 2.0
# Release 0.1.0 stops at a `fingerprint` that is not its own, so this keeps it off a store.
_LATER = "needs a release after 0.1.0"
_SERVER = Script(__package__, "server")


class ServerRecord:
    def __init__(
        self, redis: Redis, secret: ServerSecret, signer: Signer, clock: Clock, partitions: int
    ) -> None:
        self.partitions = spread(partitions)
        self.founded: str | None = None  # it changes if Redis loses all its data
        self.signing_keys = {0: 0}  # each generation, and when it came into use
        self._redis = redis
        self._fingerprint = secret.fingerprint()
        self._signer = signer
        self._clock = clock

    async def read(self) -> None:
        new = ("fingerprint", _LATER, f"secret {self._fingerprint}", 0, "key 0", 0)
        layout = ("partitions", len(self.partitions), "tags", " ".join(map(str, self.partitions)))
        now, flat = await self._redis.run(_SERVER, (SERVER,), *new, *layout)
        self._clock.saw(now)
        fields = {k.decode(): v.decode() for k, v in zip(flat[::2], flat[1::2], strict=True)}
        if (
            fields["fingerprint"] != self._fingerprint
            and f"secret {self._fingerprint}" not in fields
        ):
            raise StartupError(
                "This Redis holds games made under another secret. "
                "Set GREENROOM_SECRET to the one that it was first used with."
            )
        tags = fields["tags"].split() if "tags" in fields else range(int(fields["partitions"]))
        partitions = tuple(map(int, tags))
        if self.founded is not None and partitions != self.partitions:
            raise StartupError("This Redis now holds a store with other partitions. Start again.")
        self.partitions, self.founded = partitions, fields.get("founded", "")
        self.signing_keys = {int(k[4:]): int(v) for k, v in fields.items() if k.startswith("key ")}
        self._signer.learn(self.signing_keys)

    async def follow(self) -> None:
        """Keeps the clock and the signing keys current, for as long as the process runs."""
        while True:
            await asyncio.sleep(REREAD_SECONDS)
            with suppress(Unavailable):
                await self.read()

    async def rotate_signing_key(self) -> None:
        """The new key starts once every process has had time to hear of it."""
        await self.read()
        since = self._clock.now() + int(2000 * REREAD_SECONDS)
        await self.adopt_signing_keys({max(self.signing_keys) + 1: since})

    async def adopt_signing_keys(self, keys: Mapping[int, int]) -> None:
        """A generation that is known already keeps its date."""
        for generation, since in keys.items():
            await self._redis.call("HSETNX", SERVER, f"key {generation}", since)
        await self.read()
