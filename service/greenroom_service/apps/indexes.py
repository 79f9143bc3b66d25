"""What an append writes for an app's game."""

from collections.abc import Mapping

from greenroom_events.game.play import AnyState
from greenroom_events.log.records import Record
from greenroom_service.store import keys
from greenroom_service.store.effects import Effect
from greenroom_service.store.game import StoredGame


def app_effects(
    game: StoredGame, record: Record, after: AnyState, users: Mapping[int, str]
) -> list[Effect]:
    """`game.state` and `game.users` are still as they were before the entry."""
    if after.position > 1:
        return []
    listing = keys.in_partition(game.keys.partition, f"app:{after.game.created.app}:games")
    return [("ZADD", listing, after.at, game.id)]
