"""Lists, counts, lengths of time and plain data, as a sentence has them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from greenroom_events.log.values import Instant, Text

_UNITS = (86_400, "day"), (3600, "hour"), (60, "minute"), (1, "second")


def listed(names: Iterable[str]) -> str:
    *first, last = [*names] or ["nobody"]
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count or 'no'} {one if count == 1 else many or one + 's'}"


def spaced(name: str) -> str:
    """A phase, an option or a tag, as words."""
    return name.replace("_", " ")


def span(seconds: int) -> str:
    """As a player would say it: "1 hour and 30 minutes"."""
    parts = []
    for length, unit in _UNITS:
        count, seconds = divmod(seconds, length)
        if count:
            parts.append(counted(count, unit))
    return listed(parts or ["no time"])


def duration(milliseconds: int) -> str:
    """Exact, because a dispute can turn on a millisecond."""
    minutes, rest = divmod(milliseconds, 60_000)
    parts = (minutes // 1440, "d"), (minutes // 60 % 24, "h"), (minutes % 60, "min")
    words = [f"{count} {unit}" for count, unit in parts if count]
    return " ".join([*words, f"{rest / 1000:g} s"] if rest or not words else words)


def closing_quote(words: str) -> str:
    """A quotation that ends its sentence, since the transcript runs sentences together."""
    ended = words.rstrip("\u2069").endswith((".", "!", "?", "…", "。", "؟"))
    return f"“{words}”" if ended else f"“{words}”."


def recited(value: Any, words: Callable[[Text], str], player: Callable[[int], str]) -> str:
    """Any value of an event, for want of a sentence written for it."""
    match value:
        case Text():
            return f"“{words(value)}”"
        case Instant():
            return "a set time"
        case bool():
            return "yes" if value else "no"
        case Struct():
            return recited(asdict(value), words, player)
        case Mapping():
            return ", ".join(_fact(str(key), part, words, player) for key, part in value.items())
        case list() | tuple() if value:
            parts = [recited(part, words, player) for part in value]
            return "; ".join(parts) if isinstance(value[0], Struct) else listed(parts)
        case None | list() | tuple():
            return "none"
    return spaced(str(value))


def _fact(name: str, value: Any, words: Callable[[Text], str], player: Callable[[int], str]) -> str:
    if name == "seat" and type(value) is int:
        return player(value)
    if name == "seats" and isinstance(value, list | tuple):
        return listed(map(player, value))
    return f"{spaced(name)} {recited(value, words, player)}"
