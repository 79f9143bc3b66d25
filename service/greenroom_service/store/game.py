"""A stored game as one process holds it: its folded state, and ways to read the rest."""

import asyncio
from collections.abc import (
    AsyncIterator,
    Callable,
    Collection,
    Iterable,
    Mapping,
)
from functools import partial
from itertools import accumulate
from sys import getsizeof
from typing import Any, Protocol

from greenroom_events import limits
from greenroom_events.game.events import GameCreated, PlayerJoined, TextErased
from greenroom_events.game.play import AnyState
from greenroom_events.game.state import ERASED
from greenroom_events.log.chance import seed_commitment
from greenroom_events.log.entry import GENESIS, By
from greenroom_events.records import Record, Words, fold
from greenroom_projections.catalog import Catalog
from greenroom_projections.contract import AnyPresenter
from greenroom_projections.game import texts
from greenroom_projections.game.orders import record_without_lapsed
from greenroom_service.crypto.keyring import Keyring
from greenroom_service.crypto.secret import ServerSecret
from greenroom_service.redis.client import Redis, Script
from greenroom_service.redis.link import Unavailable
from greenroom_service.store import packing, pauses, snapshots, stamps
from greenroom_service.store.clock import Clock
from greenroom_service.store.damage import (
    Corrupt,
    NoSuchGame,
    NotHere,
    diagnosis,
    reading,
)
from greenroom_service.store.keys import GameKeys
from greenroom_service.store.packing import LogRow
from greenroom_service.store.rows import (
    PIECE_ENTRIES,
    blank_before,
    checked_parts,
    pieces,
    records_in,
)

PAGE = 256
KEPT_TEXTS = 500
_READ = Script(__package__, "read")


class Observer(Protocol):
    """Whatever must be told, at once, of each change to a `StoredGame`."""

    def advanced(self, before: AnyState, record: Record, words: Mapping[int, str] | None) -> None:
        """It moved on by one entry."""

    def reloaded(self) -> None:
        """It was read afresh, and may have skipped entries."""

    def unloaded(self) -> None:
        """Its log is gone or damaged, or is no longer the one that was read."""


class StoredGame:
    """`state` is only ever one that Redis has made durable. Change it only under `lock`."""

    presenter: AnyPresenter
    state: AnyState
    secret: ServerSecret  # the one that it was made under
    seed: bytes
    words: texts.Lexicon  # the texts that views need

    def __init__(
        self,
        id: str,
        keys: GameKeys,
        catalog: Catalog,
        redis: Redis,
        keyring: Keyring,
        clock: Clock,
    ):
        self.id = id
        self.keys = keys
        self.lock = asyncio.Lock()
        self.loaded = False
        self.users: dict[int, str] = {}
        self.matching: Mapping[str, str] = {}  # read whenever `users` is
        self.stamps: dict[int, str] = {}  # by position, for at least the credentials in force
        self.pauses: pauses.Counts = {}
        self.observer: Observer | None = None
        self.resized: Callable[[StoredGame], None] = _ignore  # told when `size` may have changed
        self._catalog = catalog
        self._redis = redis
        self._keyring = keyring
        self._clock = clock

    def begin(self, state: AnyState) -> None:
        """Start over from a snapshot, or from before the first entry."""
        created = state.game.created
        self.presenter = self._catalog.get(created.ruleset, created.rules_version)
        self.secret, self.seed = self._secret_and_seed(created)
        self._forget_words()
        self.state, self.loaded = state, True
        self._previous = state
        self._remembered: tuple[AnyState, ...] = ()
        self.resized(self)

    def size(self) -> int:
        """Roughly the bytes of those parts that grow with what callers send."""
        if not self.loaded:
            return 0
        state, game = self.state, self.state.game
        texts = sum(getsizeof(words) for id, words in self.words.items() if id >= 0)
        users = sum(map(getsizeof, self.users.values()))
        counted = 100 * (len(game.scenes) + len(state.used)) + 8 * len(game.created.script or ())
        return texts + users + counted + 2 * len(state.authors) * (2 + len(self._remembered))

    def advance(self, record: Record, state: AnyState, words: Mapping[int, str] | None) -> None:
        """Move on by one durable entry. `words` are its texts, if they are to hand."""
        if not state.authors.startswith(self.state.authors):
            self._forget_words()  # something was erased
        if state.game.result is not self.state.game.result:
            self._remembered = ()  # they lack secrets that the end reveals
        self._previous, self.state = self.state, state
        if state.position % 32 == 0:
            self.resized(self)
        if self.observer:
            self.observer.advanced(self._previous, record, words)

    async def refresh(self, repeat_key: bytes = b"") -> int:
        """Catch up with the log's head. Returns where the idempotency key was used, or 0."""
        try:
            return await self._catch_up(repeat_key)
        except Exception as error:
            named = diagnosis(self.id, error)
            if not isinstance(named, Unavailable):
                self._unload()
            raise named from named.__cause__

    def out_of_pauses(self, by: By, state: AnyState) -> bool:
        """For the caller's own view alone. A past view never says, since it would tell when."""
        if not self.pauses or state is not self.state:
            return False
        return pauses.are_spent(self.pauses, state.game, by)

    async def read_hash(self, key: str) -> dict[str, str]:
        flat = await self._redis.call("HGETALL", key)
        return {k.decode(): v.decode() for k, v in zip(flat[::2], flat[1::2], strict=True)}

    async def stamps_at(self, positions: Collection[int]) -> dict[int, str]:
        """As Redis holds them, with "" for an entry that has none."""
        found = await self._redis.call("HMGET", self.keys.stamps, *positions) if positions else ()
        return {at: (stamp or b"").decode() for at, stamp in zip(positions, found, strict=True)}

    def keep_stamps(self, state: AnyState, news: Mapping[int, str]) -> None:
        known = {**self.stamps, **news}
        self.stamps = {at: known[at] for at in stamps.issued(state.game)}

    async def rows(self, first: int, last: int) -> list[LogRow]:
        reply = await self._redis.call("XRANGE", self.keys.log, first, last)
        with reading(self.id):
            return [packing.log_row(row) for row in reply]

    async def records(self, after: int, until: int) -> list[Record]:
        """The entries after one position, up to and including another that is in `state`."""
        return [record async for page in self.pages(after, until) for record in page]

    async def pages(self, after: int, until: int, size: int = PAGE) -> AsyncIterator[list[Record]]:
        while after < until:
            last = min(until, after + size)
            rows = await self.rows(after, last)
            if len(rows) != last - after + (after > 0):
                raise Unavailable("The log changed while it was being read.")
            previous = rows.pop(0).hash if after else GENESIS
            with reading(self.id):
                read = records_in(self.presenter.ruleset, rows, previous, self.seed)
                page = [record_without_lapsed(record, self.state.game) for record in read]
            yield page
            after = last

    async def piece(self, after: int, until: int) -> list[Record]:
        """The first of those entries, and as many more as can be shown in one go."""
        records = await self.records(after, min(until, after + PIECE_ENTRIES))
        return next(pieces(records), [])

    def remember(self, *states: AnyState) -> None:
        """Where the last reader began and ended, since the next is likely to start at one."""
        self._remembered = states
        self.resized(self)

    def held(self) -> tuple[AnyState, ...]:
        """The states that are in memory."""
        return self.state, self._previous, *self._remembered

    async def snapshot(self, field: str) -> AnyState | None:
        packed = await self._redis.call("HGET", self.keys.snapshots, field)
        return snapshots.unpack(packed or b"", self._catalog)

    async def texts(self, ids: Iterable[int]) -> dict[int, Words]:
        """The texts with these ids, but for those erased."""
        wanted = [int(id) for id in ids]
        found: dict[int, Words] = {}
        for start in range(0, len(wanted), PAGE):
            page = wanted[start : start + PAGE]
            values = await self._redis.call("HMGET", self.keys.texts, *page)
            found |= {n: packing.unpack_text(v) for n, v in zip(page, values, strict=True) if v}
        return found

    async def words_for(self, ids: Collection[int], *, keep: bool = False) -> dict[int, str]:
        """`words`, with these texts too. With `keep` the names stay, as a view's should."""
        words = dict(self.words)
        missing = [text for text in ids if text not in words]
        found = await self.texts(missing)
        words |= {n: found[n].words if n in found else texts.ERASED_TEXT for n in missing}
        if keep:
            authors = self.state.authors
            if len(self.words) > KEPT_TEXTS:
                self._forget_words()
            self.words |= {
                n: texts.ERASED_TEXT if authors[n] == ERASED else words[n]
                for n in missing
                if n < len(authors) and len(words[n]) <= limits.NAME_LENGTH
            }
            self.resized(self)
        return words

    async def render(
        self, value: Any, written: Mapping[int, str] | None = None, *, keep: bool = False
    ) -> bytes:
        """JSON for the API, fetching whichever texts it needs beyond those just `written`."""
        try:
            return self.render_now(value, written)
        except KeyError:
            written = written or {}
            words = await self.words_for(texts.texts_in(value) - written.keys(), keep=keep)
            return texts.render(value, {**words, **written})

    def render_now(self, value: Any, written: Mapping[int, str] | None) -> bytes:
        """Raises `KeyError` if a text would have to be fetched."""
        return (texts.Lexicon({**self.words, **written}) if written else self.words).render(value)

    async def _catch_up(self, repeat_key: bytes) -> int:
        by_snapshot = True
        while True:
            position, hash = (self.state.position, self.state.hash) if self.loaded else (0, b"")
            now, head, repeated, *news = await self._redis.run(
                _READ,
                (self.keys.log, self.keys.repeats, self.keys.snapshots),
                *(position, hash, repeat_key, int(by_snapshot), min(self._redis.replicas, 1)),
            )
            self._clock.saw(now)
            if not head:
                raise NoSuchGame(self.id)
            snapshot, rows = news or (b"", ())
            if news and not await self._take(snapshot, [*map(packing.log_row, rows)]):
                # Redis failed over to a shorter log, or the snapshot is no good.
                by_snapshot = by_snapshot and not snapshot
                self._unload()
            elif self.state.position == head:
                return int(repeated)
            elif not news:
                raise Corrupt(f"entry {self.state.position} is stored as entry {head}")

    async def _take(self, snapshot: bytes, rows: list[LogRow]) -> bool:
        """Fold what `read.lua` returned. False if it does not carry on from what we hold."""
        start = self.state if self.loaded else None
        if snapshot and not (start := snapshots.unpack(snapshot, self._catalog)):
            return False
        if start is None:
            start = blank_before(checked_parts(rows[0], GENESIS)[0], self._catalog)
        elif not rows or rows.pop(0).hash != start.hash:
            return False
        fresh = not self.loaded or start is not self.state
        created = start.game.created
        ruleset = self._catalog.get(created.ruleset, created.rules_version).ruleset
        seed = self._secret_and_seed(created)[1] if fresh else self.seed
        records = list(records_in(ruleset, rows, start.hash, seed))
        states = list(accumulate(records, partial(fold, ruleset), initial=start))
        # All waiting comes first, so that nobody sees a state without what lies beside it.
        news = await self.stamps_at(
            stamps.issued(states[-1].game).difference(() if fresh else self.stamps)
        )
        if created.app and (fresh or any(map(_changes_users, records))):
            await self._load_users(states[-1].game.players)
        self.pauses = await self._read_pauses() if pauses.in_force(states[-1].game) else {}
        if fresh:
            self.begin(start)
        self.keep_stamps(states[-1], news)
        for record, state in zip(records, states[1:], strict=True):
            self.advance(record, state, None)
        if fresh and self.observer:
            self.observer.reloaded()
        return True

    async def _load_users(self, players: int) -> None:
        """Not any who joined since the log was read, or a repeat would find its user seated."""
        users, self.matching = await asyncio.gather(
            self.read_hash(self.keys.users), self.read_hash(self.keys.matching)
        )
        self.users = {int(player): user for player, user in users.items() if int(player) < players}

    async def _read_pauses(self) -> pauses.Counts:
        flat = await self._redis.call("HGETALL", self.keys.pauses)
        return {k.decode(): int(v) for k, v in zip(flat[::2], flat[1::2], strict=True)}

    def _secret_and_seed(self, created: GameCreated) -> tuple[ServerSecret, bytes]:
        if created.game != self.id:
            raise Corrupt("its log is another game's")
        for secret in self._keyring.in_use:
            seed = secret.seed(self.id, created.nonce)
            if seed_commitment(seed) == created.seed_commitment:
                return secret, seed
        raise NotHere("the secret that this game was made under")

    def _forget_words(self) -> None:
        self.words = texts.Lexicon(texts.stock_words(self.presenter.ruleset))

    def _unload(self) -> None:
        self.loaded = False
        if self.observer:
            self.observer.unloaded()


def _ignore(game: StoredGame) -> None:
    pass


def _changes_users(record: Record) -> bool:
    return any(type(event) in (PlayerJoined, TextErased) for event in record.entry.events)
