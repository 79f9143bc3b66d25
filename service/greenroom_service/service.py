"""The parts that an API process, a worker and an operator's command all need, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from redis.exceptions import RedisError

from greenroom_projections.catalog import Catalog
from greenroom_service.access.tokens import Tokens
from greenroom_service.apps.indexes import index_and_feed_effects
from greenroom_service.apps.registry import Apps
from greenroom_service.crypto.secret import ServerSecret
from greenroom_service.crypto.signing import Signer
from greenroom_service.installed_games import installed
from greenroom_service.monitoring.lateness import closed_late
from greenroom_service.redis import topology
from greenroom_service.redis.client import Redis
from greenroom_service.redis.link import Unavailable
from greenroom_service.settings import Settings, StartupError
from greenroom_service.store import keys
from greenroom_service.store.clock import Clock
from greenroom_service.store.games import Games
from greenroom_service.store.server_record import ServerRecord
from greenroom_service.webhooks.endpoints import Endpoints
from greenroom_service.webhooks.notices import outbox_effects


@dataclass(frozen=True)
class Service:
    settings: Settings
    catalog: Catalog
    redis: Redis
    clock: Clock
    secret: ServerSecret
    tokens: Tokens
    signer: Signer
    record: ServerRecord
    games: Games
    apps: Apps

    def endpoints(self, app: str) -> Endpoints:
        return Endpoints(self.redis, self.secret, self.clock, self.apps, app)


@asynccontextmanager
async def open_service(settings: Settings) -> AsyncIterator[Service]:
    redis = Redis(topology.parse(settings.redis_url), settings.replicas)
    secret, clock = ServerSecret(settings.secret), Clock()
    signer, catalog = Signer(secret), installed().catalog
    record = ServerRecord(redis, secret, signer, clock, settings.partitions)
    try:
        try:
            await record.read()
        except (Unavailable, RedisError) as error:
            raise StartupError(f"Can't use Redis at {redis.topology.place}: {error}") from None
        games = Games(
            settings,
            catalog,
            redis,
            secret,
            clock,
            record.partitions,
            app_effects=(index_and_feed_effects, outbox_effects),
            timeout_effects=lambda partition, late: closed_late(keys.lateness(partition), late),
        )
        tokens, apps = Tokens(secret), Apps(redis)
        yield Service(settings, catalog, redis, clock, secret, tokens, signer, record, games, apps)
    finally:
        await redis.close()
