"""A game folded from its first entry, trusting no snapshot or index."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from greenroom_events.game.play import AnyState
from greenroom_events.log.entry import GENESIS
from greenroom_events.records import Record, Words, fold
from greenroom_service.apps.indexes import add_to_indexes, filings
from greenroom_service.redis.client import Script
from greenroom_service.redis.link import Argument, Unavailable
from greenroom_service.service import Service
from greenroom_service.store import effects, packing
from greenroom_service.store.damage import Corrupt, NoSuchGame, read_entry, reading, require_hash
from greenroom_service.store.drafts import KEY_BYTES
from greenroom_service.store.effects import STAGES, Effect
from greenroom_service.store.game import PAGE
from greenroom_service.store.past import CHECKPOINT_EVERY, SNAPSHOT_EVERY
from greenroom_service.store.rows import blank_before
from greenroom_service.upkeep.lines import SavedEntry, SavedGame, SavedText

_BESIDE = Script(__package__, "beside")
_FIELDS = 500  # in one HSET, since Lua can pass only some thousands of arguments


class WholeGame:
    """`game` is as far as the log could be read, even once that has raised `Damaged`.

    With `any_rules`, a game whose rules are missing or fail is read, unfolded, so as to be saved.
    """

    def __init__(self, service: Service, id: str, *, any_rules: bool = False) -> None:
        self.game = service.games.detached(id)
        self.records: list[Record] = []
        self.request_hashes: list[bytes] = []
        self.texts: dict[int, Words] = {}
        self.refusals: dict[str, str] = {}
        self.reports: dict[str, str] = {}
        self.metadata: str | None = None
        self._service = service
        self._any_rules = any_rules
        self._chain: list[tuple[bytes, list[bytes]]] = []  # each entry's hash and parts
        self._snapshots: list[AnyState] = []
        self._staged: AnyState | None = None  # the first state of the present stage

    async def read(self) -> None:
        """Catch up with Redis, to one moment in the game's life. It may be called again."""
        keys = self.game.keys
        with reading(self.game.id):
            beside = [keys.texts, keys.users, keys.refusals, keys.stamps, keys.pauses]
            beside += keys.reports, keys.metadata, keys.matching
            head, hash, (texts, users, refusals, stamps, pauses, *rest) = await self.read_at_head(
                beside
            )
            self.reports, metadata, self.game.matching = (
                {name.decode(): value.decode() for name, value in one.items()} for one in rest
            )
            self.metadata = metadata.get("json")
            self.game.pauses = {name.decode(): int(count) for name, count in pauses.items()}
            self.game.stamps = {int(at): stamp.decode() for at, stamp in stamps.items()}
            self.texts = {int(id): packing.unpack_text(text) for id, text in texts.items()}
            self.game.users = {int(player): user.decode() for player, user in users.items()}
            self.refusals = {name.decode(): value.decode() for name, value in refusals.items()}
            while (at := len(self._chain)) < head:
                last = min(head, at + PAGE)
                rows = await self._service.redis.call("XRANGE", keys.log, at + 1, last)
                if not rows:
                    raise Corrupt(f"entry {at + 1} is missing")
                # Folding a long game here would keep Redis's replies waiting past their limit.
                await asyncio.to_thread(self._fold, map(_stored, map(packing.log_row, rows)))
        if self._chain[-1][0] != hash:
            raise Unavailable("The log changed while it was being read.")

    async def take(self, saved: SavedGame) -> None:
        with reading(self.game.id):
            self.texts = {n: Words(_unhex(t.salt), t.text) for n, t in saved.texts.items()}
            self.game.users, self.refusals = saved.users, saved.refusals
            self.game.stamps, self.game.pauses = saved.stamps, saved.pauses
            self.reports, self.metadata = saved.reports, saved.metadata
            self.game.matching = saved.matching
            if not saved.entries:
                raise Corrupt("it has no entries")
            await asyncio.to_thread(self._fold, map(_saved, saved.entries))

    async def read_at_head(
        self, hashes: Sequence[str], members: Sequence[tuple[str, Argument]] = ()
    ) -> tuple[int, bytes, list[Any]]:
        """The head's position and hash, with those hashes and those members' scores as of then."""
        keys, redis = self.game.keys, self._service.redis
        names = (keys.log, *hashes, *(key for key, _ in members), keys.snapshots)
        head, hash, *found = await redis.run(
            _BESIDE, names, len(hashes), *(member for _, member in members), min(redis.replicas, 1)
        )
        if not head:
            raise NoSuchGame(self.game.id)
        maps = [dict(zip(flat[::2], flat[1::2], strict=True)) for flat in found[: len(hashes)]]
        return head, hash, maps + found[len(hashes) :]

    def saved(self) -> SavedGame:
        entries = [
            SavedEntry(hash.hex(), parts[0], parts[1:], request_hash.hex())
            for (hash, stored), request_hash in zip(self._chain, self.request_hashes, strict=True)
            for parts in [list(map(msgspec.Raw, stored))]
        ]
        texts = {id: SavedText(text.salt.hex(), text.words) for id, text in self.texts.items()}
        game = self.game
        return SavedGame(
            game.id,
            entries,
            texts,
            game.users,
            self.refusals,
            game.stamps,
            dict(game.pauses),
            self.reports,
            self.metadata,
            dict(game.matching),
        )

    def repeats(self) -> dict[bytes, int]:
        return {
            request_hash[:KEY_BYTES]: at
            for at, request_hash in enumerate(self.request_hashes, 1)
            if request_hash
        }

    def snapshots(self) -> list[Effect]:
        return [effects.snapshot(self.game, state) for state in self._snapshots]

    def index_effects(self) -> list[Effect]:
        """Puts the game in each index that it belongs in, and takes it out of the others."""
        game = self.game
        assert self._staged, "a game that was read has an entry"
        due = effects.schedule(game, self._service.games.appender.due_at(game.state))
        return [due, *effects.stage(game, None, self._staged), *add_to_indexes(filings(game))]

    def derived(self) -> list[Effect]:
        """Replaces all that follows from the log."""
        keys = self.game.keys
        return [
            ("UNLINK", keys.repeats),
            ("UNLINK", keys.snapshots),
            *hset_effects(keys.repeats, self.repeats().items()),
            *self.snapshots(),
            *self.index_effects(),
        ]

    def _fold(self, entries: Iterable[tuple[bytes, list[bytes], bytes]]) -> None:
        for hash, parts, request_hash in entries:
            previous = self._chain[-1][0] if self._chain else GENESIS
            require_hash(len(self._chain) + 1, previous, parts[0], hash)
            try:
                if not self._chain:
                    self.game.begin(blank_before(parts[0], self._service.catalog))
                if self.game.loaded:
                    self._fold_one(parts, previous, hash)
            except Exception as error:
                if isinstance(error, Corrupt) or not self._any_rules:
                    raise
                self.game.loaded = False
            self._chain.append((hash, parts))
            self.request_hashes.append(request_hash)

    def _fold_one(self, parts: list[bytes], previous: bytes, hash: bytes) -> None:
        game, ruleset = self.game, self.game.presenter.ruleset
        record = read_entry(ruleset, parts, previous, hash, game.seed)
        game.state = state = fold(ruleset, game.state, record)
        self.records.append(record)
        if not self._staged or STAGES[self._staged.game.status] != STAGES[state.game.status]:
            self._staged = state
        if state.position % SNAPSHOT_EVERY == 0:
            kept = [s for s in self._snapshots if s.position % CHECKPOINT_EVERY == 0]
            self._snapshots = [*kept, state]


def hset_effects(key: str, fields: Iterable[tuple[Argument, Argument]]) -> list[Effect]:
    flat = [part for field in fields for part in field]
    return [("HSET", key, *flat[at : at + 2 * _FIELDS]) for at in range(0, len(flat), 2 * _FIELDS)]


def _stored(row: packing.LogRow) -> tuple[bytes, list[bytes], bytes]:
    return row.hash, packing.unpack_parts(row.packed), row.request_hash


def _saved(entry: SavedEntry) -> tuple[bytes, list[bytes], bytes]:
    parts = [bytes(part) for part in (entry.public, *entry.secrets)]
    return _unhex(entry.hash), parts, _unhex(entry.request_hash)


def _unhex(digits: str) -> bytes:
    try:
        return bytes.fromhex(digits)
    except ValueError:
        raise Corrupt("a hash or a salt is not in hex") from None
