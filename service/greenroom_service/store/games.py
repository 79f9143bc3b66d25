"""All the games in one Redis, and the one path by which a command reaches a log."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from greenroom_events import records
from greenroom_events.game import commands, lobby
from greenroom_events.game.clock import has_nobody_to_wait_for, timing_out
from greenroom_events.game.conduct import is_muted
from greenroom_events.game.orders.standing import answered_seats
from greenroom_events.game.room import lacks_room
from greenroom_events.log.entry import HOST, TIMER
from greenroom_events.refusals import Refused
from greenroom_projections.catalog import Catalog
from greenroom_service.crypto.keyring import Keyring
from greenroom_service.redis.client import Redis, Script
from greenroom_service.redis.link import Full, Unavailable
from greenroom_service.settings import Settings
from greenroom_service.store import effects, ordered_moves, stamps
from greenroom_service.store.appending import Appender
from greenroom_service.store.cache import GameCache
from greenroom_service.store.clock import Clock
from greenroom_service.store.damage import NoSuchGame, Unreadable
from greenroom_service.store.drafts import (
    KEY_BYTES,
    Draft,
    Drafter,
    KeyReused,
    Outcome,
    Rejection,
    RequestHashes,
    hash_under,
)
from greenroom_service.store.effects import Effect
from greenroom_service.store.game import StoredGame
from greenroom_service.store.keys import GameKeys, Partitions
from greenroom_service.store.past import state_at

ATTEMPTS = 50
CLOSED_AT_ONCE = 8
_AT_HEAD = Script(__package__, "at_head")


class Games:
    def __init__(
        self,
        settings: Settings,
        catalog: Catalog,
        redis: Redis,
        keyring: Keyring,
        clock: Clock,
        partitions: Partitions,
        appender: Appender,
    ) -> None:
        self.partitions = partitions
        self.appender = appender
        self._catalog = catalog
        self._redis = redis
        self._keyring = keyring
        self._clock = clock
        self._cache = GameCache(settings.cached_games)

    async def open(self, id: str) -> StoredGame:
        """The game, checked against the log's head just now."""
        game = self.cached(id)
        async with game.lock:
            await self._refresh(game)
        return game

    async def submit(self, game: StoredGame, draft: Drafter, mark: bytes = b"") -> Outcome:
        """`decide`, but a refusal is raised. `mark` is the released name of `request_hash`."""
        result = await self.decide(game, draft, mark)
        if isinstance(result, Rejection):
            raise result.refused
        return result

    async def decide(
        self, game: StoredGame, drafter: Drafter, request_hash: bytes = b""
    ) -> Outcome | Rejection:
        """Append a command or turn it down. A request with a hash is appended only once."""
        async with game.lock:
            if type(request_hash) is RequestHashes:
                if not game.loaded:
                    await self._refresh(game)
                request_hash = hash_under(game.secret, request_hash)
            # The append checks the head, so a cached game takes one round trip.
            checked = False
            for attempt in range(ATTEMPTS):
                if attempt or not game.loaded:
                    if repeated := await self._refresh(game, request_hash[:KEY_BYTES]):
                        return await self._repeat(game, repeated, request_hash)
                    checked = True
                if not await self._catch_up(game):
                    continue
                result = await self._attempt(game, drafter, request_hash)
                if isinstance(result, Outcome):
                    if result.state.orders or has_nobody_to_wait_for(result.state):
                        await self._follow_up(game, result)
                    return result
                # A refusal stands only if it was judged at the log's head, and in time.
                if result and checked and result.refused.code != "overdue":
                    return result
        raise Unavailable("The game is too busy to take the command.")

    async def close_overdue(self, game: StoredGame) -> None:
        """Carry out any orders that are due, and close the open prompt if its time has run out."""
        async with game.lock:
            while not await self._catch_up(game):
                await self._refresh(game)

    async def create(
        self,
        command: commands.Create,
        texts: list[str],
        request_hash: bytes = b"",
        metadata: bytes | None = None,
        matching: Mapping[str, str] | None = None,
    ) -> tuple[StoredGame, Outcome]:
        ruleset = self._catalog.get(command.ruleset, command.rules_version).ruleset
        log = GameKeys(command.game, self.partitions).log
        try:
            await self._redis.require_room_for_game(log)
        except Full:
            if not await self._redis.call("EXISTS", log):  # a repeat needs no room
                raise
        for _ in range(ATTEMPTS):
            game = self.detached(command.game)
            game.begin(records.blank(ruleset, lobby.announcement(command)))
            game.matching = matching or {}
            beside = [*effects.fields(game.keys.matching, {}, game.matching)]
            beside += [effects.metadata(game.keys, metadata)] if metadata else []
            draft = Draft(HOST, command, texts, by_app=command.app is not None, effects=beside)
            own_hash = hash_under(game.secret, request_hash)
            if outcome := await self.appender.append(game, draft, own_hash):
                self._cache.add(game)
                return game, outcome
            if request_hash and await self._redis.call("EXISTS", game.keys.log):
                game = await self.open(command.game)
                return game, await self._repeat(game, 1, hash_under(game.secret, request_hash))
        raise Unavailable("Redis is too slow to take the game.")

    async def id_for(self, app: str, key: str) -> str:
        """The id that follows from an idempotency key, under whichever secret first saw it."""
        id, *others = (one.derive("game", app, key)[:12].hex() for one in self._keyring.in_use)
        for other in others:
            if await self._redis.call("EXISTS", GameKeys(other, self.partitions).log):
                return other
        return id

    async def at_head(self, keys: GameKeys, head: bytes, changes: Iterable[Effect]) -> bool:
        """Apply effects only if the log's head has this hash (empty for no log)."""
        names, arguments = effects.flatten(changes)
        return bool(await self._redis.run(_AT_HEAD, (keys.log, *names), head, *arguments))

    def cached(self, id: str) -> StoredGame:
        """The game as this process last saw it, if at all. Trust it only through `decide`."""
        return self._cache.get(id) or self._cache.add(self.detached(id))

    def detached(self, id: str) -> StoredGame:
        """A game outside the cache, to be refreshed by whoever asked for it."""
        keys = GameKeys(id, self.partitions)
        return StoredGame(id, keys, self._catalog, self._redis, self._keyring, self._clock)

    async def close_early(self, game: StoredGame, due: int) -> None:
        """Times a prompt out by its own deadline, in a game that is dated ahead of the clock."""
        async with game.lock:
            if game.state.game.due == due:
                timeout = Draft(TIMER, timing_out(game.state.game))
                await self.appender.append(game, timeout, b"", lead=due - self._clock.now())

    async def _catch_up(self, game: StoredGame) -> bool:
        """Write whatever has fallen due, orders before any timeout. False if Redis knew better."""
        return (
            (not game.state.orders or await self._carry_out_orders(game, {}))
            and await self._close_overdue(game)
            and (not game.state.orders or await self._carry_out_orders(game, {}))
        )

    async def _close_overdue(self, game: StoredGame) -> bool:
        """False if the prompt looked overdue, but Redis knew better."""
        due = game.state.game.due
        if due is None or self._clock.now() < due:
            return True
        timeout = Draft(TIMER, timing_out(game.state.game))
        return bool(await self.appender.append(game, timeout, b""))

    async def _follow_up(self, game: StoredGame, outcome: Outcome) -> None:
        """Orders, and prompts with nobody to wait for. A worker does any that are left."""
        # The reply shows the sender's orders as they were, so it needs the texts that these use up.
        outcome.words = words = dict(outcome.words or {})
        with suppress(Unavailable, NoSuchGame, Unreadable):
            for _ in range(CLOSED_AT_ONCE):
                if not (
                    await self._carry_out_orders(game, words)
                    and has_nobody_to_wait_for(game.state)
                    and await self._close_overdue(game)
                ):
                    return

    async def _carry_out_orders(self, game: StoredGame, spoken: dict[int, str]) -> bool:
        """False if another append got in first. An order that damage has broken is passed over."""
        while answered_seats(game.state):
            draft = await ordered_moves.draft(game)
            with suppress(Refused):
                if draft and await self.appender.append(game, draft, b""):
                    spoken |= {id: text.words for id, text in (draft.prepared or {}).items()}
                    continue
            head = game.state.hash
            await self._refresh(game)
            return game.state.hash == head
        return True

    async def _attempt(
        self, game: StoredGame, drafter: Drafter, request_hash: bytes
    ) -> Outcome | Rejection | None:
        try:
            draft = await drafter(game)
        except Refused as refused:
            return Rejection(refused)
        if isinstance(draft, Rejection):
            return draft
        try:
            if type(draft.command) is commands.Pause:
                draft = _own_pause(game, draft)
            return await self.appender.append(game, draft, request_hash)
        except Refused as refused:
            refused.message = refused.message or game.presenter.refusals.get(refused.code)
            return Rejection(refused, draft.by, draft.command)

    async def _repeat(self, game: StoredGame, position: int, request_hash: bytes) -> Outcome:
        """Replies are never stored, so a repeat's is rebuilt from the log."""
        rows = await game.rows(position, position)
        if not rows:
            raise Unavailable("The log changed while it was being read.")
        if rows[0].request_hash != request_hash:
            raise KeyReused
        (record,) = await game.records(position - 1, position)
        state = await state_at(game, position)
        # The reply may hold a credential that has since been replaced.
        game.stamps |= await game.stamps_at(stamps.issued(state.game).difference(game.stamps))
        return Outcome(record, state, None)

    async def _refresh(self, game: StoredGame, repeat_key: bytes = b"") -> int:
        try:
            return await game.refresh(repeat_key)
        finally:
            # Asking after games that don't exist must not push real ones out.
            if not game.loaded:
                self._cache.evict(game)


def _own_pause(game: StoredGame, draft: Draft) -> Draft:
    """What the rules can't judge, since the log must not say who paused."""
    if game.state.game.status == "playing" and game.out_of_pauses(draft.actor, game.state):
        raise Refused("pause_limit", "You have had your three pauses in this prompt.")
    no_room = draft.by.role != "arbiter" and lacks_room(game.state, draft.by, commands.Pause)
    if no_room or is_muted(game.state.game, draft.actor):
        return replace(draft, command=commands.Pause(), texts=())
    return draft
