"""Stamps, which tie a token or an invite to the very entry that issued it.

A game knows its credentials by position, and a restore or a failover can give a position to another
entry. So each entry that issues one gets a random stamp, kept beside the log, which the credential
must carry. The first entry needs none, having the game's nonce. Release 0.1.0 wrote none, and its
credentials carry none.
"""

import os

from greenroom_events.game.play import AnyGame, AnyState
from greenroom_events.log.messages import Command, Move


def new() -> str:
    return os.urandom(8).hex()


def is_due(command: Command, after: AnyState) -> bool:
    """Whether the latest entry issued a credential."""
    if isinstance(command, Move):
        return False
    return after.position > 1 and after.position in _positions(after.game)


def issued(game: AnyGame) -> set[int]:
    """The positions, after the first, of the entries that issued the credentials in force."""
    return {position for position in _positions(game) if position and position > 1}


def _positions(game: AnyGame) -> list[int | None]:
    positions = [game.host_token, game.invite, game.arbiter_token, game.spectator_token]
    for seat in game.seats:
        positions += (seat.token, seat.invite)
    return positions
