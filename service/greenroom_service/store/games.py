"""All the games in one Redis, and the one path by which a command reaches a log."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from greenroom_events import records
from greenroom_events.game import commands, lobby
from greenroom_events.game.clock import has_nobody_to_wait_for, timing_out
from greenroom_events.game.conduct import is_muted
from greenroom_events.game.orders.standing import answered_seats
from greenroom_events.game.play import AnyState
from greenroom_events.log.entry import HOST, TIMER
from greenroom_events.records import Record, Words
from greenroom_events.refusals import Refused
from greenroom_projections.catalog import Catalog
from greenroom_service.crypto.keyring import Keyring
from greenroom_service.redis.client import Redis, Script
from greenroom_service.redis.link import Full, Unavailable
from greenroom_service.settings import Settings
from greenroom_service.store import effects, ordered_moves, packing, pauses, stamps
from greenroom_service.store.cache import GameCache
from greenroom_service.store.clock import JUMP_MS, Clock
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
from greenroom_service.store.game import NoSuchGame, StoredGame, Unreadable
from greenroom_service.store.keys import WAKE_CHANNEL, GameKeys, Partitions

ATTEMPTS = 50
CLOSED_AT_ONCE = 8
# How far an entry's time may be from Redis's clock when it is appended, in milliseconds.
AHEAD, BEHIND = 50, 1000
SOON = 1000  # workers look twice a second, and must be woken for anything due sooner than this
DATED_AHEAD = 1  # when a game is due whose last entry was dated by a clock that has since gone back

_APPEND = Script(__package__, "append")
_AT_HEAD = Script(__package__, "at_head")

# Given an app's game as it was, its new entry, and its state and users afterwards.
AppEffects = Callable[[StoredGame, Record, AnyState, Mapping[int, str]], Iterable[Effect]]
# Given a game's partition, and how many milliseconds after its deadline a prompt was closed.
TimeoutEffects = Callable[[int, int], Iterable[Effect]]


class Games:
    def __init__(
        self,
        settings: Settings,
        catalog: Catalog,
        redis: Redis,
        keyring: Keyring,
        clock: Clock,
        partitions: Partitions,
        app_effects: Sequence[AppEffects],
        timeout_effects: TimeoutEffects,
    ) -> None:
        self.partitions = partitions
        self.origin = os.urandom(6).hex().encode()  # lets a process ignore its own notices
        self._settings = settings
        self._catalog = catalog
        self._redis = redis
        self._keyring = keyring
        self._clock = clock
        self._app_effects = app_effects
        self._timeout_effects = timeout_effects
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
            if outcome := await self._append(game, draft, hash_under(game.secret, request_hash)):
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

    def due_at(self, state: AnyState) -> int | None:
        due = effects.due_at(state, self._settings.bot_delay_ms)
        return DATED_AHEAD if due and state.at > self._clock.now() + JUMP_MS else due

    async def close_early(self, game: StoredGame, due: int) -> None:
        """Times a prompt out by its own deadline, in a game that is dated ahead of the clock."""
        async with game.lock:
            if game.state.game.due == due:
                timeout = Draft(TIMER, timing_out(game.state.game))
                await self._append(game, timeout, b"", lead=due - self._clock.now())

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
        return bool(await self._append(game, Draft(TIMER, timing_out(game.state.game)), b""))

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
                if draft and await self._append(game, draft, b""):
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
            return await self._append(game, draft, request_hash)
        except Refused as refused:
            refused.message = refused.message or game.presenter.refusals.get(refused.code)
            return Rejection(refused, draft.by, draft.command)

    async def _append(
        self, game: StoredGame, draft: Draft, request_hash: bytes, lead: int = 0
    ) -> Outcome | None:
        """None if the head had moved, the key had been used, or our clock was out."""
        before = game.state
        if draft.prepared is None:
            at = max(self._clock.now() + lead, before.at)
            salts = draft.salts or [os.urandom(packing.SALT_BYTES) for _ in draft.texts]
            texts = list(map(Words, salts, draft.texts))
            window = _window(before, at, self._clock.skew - lead)
        else:
            # An order acts in the instant that calls for it, however late it is written down.
            at, texts, window = before.at, [*draft.prepared.values()], (0, sys.maxsize)
        record, after = records.write(
            game.presenter.ruleset,
            before,
            draft.actor,
            draft.command,
            texts,
            at,
            game.seed,
            signed=draft.signed,
        )
        due = self.due_at(after)
        changes = self._effects(game, draft, texts, record, after, due)
        if stamp := stamps.new() if stamps.is_due(draft.command, after) else "":
            changes.append(("HSET", game.keys.stamps, after.position, stamp))
        counts = pauses.counted(game.pauses, before.game, after.game, draft.actor)
        if counts is not game.pauses:
            changes.append(effects.pauses(game, counts))
        names, arguments = effects.flatten(changes)
        if due is not None and due < at + SOON:
            arguments += (WAKE_CHANNEL, f"due {game.keys.partition} {due}")
        reply = await self._redis.run(
            _APPEND,
            (game.keys.log, game.keys.repeats, *names),
            before.hash if before.position else b"",
            after.position,
            record.hash,
            packing.pack_parts(record.parts),
            request_hash,
            *window,
            game.keys.channel,
            self.origin,
            *arguments,
        )
        if type(reply) is not int:
            self._clock.saw(reply[0])
            return None
        self._clock.saw(reply)
        said = [text.words for text in texts]
        words = dict(zip(records.text_ids(record), said, strict=True)) if said else {}
        if draft.users is not None:
            game.users = dict(draft.users)
        if draft.matching is not None:
            game.matching = draft.matching
        if stamp:
            game.keep_stamps(after, {after.position: stamp})
        game.pauses = counts
        game.advance(record, after, words)
        return Outcome(record, after, words, draft)

    def _effects(
        self,
        game: StoredGame,
        draft: Draft,
        texts: list[Words],
        record: Record,
        after: AnyState,
        due: int | None,
    ) -> list[Effect]:
        before = game.state
        public, prepared = records.split_texts(draft.command, texts)
        changes = effects.texts(game, record, public) if after.authors is not before.authors else []
        if before.orders or after.orders:
            changes += ordered_moves.text_effects(game, after, prepared)
        if due != self.due_at(before):
            changes.append(effects.schedule(game, due))
        if after.game.status != before.game.status or not before.position:
            changes += effects.stage(game, before, after)
        if draft.by is TIMER:
            changes += self._timeout_effects(game.keys.partition, after.at - (before.game.due or 0))
        if after.position % effects.SNAPSHOT_EVERY == 0:
            changes.append(effects.snapshot(game, after))
        if after.game.created.app:
            users = game.users if draft.users is None else draft.users
            changes += effects.users(game, users)
            changes += draft.effects
            for effects_of in self._app_effects:
                changes += effects_of(game, record, after, users)
        return changes

    async def _repeat(self, game: StoredGame, position: int, request_hash: bytes) -> Outcome:
        """Replies are never stored, so a repeat's is rebuilt from the log."""
        rows = await game.rows(position, position)
        if not rows:
            raise Unavailable("The log changed while it was being read.")
        if rows[0].request_hash != request_hash:
            raise KeyReused
        (record,) = await game.records(position - 1, position)
        state = await game.state_at(position)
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
    if is_muted(game.state.game, draft.actor):
        return replace(draft, command=commands.Pause(), texts=())
    return draft


def _window(before: AnyState, at: int, skew: int) -> tuple[int, int]:
    """When Redis may append an entry timed `at`: near it, and on the same side of the deadline."""
    earliest, latest = (0 if at == before.at else at - AHEAD), at + BEHIND
    deadline = before.game.due
    if deadline is not None and at >= deadline:
        earliest = max(earliest, int(deadline))
    elif deadline is not None:
        latest = min(latest, int(deadline))
    return earliest + skew, latest + skew
