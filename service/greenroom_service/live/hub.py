"""Keeps every game that has listeners here up to date with its log."""

import asyncio
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from greenroom_events.refusals import UnknownRules
from greenroom_service.access.rate_limits import TooFast
from greenroom_service.live.audience import Audience, Listener
from greenroom_service.redis.client import Redis
from greenroom_service.redis.link import Unavailable
from greenroom_service.redis.subscription import Subscription
from greenroom_service.settings import Settings
from greenroom_service.store.damage import NoSuchGame, Unreadable
from greenroom_service.store.game import StoredGame
from greenroom_service.store.keys import GAME_CHANNEL

LISTENERS_PER_CALLER = 64
RETRY_SECONDS = 0.5

logger = logging.getLogger(__name__)


class Hub:
    def __init__(self, settings: Settings, redis: Redis, origin: bytes) -> None:
        """`origin` is what this process's own appends publish."""
        self.closing = False
        self._settings = settings
        self._origin = origin
        self._subscription = Subscription(redis, self._hear)
        self._audiences: dict[str, Audience] = {}
        self._allowances: Counter[object] = Counter()
        self._beats: dict[str, asyncio.TimerHandle] = {}
        self._stale: set[str] = set()
        self._refreshing: dict[str, asyncio.Task[None]] = {}

    @contextmanager
    def listen(self, game: StoredGame, allowance: object) -> Iterator[tuple[Audience, Listener]]:
        """Call it with a game that was opened just now, through `Games.open`."""
        if self._settings.rate_limits and self._allowances[allowance] >= LISTENERS_PER_CALLER:
            raise TooFast(5, f"One token may have {LISTENERS_PER_CALLER} streams or polls open.")
        if not (audience := self._audiences.get(game.id)):
            audience = game.observer = self._audiences[game.id] = Audience(game)
            self._subscription.add(game.keys.channel)
            self._plan_beat(audience)
        listener = Listener()
        listener.dismissed = self.closing
        audience.listeners.add(listener)
        self._allowances[allowance] += 1
        try:
            yield audience, listener
        finally:
            self._allowances[allowance] -= 1
            if not self._allowances[allowance]:
                del self._allowances[allowance]
            audience.listeners.remove(listener)
            if not audience.listeners:
                audience.game.observer = None
                audience.dismiss()  # it will hear of no erasure, so it must keep nothing
                del self._audiences[game.id]
                self._beats.pop(game.id).cancel()
                self._subscription.remove(game.keys.channel)

    def audience(self, game: StoredGame) -> Audience | None:
        return self._audiences.get(game.id)

    async def run(self) -> None:
        await self._subscription.run()

    def close(self) -> None:
        """End every stream and long poll. Their clients resume elsewhere."""
        self.closing = True
        for audience in self._audiences.values():
            audience.dismiss()

    def _plan_beat(self, audience: Audience) -> None:
        """Each game keeps its own time, which spreads the work out."""
        loop, seconds = asyncio.get_running_loop(), self._settings.heartbeat_seconds
        self._beats[audience.game.id] = loop.call_later(seconds, self._beat, audience)

    def _beat(self, audience: Audience) -> None:
        """Also looks at the log, in case a notice was lost."""
        self._plan_beat(audience)
        self._hear(audience.game.keys.channel, None)
        for listener in audience.listeners:
            listener.heartbeat()

    def _hear(self, channel: str, origin: bytes | None) -> None:
        id = channel.removeprefix(GAME_CHANNEL)
        if origin != self._origin and id in self._audiences:
            self._stale.add(id)
            if id not in self._refreshing:
                self._refreshing[id] = asyncio.create_task(self._refresh(id))

    async def _refresh(self, id: str) -> None:
        try:
            while id in self._stale and (audience := self._audiences.get(id)):
                self._stale.remove(id)
                try:
                    async with audience.game.lock:
                        await audience.game.refresh()
                except Unavailable:
                    self._stale.add(id)
                    await asyncio.sleep(RETRY_SECONDS)
        except (NoSuchGame, Unreadable, UnknownRules) as error:
            logger.info("dismissed the listeners of game %s: %s", id, type(error).__name__)
        finally:
            self._stale.discard(id)
            del self._refreshing[id]
