"""Whom a table can take, and under what name."""

from collections.abc import Collection, Container, Iterable
from itertools import count
from typing import Annotated

from msgspec import Meta

from greenroom_events import limits
from greenroom_events.game.commands import Join
from greenroom_events.game.seats import BOT_NAMES, empty_seats, taken
from greenroom_events.log.chance import entropy_digest
from greenroom_events.log.entry import By
from greenroom_events.log.messages import Value
from greenroom_events.log.values import Name
from greenroom_events.refusals import Refused
from greenroom_events.requests.characters import looks
from greenroom_projections.game.texts import ERASED_TEXT, seat_name
from greenroom_service.apps import lobbies
from greenroom_service.apps.indexes import keys_of
from greenroom_service.store.drafts import Draft
from greenroom_service.store.game import StoredGame
from greenroom_service.store.past import state_at

MOST_SPELLS = 3  # of one person in one lobby
_ERASED = [ERASED_TEXT, *(seat_name(ERASED_TEXT, seat) for seat in range(limits.SEATS))]
_RESERVED = {look for name in (*BOT_NAMES.values(), *_ERASED) for look in looks(name)}

PlayerKey = Annotated[
    str,
    Meta(
        pattern="^[0-9a-fA-F]{64}$",
        description="Ed25519, in hex. With it, all your commands but `pause` need your signature.",
    ),
]


class Newcomer(Value):
    """Someone for whom the server picks the table, and so must see to a name that is taken."""

    name: str
    user: str | None
    entropy: str
    by_app: bool
    public_key: str | None = None
    avoid: frozenset[str] = frozenset()  # the users whom they won't sit with


async def seat_newcomer(stored: StoredGame, who: Newcomer, claim: str | None = None) -> Draft:
    game = stored.state.game
    require_unseated(stored, who.user, None)
    if lobbies.keeps_apart(stored, who.user, who.avoid):
        raise Refused("avoided", "That user avoids someone at this table, or is avoided by them.")
    name = _numbered(who.name, _RESERVED | _looks_of(await names_at(stored, None)))
    join = joining(stored, who.entropy, who.public_key)
    users = None if who.user is None else stored.users | {game.players: who.user}
    matching = dict(stored.matching)
    if claim:
        matching[f"{lobbies.CLAIM}{game.players}"] = claim
    if len(empty_seats(game)) > 1 or game.created.start == "by_host":  # someone may yet come
        matching |= {lobbies.avoid_field(game.players, user): "" for user in who.avoid}
    changes = lobbies.changes(stored, keys_of(stored), matching)
    return Draft(By("player"), join, [name], users, who.by_app, matching=matching, effects=changes)


async def may_return(stored: StoredGame, players: Collection[int]) -> bool:
    """Whether someone who has been these players may sit down again.

    They would be a new player, with no mute and with new shares of the log and of its reports.
    """
    gone = [one for one in stored.state.game.departures if one.player in players]
    if not gone:
        return not players
    if sum(one.how == "left" for one in gone) < len(players) or len(players) >= MOST_SPELLS:
        return False
    before = await state_at(stored, gone[-1].position - 1)
    return taken(before.game, gone[-1].seat).muted_by is None


def joining(stored: StoredGame, entropy: str, key: str | None, seat: int | None = None) -> Join:
    return Join(Name(len(stored.state.authors)), entropy_digest(entropy), seat, key and key.lower())


def require_unseated(stored: StoredGame, user: str | None, but: int | None) -> None:
    seated = [stored.users.get(s.player) for s in stored.state.game.seats if s.seat != but]
    if user is not None and user in seated:
        raise Refused("already_seated", "That user has a seat in this game already.")


async def names_at(stored: StoredGame, but: int | None) -> list[str]:
    names = [seat.name for seat in stored.state.game.seats if seat.seat != but]
    words = await stored.words_for(names, keep=True)
    return [words[name] for name in names]


def require_own_name(name: str, others: list[str]) -> None:
    seen = looks(name)
    if seen & _RESERVED:
        raise Refused("name_taken", "That name is kept for a bot or for erasure. Choose another.")
    if seen & _looks_of(others):
        detail = "Someone at this table has that name, or one that looks like it. Choose another."
        raise Refused("name_taken", detail)


def _looks_of(names: Iterable[str]) -> set[tuple[str, str]]:
    return {look for name in names for look in looks(name)}


def _numbered(name: str, in_use: Container[tuple[str, str]]) -> str:
    """`Ann`, or else `Ann 2`, `Ann 3` and so on."""
    numbers, tried = count(2), name
    while any(look in in_use for look in looks(tried)):
        tried = f"{name[: limits.NAME_LENGTH - 4].rstrip()} {next(numbers)}"
    return tried
