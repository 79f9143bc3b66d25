"""Commands and Lua scripts, each sent to the primary that holds its key."""

import asyncio
from collections.abc import Sequence
from hashlib import sha1
from importlib.resources import files
from time import monotonic
from typing import Any

from redis import exceptions
from redis.crc import key_slot

from greenroom_service.redis.link import (
    REPLY_SECONDS,
    REST_SECONDS,
    Argument,
    Full,
    Link,
    Unavailable,
)
from greenroom_service.redis.room import Room, read_info
from greenroom_service.redis.topology import Address, Topology

IN_A_CLUSTER = "It is part of a cluster, so its URL must start redis+cluster://."

# Refusals that are about the server's condition, and pass.
_PASSING = (
    exceptions.AskError,
    exceptions.ClusterDownError,
    exceptions.ReadOnlyError,
    exceptions.TryAgainError,
)
_PASSING_PREFIXES = ("BUSY ", "MISCONF ", "NOREPLICAS ", "UNBLOCKED ")
# Refusals that say that another server has the key now. Nothing was done, so it is safe to resend.
_ELSEWHERE = (exceptions.MovedError, exceptions.ReadOnlyError)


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
        self._discovered_at = 0.0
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
        return await self._checked(address, await self._link(address).send(arguments))

    async def require_writable(self) -> None:
        for address in await self.primaries():
            await self.on(address, "EVAL", _WRITABLE.source, 0)

    async def require_room_for_game(self, key: str) -> None:
        slots = self._slots or await self._discover()
        room = await self._room(slots[key_slot(key.encode())])
        if not room.takes_new_games:
            raise Full(room.shortage(only_new_games=room.used < room.limit))

    async def primaries(self) -> list[Address]:
        return sorted(set(self._slots or await self._discover()))

    def doubt_primaries(self) -> None:
        """Ask again where they are. Until there is an answer, the last one is the best guess."""
        if monotonic() > self._discovered_at + REST_SECONDS:
            self._discover()

    async def close(self) -> None:
        if self._discovery:
            self._discovery.cancel()
        for link in list(self._links.values()):
            await link.close()

    async def _send(self, key: str, arguments: tuple[Argument, ...]) -> Any:
        slots = self._slots or await self._discover()
        slot = key_slot(key.encode()) if self._cluster else 0
        address = slots[slot]
        reply = await (self._links.get(address) or self._link(address)).send(arguments)
        if not isinstance(reply, exceptions.ResponseError):
            return reply
        if isinstance(reply, _ELSEWHERE) and (moved := (await self._discover())[slot]) != address:
            address, reply = moved, await self._link(moved).send(arguments)
        return await self._checked(address, reply)

    async def _room(self, address: Address) -> Room:
        return Room.of(read_info(await self.on(address, "INFO", "memory")))

    async def _checked(self, address: Address, reply: Any) -> Any:
        if not isinstance(reply, exceptions.ResponseError):
            return reply
        if isinstance(reply, exceptions.OutOfMemoryError):
            raise Full((await self._room(address)).shortage(only_new_games=False))
        if isinstance(reply, exceptions.MovedError) and not self._cluster:
            raise Unavailable(IN_A_CLUSTER)
        if isinstance(reply, _PASSING) or str(reply).startswith(_PASSING_PREFIXES):
            self.doubt_primaries()
            raise Unavailable(str(reply))
        raise reply

    def _link(self, address: Address) -> Link:
        if address not in self._links:
            connection = self.topology.connection(address)
            self._links[address] = Link(connection, self.replicas, self.doubt_primaries)
        return self._links[address]

    def _discover(self) -> asyncio.Future[list[Address]]:
        if self._discovery is None or self._discovery.done():
            self._discovered_at = monotonic()
            self._discovery = asyncio.create_task(self._find_primaries())
        return asyncio.shield(self._discovery)

    async def _find_primaries(self) -> list[Address]:
        # A cluster's other nodes will do when those in the URL are gone.
        known = set(self._slots or ()) if self._cluster else set()
        seeds = [*self.topology.seeds, *known.difference(self.topology.seeds)]
        # Start with another each time, so that one that is out of date can't mislead us for long.
        first = self._discoveries % len(seeds)
        self._discoveries += 1
        try:
            async with asyncio.timeout(REPLY_SECONDS):
                self._slots = await self.topology.discover(seeds[first:] + seeds[:first])
        except (exceptions.RedisError, OSError) as error:
            if not self._slots:
                raise Unavailable(str(error) or "No Redis answered in time.") from None
        return self._slots
