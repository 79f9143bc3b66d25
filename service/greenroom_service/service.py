"""The parts that an API process, a worker and an operator's command all need, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from redis.exceptions import RedisError

from greenroom_service.access.keyring import Keyring
from greenroom_service.access.signing import Signer
from greenroom_service.access.tokens import Tokens
from greenroom_service.apps.indexes import app_effects
from greenroom_service.apps.registry import Apps
from greenroom_service.redis import topology
from greenroom_service.redis.client import Redis
from greenroom_service.redis.link import Unavailable
from greenroom_service.settings import Settings, StartupError
from greenroom_service.store.clock import Clock
from greenroom_service.store.games import Games
from greenroom_service.store.server_record import ServerRecord


@dataclass(frozen=True)
class Service:
    settings: Settings
    redis: Redis
    clock: Clock
    keyring: Keyring
    tokens: Tokens
    signer: Signer
    record: ServerRecord
    games: Games
    apps: Apps


@asynccontextmanager
async def open_service(settings: Settings) -> AsyncIterator[Service]:
    redis = Redis(topology.parse(settings.redis_url), settings.replicas)
    keyring, clock = Keyring(settings.secret), Clock()
    signer = Signer(keyring)
    record = ServerRecord(redis, keyring, signer, clock, settings.partitions)
    try:
        try:
            await record.read()
        except (Unavailable, RedisError) as error:
            raise StartupError(f"Can't use Redis at {redis.topology.place}: {error}") from None
        games = Games(settings, redis, keyring, clock, record.partitions, app_effects)
        tokens, apps = Tokens(keyring), Apps(redis)
        yield Service(settings, redis, clock, keyring, tokens, signer, record, games, apps)
    finally:
        await redis.close()
