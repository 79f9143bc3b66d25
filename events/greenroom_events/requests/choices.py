"""What a request could have said, where it named something that does not exist."""

import re
from functools import cache
from typing import Any

from msgspec import inspect

_STEP = re.compile(r"\w+")
_describe = cache(inspect.type_info)


def values_at(kind: Any, sent: Any, path: str) -> list[Any]:
    """The values allowed at a path such as `options.dice_for_points[0]`, if they can be listed."""
    *steps, last = _STEP.findall(path) or [""]
    parents, parent = _follow(kind, sent, steps)
    if tags := [s.tag for s in _structs(parents) if s.tag_field == last]:
        return sorted(tags, key=str)
    literals = [t for t in _step(parents, parent, last) if isinstance(t, inspect.LiteralType)]
    return [value for literal in literals for value in literal.values]


def fields_at(kind: Any, sent: Any, path: str) -> list[str]:
    """The fields of the object at a path."""
    types, value = _follow(kind, sent, _STEP.findall(path))
    return [field.encode_name for struct in _meant(types, value) for field in struct.fields]


def _follow(kind: Any, sent: Any, steps: list[str]) -> tuple[list[inspect.Type], Any]:
    types = _members(_describe(kind))
    for step in steps:
        types = _step(types, sent, step)
        sent = sent[int(step)] if isinstance(sent, list) else sent[step]
    return types, sent


def _step(types: list[inspect.Type], value: Any, step: str) -> list[inspect.Type]:
    inner = [f.type for s in _meant(types, value) for f in s.fields if f.encode_name == step]
    inner += [t.item_type for t in types if isinstance(t, inspect.CollectionType)]
    return [member for one in inner for member in _members(one)]


def _meant(types: list[inspect.Type], value: Any) -> list[inspect.StructType]:
    """Of a tagged union, only the member that `value` names."""
    structs = _structs(types)
    return [s for s in structs if len(structs) == 1 or value.get(s.tag_field) == s.tag]


def _structs(types: list[inspect.Type]) -> list[inspect.StructType]:
    return [one for one in types if isinstance(one, inspect.StructType)]


def _members(one: inspect.Type) -> list[inspect.Type]:
    if isinstance(one, inspect.Metadata):
        return _members(one.type)
    if isinstance(one, inspect.UnionType):
        return [member for inner in one.types for member in _members(inner)]
    return [one]
