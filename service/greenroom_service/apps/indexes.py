"""What an append writes for an app's game: its listings, inboxes, feed and outbox."""

from collections.abc import Mapping

from greenroom_events.game.play import AnyState
from greenroom_events.log.records import Record
from greenroom_service.apps.keys import AppKeys
from greenroom_service.apps.shelves import NEVER, label
from greenroom_service.store.effects import Effect
from greenroom_service.store.game import StoredGame
from greenroom_service.webhooks.notices import awaited, outbox_effects

FEED_LENGTH = 65_536  # in each partition

Places = set[tuple[str, str]]  # shelves, each with the game's label there


def app_effects(
    game: StoredGame, record: Record, after: AnyState, users: Mapping[int, str]
) -> list[Effect]:
    """`game.state` and `game.users` are still as they were before the entry."""
    before, keys = game.state, keys_of(game)
    # Numbering the feed 0-1, 0-2... lets a reader count how far behind its cursor is.
    fields = ("g", game.id, "p", after.position, "t", after.at)
    effects: list[Effect] = [("XADD", keys.feed, "MAXLEN", "~", FEED_LENGTH, "0-*", *fields)]
    was, now = _inboxes(keys, before, game.users), _inboxes(keys, after, users)
    if after.game.status != before.game.status or users is not game.users or not before.position:
        was |= _listings(keys, before, game.users)
        now |= _listings(keys, after, users)
    return (
        effects
        + unshelve(was - now)
        + shelve(now - was)
        + outbox_effects(keys, record, before, after)
    )


def keys_of(game: StoredGame) -> AppKeys:
    return AppKeys(game.state.game.created.app or "", game.keys.partition)


def places(game: StoredGame) -> Places:
    """Everywhere that the game belongs now."""
    if not game.state.game.created.app:
        return set()
    keys = keys_of(game)
    return _listings(keys, game.state, game.users) | _inboxes(keys, game.state, game.users)


def shelve(places: Places) -> list[Effect]:
    return [("ZADD", shelf, 0, name) for shelf, name in places]


def unshelve(places: Places) -> list[Effect]:
    return [("ZREM", shelf, name) for shelf, name in places]


def _listings(keys: AppKeys, state: AnyState, users: Mapping[int, str]) -> Places:
    if not state.position:
        return set()
    game = state.game
    shelves = [keys.games(s, r) for s in (None, game.status) for r in (None, game.created.ruleset)]
    shelves += map(keys.games_of, users.values())
    return {(shelf, label(state.created_at, game.created.game)) for shelf in shelves}


def _inboxes(keys: AppKeys, state: AnyState, users: Mapping[int, str]) -> Places:
    game = state.game
    name = label(game.deadline or NEVER, game.created.game)
    return {(keys.inbox(users[s.player]), name) for s in awaited(game) if s.player in users}
