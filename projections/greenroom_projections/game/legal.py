"""Which of the shared commands someone may send now."""

from greenroom_events import limits
from greenroom_events.game import arbitration, clock, lobby, seats
from greenroom_events.game.play import AnyState
from greenroom_events.game.room import log_is_full, turned_down
from greenroom_events.game.state import ERASED
from greenroom_events.game.story import author, scenes_owed
from greenroom_events.log.entry import By
from greenroom_projections.contract import Legal


class MayRoll(Legal, tag="roll"):
    """`roll` needs only the prompt."""


class MayPass(Legal, tag="pass"):
    """`pass` needs only the prompt."""


class MayNarrate(Legal, tag="narrate"):
    """`scenes` are those that the caller owes. Narration need not be for any of them."""

    scenes: list[int]


class MayPause(Legal, tag="pause"):
    """The game can be paused."""


class MayResume(Legal, tag="resume"):
    """The pause can be ended."""


class MayAmend(Legal, tag="amend"):
    """The choices are under `GET /v1/rulesets`."""


class MayStart(Legal, tag="start"):
    """Every seat is taken, so the game can start."""


class MayRotateToken(Legal, tag="rotate_token"):
    """The token can be swapped for a new one."""


class MayLeave(Legal, tag="leave"):
    """The seat can be given up."""


class MayReplaceInvite(Legal, tag="replace_invite"):
    """The invite can be swapped for a new one."""


class MayRemovePlayer(Legal, tag="remove_player"):
    """The choices for `seat`."""

    seats: list[int]


class MayOpenSeat(Legal, tag="open_seat"):
    """The choices for `seat`."""

    seats: list[int]


class MayAddBot(Legal, tag="add_bot"):
    """The choices for `seat` and `policy`."""

    seats: list[int]
    policies: tuple[str, ...] = ("sensible", "random")


class MayAbandon(Legal, tag="abandon"):
    """The game has stalled, and can be abandoned."""


class MayEraseText(Legal, tag="erase_text"):
    """Text ids are in the log's entries. With `own_only`, those that you wrote."""

    own_only: bool


class MayErasePlayer(Legal, tag="erase_player"):
    """The choices for `player`."""

    players: list[int]


class MayLook(Legal, tag="look"):
    """The secrets can be opened, given a `reason`."""


class MayExtend(Legal, tag="extend"):
    """The range of `seconds`."""

    min: int = 1
    max: int = limits.TIMER_SECONDS


class MayAddRuling(Legal, tag="add_ruling"):
    """The range of `position`."""

    min: int
    max: int


class MayVoid(Legal, tag="void"):
    """The game can be made void, given a `reason`."""


LEGAL = (
    MayNarrate, MayPause, MayResume, MayAmend, MayStart, MayRotateToken, MayLeave,
    MayReplaceInvite, MayRemovePlayer, MayOpenSeat, MayAddBot, MayAbandon, MayEraseText,
    MayErasePlayer, MayLook, MayExtend, MayAddRuling, MayVoid,
)  # fmt: skip


def shared_legal(state: AnyState, by: By) -> list[Legal]:
    game = state.game
    legal: list[Legal] = []
    if by.role in ("player", "host", "bot"):
        legal.append(MayNarrate(scenes_owed(game, by.seat)))
    if by.role in ("player", "host", "arbiter"):
        if game.status == "playing" and clock.may_pause(game, by):
            legal.append(MayPause())
        elif clock.may_resume(game, by):
            legal.append(MayResume())
        legal += _BY_ROLE[by.role](state, by)
    if log_is_full(state):
        tags = {kind.__struct_config__.tag for kind in turned_down(state, by)}
        return [item for item in legal if item.__struct_config__.tag not in tags]
    return legal


def _player(state: AnyState, by: By) -> list[Legal]:
    game = state.game
    legal: list[Legal] = [MayRotateToken()]
    if game.status != "ended":
        legal.append(MayLeave())
        if clock.is_stalled(game) and clock.may_vote_to_abandon(game, seats.taken(game, by.seat)):
            legal.append(MayAbandon())
    if (player := author(game, by)) in state.authors:
        legal += (MayEraseText(True), MayErasePlayer([player]))
    return legal


def _host(state: AnyState, by: By) -> list[Legal]:
    game = state.game
    legal: list[Legal] = [MayRotateToken(), *_erasures(state)]
    vacant = seats.replaceable_seats(game)
    if vacant:
        legal.append(MayOpenSeat(vacant))
    if game.status == "lobby":
        vacant = seats.empty_seats(game)
        legal += (MayAmend(), MayReplaceInvite())
        if game.seats:
            legal.append(MayRemovePlayer([seat.seat for seat in game.seats]))
        if lobby.is_full(game):
            legal.append(MayStart())
    if vacant and game.players < limits.PLAYERS:
        legal.append(MayAddBot(vacant))
    if game.status != "ended" and clock.is_stalled(game):
        legal.append(MayAbandon())
    return legal


def _arbiter(state: AnyState, by: By) -> list[Legal]:
    game = state.game
    legal: list[Legal] = [MayAddRuling(1, state.position), *_erasures(state)]
    if game.status != "ended" and not game.arbiter_looked:
        legal.append(MayLook())
    if arbitration.is_timed(game):
        legal.append(MayExtend())
    if not arbitration.is_void(game):
        legal.append(MayVoid())
    return legal


def _erasures(state: AnyState) -> list[Legal]:
    authors = set(state.authors) - {ERASED}
    players = sorted(player for player in authors if player < state.game.players)
    legal: list[Legal] = [MayEraseText(False)] if authors else []
    return [*legal, MayErasePlayer(players)] if players else legal


_BY_ROLE = {"player": _player, "host": _host, "arbiter": _arbiter}
