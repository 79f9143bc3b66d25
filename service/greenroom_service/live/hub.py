"""Keeps every game that has listeners here up to date with its log."""

import asyncio
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from greenroom_service.access.rate_limits import TooFast
from greenroom_service.live.audience import Audience, Listener
from greenroom_service.redis.link import Unavailable
from greenroom_service.redis.subscription import Subscription
from greenroom_service.service import Service
from greenroom_service.store.game import Damaged, NoSuchGame, StoredGame
from greenroom_service.store.keys import GAME_CHANNEL

HEARTBEAT_SECONDS = 15.0
LISTENERS_PER_CALLER = 64
RETRY_SECONDS = 0.5
_SLICE = 25  # games a heartbeat visits at a time, so that it never holds up an entry for long

logger = logging.getLogger(__name__)


class Hub:
    def __init__(self, service: Service) -> None:
        self.closing = False
        self._service = service
        self._subscription = Subscription(service.redis, self._hear)
        self._audiences: dict[str, Audience] = {}
        self._allowances: Counter[object] = Counter()
        self._stale: set[str] = set()
        self._refreshing: dict[str, asyncio.Task[None]] = {}

    @property
    def listeners(self) -> int:
        return self._allowances.total()

    @contextmanager
    def listen(self, game: StoredGame, allowance: object) -> Iterator[tuple[Audience, Listener]]:
        """Call it with a game that was opened just now, so that it is still the cached one."""
        if self._service.settings.rate_limits and (
            self._allowances[allowance] >= LISTENERS_PER_CALLER
        ):
            raise TooFast(5, f"One token may have {LISTENERS_PER_CALLER} streams or polls open.")
        if not (audience := self._audiences.get(game.id)):
            audience = game.audience = self._audiences[game.id] = Audience(game)
            self._subscription.add(game.keys.channel)
        listener = Listener()
        listener.dismissed = self.closing or audience.game is not game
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
                audience.game.audience = None
                del self._audiences[game.id]
                self._subscription.remove(game.keys.channel)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._subscription.run())
            tasks.create_task(self._beat())

    def close(self) -> None:
        """End every stream and long poll. Their clients resume elsewhere."""
        self.closing = True
        for audience in self._audiences.values():
            audience.dismiss()

    async def _beat(self) -> None:
        """Also looks at each log, in case a notice was lost."""
        while True:
            ids = list(self._audiences)
            for start in range(0, len(ids) or 1, _SLICE):
                await asyncio.sleep(HEARTBEAT_SECONDS * min(1, _SLICE / (len(ids) or 1)))
                for id in ids[start : start + _SLICE]:
                    self._hear(GAME_CHANNEL + id, None)
                    for listener in self._audiences[id].listeners if id in self._audiences else ():
                        listener.heartbeat()

    def _hear(self, channel: str, origin: bytes | None) -> None:
        id = channel.removeprefix(GAME_CHANNEL)
        if origin != self._service.games.origin and id in self._audiences:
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
        except (NoSuchGame, Damaged) as error:
            logger.info("dismissed the listeners of game %s: %s", id, type(error).__name__)
        finally:
            self._stale.discard(id)
            del self._refreshing[id]
