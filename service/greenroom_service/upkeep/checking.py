"""Checking stored games: each against the rules and its own proofs, and what is kept beside it."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from functools import partial

import msgspec

from greenroom_events.game.orders.standing import prepared_texts
from greenroom_events.game.state import ERASED
from greenroom_projections.catalog import Catalog
from greenroom_projections.proof.export import export
from greenroom_projections.proof.verify import verify
from greenroom_service.apps import lobbies
from greenroom_service.service import Service
from greenroom_service.store import pauses, reports, snapshots
from greenroom_service.store.damage import NoSuchGame
from greenroom_service.upkeep.batches import Report, Trouble, every_game, for_each
from greenroom_service.upkeep.purging import removal
from greenroom_service.upkeep.whole_game import WholeGame

_MENDS = "`greenroom rebuild` mends that."


async def check(service: Service, only: Sequence[str], report: Report) -> Counter[str]:
    """It changes nothing."""

    async def check_one(id: str) -> str:
        whole = WholeGame(service, id)
        try:
            await whole.read()
            while (wrong := await _wrongly_derived(whole, service.catalog)) is None:
                await whole.read()
        except NoSuchGame:
            if only:
                raise
            if await _has_traces(service, whole):
                raise Trouble(
                    "has keys or index entries, but no log. Restore it from a backup, or "
                    "`greenroom rebuild` clears them."
                ) from None
            return "gone"
        await asyncio.to_thread(_verify, service, whole)
        if wrong:
            raise Trouble(f"is sound, but at odds with its {' and '.join(wrong)}. {_MENDS}")
        return "sound"

    ids = only or await every_game(service, report)
    return await for_each(ids, check_one, report, "Checking", len(ids))


def _verify(service: Service, whole: WholeGame) -> None:
    """As `greenroom verify` would, but with every secret open."""
    game, state, signer = whole.game, whole.game.state, service.signer
    seats, sign = range(state.game.created.seats), partial(signer.sign, at=state.at)
    verdict = verify(
        export(whole.records, state, seats, game.seed, whole.texts, signer.public_keys, sign),
        catalog=service.catalog,
    )
    if verdict.outcome != "sound":
        where = f" at entry {verdict.position}" if verdict.position else ""
        raise Trouble(f"is {verdict.outcome}{where}. {verdict.reason}")
    prepared = prepared_texts(state)
    if lost := prepared - whole.texts.keys():
        raise Trouble(f"has lost text {min(lost)}, which a standing order needs.")
    for id in whole.texts.keys() - prepared:
        if not 0 <= id < len(state.authors) or state.authors[id] == ERASED:
            raise Trouble(f"still holds text {id}, which was erased or never written.")
    if not lobbies.players_named(game.matching) <= game.users.keys():
        raise Trouble("still holds what an erased user said in asking for a seat.")
    try:
        msgspec.json.decode(whole.metadata or "null")
        reporters = {report.player for report in reports.unpack(whole.reports.values())}
    except msgspec.DecodeError as error:
        raise Trouble(f"has metadata or a report that can't be read: {error}.") from None
    if not reporters <= set(range(state.game.players)):
        raise Trouble("holds a report by someone who never played in it.")
    if sum(game.pauses.values()) > pauses.in_force(state.game):
        raise Trouble("counts more pauses against its seats than the open prompt has had.")


async def _wrongly_derived(whole: WholeGame, catalog: Catalog) -> list[str] | None:
    """None if the game has moved on since it was read."""
    keys, index_effects = whole.game.keys, whole.index_effects()
    members = [(effect[1], effect[-1]) for effect in index_effects]
    _, head, found = await whole.read_at_head([keys.repeats, keys.snapshots], members)
    if head != whole.game.state.hash:
        return None
    repeats, kept, *scores = found
    wrong, unpack = [], partial(snapshots.unpack, catalog=catalog)
    if repeats != {key: b"%d" % position for key, position in whole.repeats().items()}:
        wrong.append("idempotency keys")
    right = {
        str(name).encode(): packed
        for _, _, *flat in whole.snapshots()
        for name, packed in zip(flat[::2], flat[1::2], strict=True)
    }
    for name, packed in kept.items():
        # One that is missing or can't be read does no harm, since the log is used instead.
        state, expected = unpack(packed), right.get(name)
        if state and not (type(expected) is bytes and state == unpack(expected)):
            wrong.append("snapshots")
    # Leases and the retention sweep move scores, so only membership can be judged.
    if [effect[0] == "ZADD" for effect in index_effects] != [score is not None for score in scores]:
        wrong.append("index entries")
    return list(dict.fromkeys(wrong))


async def _has_traces(service: Service, whole: WholeGame) -> bool:
    """Not so of a game that was purged a moment ago."""
    looks = {"UNLINK": "EXISTS", "ZREM": "ZSCORE"}
    asked = (service.redis.call(looks[step[0]], *step[1:]) for step in removal(whole.game))
    return any(await asyncio.gather(*asked))
