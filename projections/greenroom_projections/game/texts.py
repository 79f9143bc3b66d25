"""Putting words and dates back, at the last moment, in place of the log's numbers."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import msgspec

from greenroom_events.contract import AnyRuleset
from greenroom_events.game.play import AnyGame
from greenroom_events.game.seats import BOT_NAMES
from greenroom_events.log.values import Instant
from greenroom_projections.game.direction import isolated

ERASED_TEXT = "[erased]"


def stock_words(ruleset: AnyRuleset) -> dict[int, str]:
    """The texts that every game of a ruleset starts with."""
    return {-1 - index: words for index, words in enumerate(ruleset.stock)} | BOT_NAMES


def timestamp(instant: int) -> str:
    seconds, milliseconds = divmod(instant, 1000)
    return f"{_second(seconds)}.{milliseconds:03}Z"


_recent_timestamp = lru_cache(maxsize=1024)(timestamp)  # a view gives one deadline many times


def render(value: Any, words: Mapping[int, str]) -> bytes:
    """JSON as the API shows it. Raises `KeyError` for a text that `words` lacks."""
    return msgspec.json.encode(
        value, enc_hook=lambda n: timestamp(n) if type(n) is Instant else words[n]
    )


class Lexicon(dict[int, str]):
    """Words by id, for `render`'s busiest caller: a text is looked up with no call into Python.

    Any other number is a date or a text that it lacks. Ids stay far below any date of play.
    """

    __slots__ = ()

    def __missing__(self, number: int) -> str:
        if type(number) is Instant:
            return _recent_timestamp(number)
        raise KeyError(number)

    def render(self, value: Any) -> bytes:
        return msgspec.json.encode(value, enc_hook=self.__getitem__)


class Wanted(dict[int, str]):
    """Words by id that notes those it lacks, so that a first attempt can say what to fetch."""

    def __init__(self, known: Mapping[int, str]) -> None:
        super().__init__(known)
        self.missing: set[int] = set()

    def __missing__(self, text: int) -> str:
        self.missing.add(int(text))
        return ""


def texts_in(value: Any) -> set[int]:
    """The id of every text that rendering `value` would need."""
    found: list[int] = []
    msgspec.json.encode(value, enc_hook=found.append)
    return {int(number) for number in found if type(number) is not Instant}


@lru_cache(maxsize=4096)
def _second(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S")


def seat_name(name: str, seat: int) -> str:
    """Erased names all read alike, so the seat tells them apart."""
    return f"{name} in seat {seat}" if name == ERASED_TEXT else name


def numbered(name: str, kind: str, id: int) -> str:
    """The same for erased things, which are counted from 1."""
    return f"{name} {kind} {id + 1}" if name == ERASED_TEXT else name


def quotable(words: Mapping[int, str], text: int) -> str:
    """A text as it goes into a sentence."""
    return isolated(words[text])


def player_name(game: AnyGame, words: Mapping[int, str], seat: int) -> str:
    holder = game.seat(seat)
    return f"Seat {seat}" if holder is None else seat_name(quotable(words, holder.name), seat)
