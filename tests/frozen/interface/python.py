"""The public names of the two pure packages."""

import ast
import dataclasses
import inspect
import pkgutil
import textwrap
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from importlib import import_module

PACKAGES = ("greenroom_events", "greenroom_projections")
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
VARIADIC = ("VAR_POSITIONAL", "VAR_KEYWORD")


def public_names():
    """Each module, and as `module:name` whatever it defines rather than imports."""
    for package in PACKAGES:
        found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
        for module in [package, *(info.name for info in found if "._" not in info.name)]:
            yield module
            for node in ast.parse(inspect.getsource(import_module(module))).body:
                yield from (f"{module}:{name}" for name in _defined(node) if name[0] != "_")


def _defined(node):
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.Assign(targets=targets):
            return [n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name)]
        case ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    return []


def describe(names=None):
    """Those of the names that can be imported, wherever they are defined by now."""
    things = {}
    for name in names or public_names():
        with suppress(ImportError, AttributeError):
            things[name] = pkgutil.resolve_name(name)
    classes = {name: thing for name, thing in things.items() if isinstance(thing, type)}
    return {
        name: _class(thing, classes) if name in classes else _value(thing)
        for name, thing in things.items()
    }


def arguments(function):
    """As in `seat POSITIONAL_OR_KEYWORD required`."""
    return [
        f"{p.name} {p.kind.name} {'required' if p.default is p.empty else 'optional'}"
        for p in inspect.signature(function).parameters.values()
    ]


def _value(thing):
    """A constant's kind is promised, and not its value: a limit may rise, or a sentence improve."""
    if inspect.ismodule(thing):
        return {"kind": "module"}
    if inspect.isfunction(inspect.unwrap(thing)) or inspect.ismethod(thing):
        kind = "coroutine" if inspect.iscoroutinefunction(thing) else "function"
        return {"kind": kind, "arguments": arguments(thing)}
    if isinstance(thing, Mapping):
        return {"kind": "mapping", "keys": sorted(key for key in thing if isinstance(key, str))}
    for kind in (int, float, str, bytes, Sequence, Set):
        if isinstance(thing, kind):
            return {"kind": kind.__name__}
    return {"kind": "value"}


def _class(cls, classes):
    ours = [base for base in cls.__mro__ if base.__module__.startswith(PACKAGES)]
    fields = getattr(cls, "__struct_fields__", None) or getattr(cls, "_fields", ())
    if dataclasses.is_dataclass(cls):
        fields = [field.name for field in dataclasses.fields(cls)]
    names = {*fields, *(name for base in ours for name in (*vars(base), *_attributes(base)))}
    members = {name: _member(cls, name) for name in sorted(names) if name[0] != "_"}
    bases = [name for name, base in classes.items() if base in cls.__mro__[1:]]
    bases += [base.__name__ for base in cls.__mro__[1:-1] if base.__module__ == "builtins"]
    described = {"kind": "class", "bases": bases, "fields": list(fields), "members": members}
    with suppress(ValueError):  # a built-in constructor has no signature
        described["arguments"] = arguments(cls)
    return described


def _attributes(cls):
    """What a class annotates, and what its constructor sets on `self`."""
    yield from inspect.get_annotations(cls)
    if "__init__" in vars(cls) and not dataclasses.is_dataclass(cls):
        with suppress(OSError, TypeError):  # a generated constructor has no source
            for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls.__init__)))):
                match node:
                    case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()):
                        yield node.attr


def _member(cls, name):
    described = _value(getattr(cls, name, None))
    return described if "arguments" in described else {"kind": "value"}


def breaks(then, now, within=""):
    for name, old in then.items():
        where, new = within + name, now.get(name)
        if new is None:
            yield f"{where} is gone"
            continue
        if old["kind"] not in ("value", new["kind"]):
            yield f"{where} was {old['kind']}, and is {new['kind']}"
            continue
        if "arguments" in old:
            yield from argument_breaks(old["arguments"], new.get("arguments", []), where)
        for part in ("keys", "bases", "fields"):
            lost = [item for item in old.get(part, ()) if item not in new[part]]
            yield from (f"{where} has lost {item} from its {part}" for item in lost)
        if "fields" in old:
            kept = [field for field in new["fields"] if field in old["fields"]]
            if kept != sorted(kept, key=old["fields"].index):
                yield f"{where} has its fields in another order"
            yield from breaks(old["members"], new["members"], f"{where}.")


def argument_breaks(then, now, where):
    then, now = (
        {name: (place, kind, need) for place, (name, kind, need) in enumerate(map(str.split, each))}
        for each in (then, now)
    )
    for name, (place, kind, need) in then.items():
        if name not in now:
            yield f"{where} no longer takes {name}"
            continue
        new_place, new_kind, new_need = now[name]
        if new_kind != kind and (kind in VARIADIC or new_kind != "POSITIONAL_OR_KEYWORD"):
            yield f"{where} takes {name} as {new_kind}"
        elif kind in (*POSITIONAL, "VAR_POSITIONAL") and new_place != place:
            yield f"{where} takes {name} in another place"
        if (need, new_need) == ("optional", "required"):
            yield f"{where} has lost the default of {name}"
    for name, (_, kind, need) in now.items():
        if name not in then and need == "required" and kind not in VARIADIC:
            yield f"{where} newly requires {name}"
