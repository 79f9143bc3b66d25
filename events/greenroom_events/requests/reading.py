"""From a request's bytes to a typed value, with its texts lifted out."""

import codecs
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

import msgspec

from greenroom_events import limits
from greenroom_events.log.values import Name
from greenroom_events.refusals import Malformed
from greenroom_events.requests.choices import fields_at, values_at

NESTING = 16
# Spaces, and characters that print as nothing. The schema states the same set.
INVISIBLE = (
    "\\u0000-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u061c\\u115f\\u1160\\u1680\\u17b4\\u17b5"
    "\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164"
    "\\ufe00-\\ufe0f\\ufeff\\uffa0"
)
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_VISIBLE = re.compile(f"[^{INVISIBLE}]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PATH = re.compile(r" - at `\$\.?(.*)`$")
_FIELD = re.compile(r"(?:unknown|missing required) field `(.*?)`", re.DOTALL)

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
            tidy = _tidy(body)
        try:
            return self._read(tidy, first_text)
        except msgspec.DecodeError as error:
            raise malformed(str(error), self._kind, _decode_plain(tidy)) from None

    def _read(self, body: bytes, first_text: int) -> tuple[V, list[str]]:
        texts: list[str] = []
        token = _lifted.set((first_text, texts))
        try:
            return self._decode(body), texts
        finally:
            _lifted.reset(token)


def comparable(body: bytes) -> bytes:
    """Equal for bodies that differ only in how they were written out."""
    try:
        return _encode_sorted(_decode_plain(body.removeprefix(codecs.BOM_UTF8)))
    except (ValueError, RecursionError):
        return body


def name_key(name: str) -> str:
    """Equal for names that differ only in case, Unicode form or what can't be seen."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(filter(None, (_INVISIBLE.sub("", word) for word in folded.split())))


def require_distinct(
    groups: Mapping[str, Iterable[Name]], texts: list[str], first_text: int
) -> None:
    for field, names in groups.items():
        keys = [name_key(texts[name - first_text]) for name in names]
        if len(set(keys)) < len(keys):
            detail = f"`{field}` has the same name twice, leaving aside case and Unicode form."
            raise Malformed(field, detail, "duplicate_name")


def _lift(kind: type, value: Any) -> Any:
    if type(value) is not str:
        raise TypeError("Expected a string")
    if kind is Name:
        words, most = " ".join(_CONTROLS.sub(" ", value).split()), limits.NAME_LENGTH
    else:
        lines = value.replace("\r\n", "\n").replace("\r", "\n")
        words, most = _CONTROLS.sub(" ", lines).strip(), limits.NARRATION_LENGTH
    if len(value) > most:
        raise ValueError(f"Expected at most {most:,} characters, got {len(value):,}")
    if not _VISIBLE.search(words):
        raise ValueError("Expected some text, got a blank")
    first, texts = _lifted.get()
    texts.append(words)
    return kind(first + len(texts) - 1)


def _tidy(body: bytes) -> bytes:
    """The slow way in, for a byte-order mark or `4.0`, and to say just what is wrong."""
    too_deep = Malformed(None, f"The body is nested more than {NESTING} deep.", "too_deep")
    try:
        value = json.loads(body, parse_float=_number, parse_constant=_not_json)
        if _deeper_than(value, NESTING):
            raise too_deep
        return msgspec.json.encode(value)
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        detail = f"{error.msg} at line {error.lineno}, column {error.colno}"
    except UnicodeError:
        detail = "it is not valid UTF-8 text"
    except ValueError:
        detail = "it holds a number that is out of range"
    raise Malformed(None, f"The body is not JSON: {detail}.", "invalid_json")


def _number(literal: str) -> int | float:
    number = float(literal)
    if abs(number) == float("inf"):
        raise ValueError(literal)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _not_json(literal: str) -> None:
    raise ValueError(literal)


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
    return Malformed(name or None, detail)
