"""What purging and rebuilding must do for apps.

Listings and inboxes (`gr:{grN}:app:ID:index:*`) are rebuilt from logs. These can't be, and so
need backing up:

- `gr:{gr}:apps`: the apps, and which key of each is in force.
- `gr:{grN}:game:ID:users`: apps' ids for their users.
- `gr:{gr}:app:ID:*`: an app's webhook endpoint, its secret's generation, its idempotency keys.
- `gr:{grN}:app:ID:outbox` and `gr:{grN}:app:ID:deliveries*`: webhooks still to be sent, and the
  delivery log.

Feeds are not backed up: a restore expires their cursors, and an app lists its games again.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable

from greenroom_service.apps import feed
from greenroom_service.apps.indexes import keys_of, places, shelve, unshelve
from greenroom_service.service import Service
from greenroom_service.store.effects import Effect
from greenroom_service.store.game import StoredGame
from greenroom_service.webhooks import outbox


def index_effects(game: StoredGame) -> list[Effect]:
    """Files a loaded game where it belongs now. For a game of no app there is nothing to do."""
    return shelve(places(game))


async def forget(service: Service, games: Iterable[StoredGame]) -> None:
    """Removes every trace of these loaded games. Each feed is read once a call, so pass many."""
    groups: defaultdict[tuple[str, int], list[StoredGame]] = defaultdict(list)
    for game in games:
        if app := game.state.game.created.app:
            groups[app, game.keys.partition].append(game)
    redis = service.redis
    for group in groups.values():
        keys, ids = keys_of(group[0]), {game.id for game in group}
        removals = [effect for game in group for effect in unshelve(places(game))]
        await asyncio.gather(*(redis.call(*effect) for effect in removals))
        await feed.forget(redis, keys, ids, max(game.state.at for game in group))
        await outbox.forget(redis, keys, ids)
