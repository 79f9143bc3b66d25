"""A log entry as one caller sees it. Every route narrows entries here, and nowhere else."""

from collections.abc import Container
from typing import Any

import msgspec

from greenroom_events.game.play import AnyGame
from greenroom_events.log.entry import By, secret_salt
from greenroom_events.log.messages import Value
from greenroom_events.log.values import Instant, Text
from greenroom_events.records import Record

EVERY_SEAT = range(256)


class Opening(Value):
    """Proves a secret: with its salt, `part` hashes to the entry's commitment at `index`."""

    index: int
    salt: str
    part: msgspec.Raw


class TextShown(Value):
    """A text that came with an entry. `id` is what `erase_text` takes."""

    id: int
    text: Text


class EntryShown(Value):
    """`events` has the caller's own whispers first, then the public events in order."""

    position: int
    at: Instant
    by: By | None
    events: list[Any]
    hash: str
    secrets: list[Opening]
    texts: list[TextShown]


def own_seat(by: By) -> Container[int]:
    """Whose secrets the log and the stream show, which the game's end doesn't change."""
    return () if by.seat is None else (by.seat,)


def known_seats(game: AnyGame, by: By) -> Container[int]:
    """Whose secrets the caller may ask to see, given the game as it is now."""
    if game.status == "ended" or (by.role == "arbiter" and game.arbiter_looked):
        return EVERY_SEAT
    return own_seat(by)


def narrow(record: Record, seats: Container[int], seed: bytes) -> EntryShown:
    entry = record.entry
    events, openings = [], []
    for index, secret in enumerate(record.secrets):
        if secret.seat in seats:
            salt = secret_salt(seed, record.previous, index).hex()
            events.append(secret.event)
            openings.append(Opening(index, salt, msgspec.Raw(record.parts[1 + index])))
    events += entry.events
    texts = [TextShown(text, Text(text)) for text in entry.texts.ids] if entry.texts else []
    return EntryShown(
        entry.position, entry.at, entry.by, events, record.hash.hex(), openings, texts
    )
