"""What changed between two JSON objects, as a JSON Patch (RFC 6902).

It compares the very bytes that a caller would be sent, so it needs to know nothing of any game,
and can say nothing that the two objects don't. A merge patch could not set a field to null.
"""

from typing import Any

import msgspec
from msgspec import UNSET, Raw

from greenroom_events.log.messages import Value

# About what an operation takes besides its value. A value no longer than this is replaced whole.
_OVERHEAD = 48
_OBJECT, _ARRAY = b"{["

_fields = msgspec.json.Decoder(dict[str, Raw]).decode
_items = msgspec.json.Decoder(list[Raw]).decode


class PatchOperation(Value):
    """One step of a JSON Patch (RFC 6902). `path` is a JSON Pointer. A `remove` has no `value`."""

    op: str
    path: str
    value: Any = UNSET


def patch(old: bytes, new: bytes) -> list[PatchOperation]:
    """Each operation is within a field, so that patches of an object's parts can be joined."""
    return [] if old == new else _in_object("", _fields(old), _fields(new))


def _change(path: str, old: Raw, new: Raw) -> list[PatchOperation]:
    """Whichever is shorter: the changes within a value, or the whole of it."""
    if len(new) > _OVERHEAD and (kind := memoryview(new)[0]) == memoryview(old)[0]:
        steps = None
        if kind == _OBJECT:
            steps = _in_object(path, _fields(old), _fields(new))
        elif kind == _ARRAY:
            steps = _in_array(path, _items(old), _items(new))
        if steps and (len(steps) == 1 or len(msgspec.json.encode(steps)) < _OVERHEAD + len(new)):
            return steps
    return [PatchOperation("replace", path, new)]


def _in_object(path: str, old: dict[str, Raw], new: dict[str, Raw]) -> list[PatchOperation]:
    steps = []
    for name, value in new.items():
        if (was := old.pop(name, None)) is None:
            steps.append(PatchOperation("add", _pointer(path, name), value))
        elif was != value:
            steps += _change(_pointer(path, name), was, value)
    for name in old:
        steps.append(PatchOperation("remove", _pointer(path, name)))
    return steps


def _in_array(path: str, old: list[Raw], new: list[Raw]) -> list[PatchOperation]:
    """Items are paired from the front, once those that both end with are set aside."""
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    steps = []
    for index, value in enumerate(new):
        if index >= len(old):
            steps.append(PatchOperation("add", f"{path}/{index}", value))
        elif old[index] != value:
            steps += _change(f"{path}/{index}", old[index], value)
    if len(old) > len(new):
        steps += [PatchOperation("remove", f"{path}/{len(new)}")] * (len(old) - len(new))
    return steps


def _pointer(path: str, name: str) -> str:
    return f"{path}/{name.replace('~', '~0').replace('/', '~1')}"
