"""From a request's bytes to a typed value, with its texts lifted out."""

import codecs
import json
import re
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

import msgspec

from greenroom_events import limits
from greenroom_events.log.values import Name
from greenroom_events.refusals import Malformed
from greenroom_events.requests import characters
from greenroom_events.requests.characters import name_key as name_key
from greenroom_events.requests.choices import fields_at, values_at

NESTING = 16
# The released schema's `pattern`, which may not change. `characters` judges what is blank.
INVISIBLE = (
    "\\u0000-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u061c\\u115f\\u1160\\u1680\\u17b4\\u17b5"
    "\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164"
    "\\ufe00-\\ufe0f\\ufeff\\uffa0"
)
_BYTE = re.compile(r" \(byte (\d+)\)$")
_PATH = re.compile(r" - at `\$\.?(.*)`$")
_FIELD = re.compile(r"(?:unknown|missing required) field `(.*?)`", re.DOTALL)
_TYPING_FAULTS = (
    (r"Expected at most ([\d,]+) characters", "That is too long: keep it to {} characters."),
    (r"Expected `str` of length <= (\d+)", "That is too long: keep it to {} characters."),
    (r"Expected some text|Expected `str` of length >= 1$", "That can't be left blank."),
    (r"Expected `int` >= (-?\d+)", "That number must be at least {}."),
    (r"Expected `int` <= (-?\d+)", "That number must be at most {}."),
    (r"Expected `int.*got `float`", "That must be a whole number."),
    (r"Expected `array` of length >= (\d+)", "That is too few: give at least {}."),
    (r"Expected `array` of length <= (\d+)", "That is too many: give at most {}."),
)

V = TypeVar("V")
_decode_plain = msgspec.json.Decoder(float_hook=lambda literal: _number(literal)).decode
_encode_sorted = msgspec.json.Encoder(order="sorted").encode
_lifted: ContextVar[tuple[int, list[str]]] = ContextVar("lifted")


class Reader(Generic[V]):
    def __init__(self, kind: type[V] | Any) -> None:
        self._kind = kind
        self._decode = msgspec.json.Decoder(kind, dec_hook=_lift).decode

    def read(self, body: bytes, first_text: int = 0) -> tuple[V, list[str]]:
        """The value, and its texts, which it refers to by ids counting from `first_text`."""
        try:
            return self._read(body, first_text)
        except (ValueError, RecursionError):
            sent = parse(body)  # the slow way in, for another encoding or `4.0`
        try:
            return self._read(msgspec.json.encode(sent), first_text)
        except msgspec.DecodeError as error:
            raise malformed(str(error), self._kind, sent) from None

    def _read(self, body: bytes, first_text: int) -> tuple[V, list[str]]:
        texts: list[str] = []
        token = _lifted.set((first_text, texts))
        try:
            return self._decode(body), texts
        finally:
            _lifted.reset(token)


def parse(body: bytes) -> Any:
    """Plain data from JSON in UTF-8, -16 or -32. Raises `Malformed`, saying just what is wrong."""
    too_deep = Malformed(None, f"The body is nested more than {NESTING} deep.", "too_deep")
    try:
        text = body.decode(json.detect_encoding(body))
        value = _decode_plain(text)
        if _deeper_than(value, NESTING):
            raise too_deep
        return value
    except RecursionError:
        raise too_deep from None
    except UnicodeError:
        detail = "it is not valid UTF-8 text"
    except msgspec.ValidationError:
        detail = "it holds a number that is out of range"
    except msgspec.DecodeError as error:
        detail = _fault(str(error), text)
    raise Malformed(None, f"The body is not JSON: {detail}.", "invalid_json")


def comparable(body: bytes) -> bytes:
    """Equal for bodies that differ only in how they were written out."""
    try:
        return _encode_sorted(_decode_plain(body.removeprefix(codecs.BOM_UTF8)))
    except (ValueError, RecursionError):
        return body


def require_distinct(
    groups: Mapping[str, Iterable[Name]], texts: list[str], first_text: int
) -> None:
    for field, names in groups.items():
        looks = [look for name in names for look in characters.looks(texts[name - first_text])]
        if len(set(looks)) < len(looks):
            detail = f"`{field}` has two names that look alike, leaving aside their case."
            raise Malformed(field, detail, "duplicate_name")


def _lift(kind: type, value: Any) -> Any:
    if type(value) is not str:
        raise TypeError("Expected a string")
    most = limits.NAME_LENGTH if kind is Name else limits.NARRATION_LENGTH
    if len(value) > most:
        raise ValueError(f"Expected at most {most:,} characters, got {len(value):,}")
    words = characters.one_line(value) if kind is Name else characters.lines(value)
    if characters.is_blank(words):
        raise ValueError("Expected some text, got a blank")
    first, texts = _lifted.get()
    texts.append(words)
    return kind(first + len(texts) - 1)


def _number(literal: str) -> int | float:
    number = float(literal)
    if abs(number) == float("inf"):
        raise msgspec.ValidationError(literal)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _fault(message: str, text: str) -> str:
    """msgspec counts bytes, and people count lines."""
    reason = _BYTE.sub("", message).removeprefix("JSON is malformed: ")
    found = _BYTE.search(message)
    lines = (text.encode()[: int(found[1])].decode(errors="ignore") if found else text).split("\n")
    return f"{reason} at line {len(lines)}, column {len(lines[-1]) + 1}"


def _deeper_than(value: Any, depth: int) -> bool:
    if not isinstance(value, list | dict):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_deeper_than(item, depth - 1) for item in inner)


def malformed(message: str, kind: Any, sent: Any) -> Malformed:
    """From msgspec's complaint that `sent` is not a `kind`."""
    path, field = _PATH.search(message), _FIELD.search(message)
    name = ".".join(found[1][:60] for found in (path, field) if found and found[1])
    reason = _PATH.sub("", message)[:200]
    detail = f"`{name}`: {reason}." if name else f"The body: {reason}."
    try:
        if reason.startswith("Object contains unknown field"):
            advice, choices = "The fields are", fields_at(kind, sent, path[1] if path else "")
        else:
            advice, choices = "Use one of", values_at(kind, sent, name)
    except (LookupError, TypeError, ValueError, AttributeError):
        choices = []  # `sent` has the wrong shape too, or one of its keys poses as a path
    if choices:
        detail += f" {advice}: {', '.join(map(str, choices))}."
    return Malformed(name or None, detail, message=_for_a_player(reason))


def _for_a_player(reason: str) -> str | None:
    """For the faults that come of what a person typed, and not of how a program sent it."""
    for pattern, message in _TYPING_FAULTS:
        if found := re.match(pattern, reason):
            return message.format(*found.groups())
    return None
