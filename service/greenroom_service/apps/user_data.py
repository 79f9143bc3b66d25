"""What one game holds about one of an app's users."""

from typing import NamedTuple

from greenroom_events.game.events import PlayerJoined
from greenroom_projections.game.entries import EntryShown, narrow
from greenroom_service.store.game import StoredGame
from greenroom_service.store.past import state_at


class Stretch(NamedTuple):
    entries: list[EntryShown]
    end: int  # the last position that was read
    size: int  # roughly, in characters


async def own_entries(stored: StoredGame, players: set[int], after: int, until: int) -> Stretch:
    """From one piece of the log, the entries that those players made or had a whisper in.

    A seat is theirs only while they sit in it, so a substitute's secrets stay out, as do those of
    whoever sat there before.
    """
    holders = {}
    if after:
        holders = {seat.seat: seat.player for seat in (await state_at(stored, after)).game.seats}
    left_at = {gone.player: gone.position for gone in stored.state.game.departures}
    records, entries, size = await stored.piece(after, until), [], 0
    for record in records:
        entry = record.entry
        holders |= {e.seat: e.player for e in entry.events if type(e) is PlayerJoined}
        seats = {
            seat
            for seat, player in holders.items()
            if player in players and entry.position <= left_at.get(player, until)
        }
        departs = any(left_at.get(player) == entry.position for player in players)
        whispers = any(secret.seat in seats for secret in record.secrets)
        if departs or whispers or (entry.by and entry.by.seat in seats):
            entries.append(narrow(record, seats, stored.seed))
            size += sum(map(len, record.parts)) + (2 * entry.texts.length if entry.texts else 0)
    return Stretch(entries, after + len(records), size)
