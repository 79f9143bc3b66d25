"""Commands and Lua scripts, each sent to the primary that holds its key."""

import asyncio
from collections.abc import Sequence
from hashlib import sha1
from importlib.resources import files
from typing import Any

from redis import exceptions
from redis.crc import key_slot

from greenroom_service.redis.link import REPLY_SECONDS, Argument, Link, Unavailable
from greenroom_service.redis.topology import Address, Topology

# Refusals that are about the server's condition, and pass.
_PASSING = (
    exceptions.AskError,
    exceptions.ClusterDownError,
    exceptions.OutOfMemoryError,
    exceptions.ReadOnlyError,
    exceptions.TryAgainError,
)
_PASSING_PREFIXES = ("BUSY ", "MISCONF ", "NOREPLICAS ", "UNBLOCKED ")


class Script:
    def __init__(self, package: str, name: str) -> None:
        self.source = (files(package) / "lua" / f"{name}.lua").read_bytes()
        self.sha = sha1(self.source, usedforsecurity=False).hexdigest()


_WRITABLE = Script(__package__, "writable")


class Redis:
    def __init__(self, topology: Topology, replicas: int = 0) -> None:
        self.topology = topology
        self.replicas = replicas
        self._cluster = topology.kind == "cluster"
        self._slots: list[Address] | None = None
        self._discovery: asyncio.Task[list[Address]] | None = None
        self._discoveries = 0
        self._links: dict[Address, Link] = {}

    async def call(self, command: str, key: str, *arguments: Argument) -> Any:
        return await self._send(key, (command, key, *arguments))

    async def run(self, script: Script, keys: Sequence[str], *arguments: Argument) -> Any:
        """All of the keys must share a hash tag."""
        try:
            return await self._send(keys[0], ("EVALSHA", script.sha, len(keys), *keys, *arguments))
        except exceptions.NoScriptError:
            return await self._send(keys[0], ("EVAL", script.source, len(keys), *keys, *arguments))

    async def on(self, address: Address, *arguments: Argument) -> Any:
        """A command for one server, such as SCAN or INFO."""
        return self._checked(await self._link(address).send(arguments))

    async def require_writable(self) -> None:
        for address in await self.primaries():
            await self.on(address, "EVAL", _WRITABLE.source, 0)

    async def primaries(self) -> list[Address]:
        return sorted(set(self._slots or await self._discover()))

    def forget_primaries(self) -> None:
        self._slots = None

    async def close(self) -> None:
        for link in list(self._links.values()):
            await link.close()

    async def _send(self, key: str, arguments: tuple[Argument, ...]) -> Any:
        for _ in range(2):
            slots = self._slots or await self._discover()
            address = slots[key_slot(key.encode()) if self._cluster else 0]
            reply = await (self._links.get(address) or self._link(address)).send(arguments)
            if not isinstance(reply, exceptions.ResponseError):
                return reply
            if not isinstance(reply, exceptions.MovedError):
                break
            self._slots = None
        return self._checked(reply)

    def _checked(self, reply: Any) -> Any:
        if not isinstance(reply, exceptions.ResponseError):
            return reply
        if isinstance(reply, _PASSING) or str(reply).startswith(_PASSING_PREFIXES):
            self._slots = None
            raise Unavailable(str(reply))
        raise reply

    def _link(self, address: Address) -> Link:
        if address not in self._links:
            connection = self.topology.connection(address)
            self._links[address] = Link(connection, self.replicas, self.forget_primaries)
        return self._links[address]

    async def _discover(self) -> list[Address]:
        if self._discovery is None or self._discovery.done():
            self._discovery = asyncio.create_task(self._find_primaries())
        return await asyncio.shield(self._discovery)

    async def _find_primaries(self) -> list[Address]:
        # Start with another seed each time, so that a frozen one can't hold us up twice.
        self._discoveries += 1
        try:
            async with asyncio.timeout(REPLY_SECONDS):
                self._slots = await self.topology.discover(self._discoveries)
        except (exceptions.RedisError, OSError) as error:
            raise Unavailable(str(error) or "No Redis answered in time.") from None
        return self._slots
