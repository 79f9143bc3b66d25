"""A move as JSON Schema with titles, from which a client that knows no rules can draw a form."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, Protocol, TypeVar

from msgspec import inspect as mi

from greenroom_events import limits
from greenroom_events.game.state import Game
from greenroom_events.log.messages import Command, Value
from greenroom_events.log.values import Name, Text
from greenroom_events.requests.reading import INVISIBLE

Schema = dict[str, Any]
Item = TypeVar("Item")
TableView = TypeVar("TableView")
HandView = TypeVar("HandView")


class Whim(Protocol):
    """A bot's own randomness, which has nothing to do with the game's dice."""

    def random(self) -> float: ...
    def randint(self, a: int, b: int) -> int: ...
    def choice(self, seq: Sequence[Item]) -> Item: ...


@dataclass(frozen=True)
class Asking(Generic[TableView, HandView]):
    """What a form or a question is worded from. It holds no secret but the caller's own."""

    game: Game[Any]
    you: int | None
    table: TableView
    hand: HandView
    words: Callable[[Text], str] = lambda text: ""
    player: Callable[[int], str] = lambda seat: f"Seat {seat}"
    role: str = "player"
    authors: bytes = b""  # of each text, by id


@dataclass(frozen=True)
class Form:
    """What a legal item says of its command. Whatever it leaves out is worked out from the two."""

    title: str = ""
    fields: Mapping[str, Schema | None] = field(default_factory=dict)  # None leaves one out
    required: tuple[str, ...] = ()  # besides those that the command always needs
    conditions: Sequence[Schema] = ()  # made by `when`
    caveat: str = ""  # what the schema can't say, such as a sum
    example: Mapping[str, Any] | None = None  # needed if the first choices would be refused


class Legal(Value, tag_field="type"):
    """A command that the caller may send now, with the choices for its fields."""

    def form(self, asking: Asking[Any, Any]) -> Form:
        """By default `min` and `max` bound the command's number, and `keys` lists each `key`."""
        return Form()


class MayRoll(Legal, tag="roll"):
    """`roll` needs only the prompt."""


class MayPass(Legal, tag="pass"):
    """`pass` needs only the prompt."""


def number(title: str, least: int, most: int) -> Schema:
    return {"title": title, "type": "integer", "minimum": least, "maximum": most}


def one_of(title: str, choices: Mapping[Any, str], default: Any = None) -> Schema:
    """`choices` has each value's title."""
    listed = [{"const": value, "title": label} for value, label in choices.items()]
    return {"title": title, "oneOf": listed} | ({} if default is None else {"default": default})


def line(title: str) -> Schema:
    return _text(title, limits.NAME_LENGTH)


def passage(title: str) -> Schema:
    return _text(title, limits.NARRATION_LENGTH)


def several(title: str, each: Schema, least: int, most: int | None) -> Schema:
    schema = {"title": title, "type": "array", "items": each, "minItems": least}
    return schema if most is None else schema | {"maxItems": most}


def seat_among(title: str, seats: Iterable[int], asking: Asking[Any, Any]) -> Schema:
    return one_of(title, {seat: asking.player(seat) for seat in seats})


def group(
    title: str,
    fields: Mapping[str, Schema],
    required: Sequence[str] | None = None,
    conditions: Sequence[Schema] = (),
) -> Schema:
    """An object. By default it needs all of its fields."""
    schema = {"title": title, "type": "object", "properties": dict(fields)}
    needed = list(fields if required is None else required)
    rest = {"required": needed, "additionalProperties": False}
    return schema | rest | ({"allOf": list(conditions)} if conditions else {})


def when(name: str, value: Any, **narrowed: Schema) -> Schema:
    """Narrows some fields for one choice of another."""
    chosen = {"properties": {name: {"const": value}}, "required": [name]}
    return {"if": chosen, "then": {"properties": narrowed}}


def plain_title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def body_schema(kind: type[Command], item: Legal, form: Form, prompt: int | None) -> Schema:
    """The whole body of a command, as `item` allows it."""
    tag = str(kind.__struct_config__.tag)
    fields: dict[str, Schema | None] = {"type": {"title": "Move", "const": tag}}
    required = ["type", *form.required]
    for one in _fields(kind):
        if one.name == "prompt":
            fields["prompt"] = {"title": "Prompt", "const": prompt}
        elif one.name in form.fields:
            fields[one.name] = form.fields[one.name]
        else:
            fields[one.name] = _offered(item, one)
        if one.required:
            required.append(one.name)
    # A field with nothing to choose from can only be left out.
    shown = {name: one for name, one in fields.items() if one and one.get("oneOf") != []}
    needed = [name for name in shown if name in required]
    schema = group(form.title or plain_title(tag), shown, needed, form.conditions)
    return schema | ({"description": form.caveat} if form.caveat else {})


def fill(schema: Schema, whim: Whim | None = None) -> Any:
    """The least that fits: at random, or with no `whim` the first choice of each."""
    if "const" in schema:
        return schema["const"]
    if choices := schema.get("enum"):
        return whim.choice(choices) if whim else choices[0]
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        return fill(whim.choice(choices) if whim else choices[0], whim)
    match schema.get("type"):
        case "object":
            return _filled_object(schema, whim)
        case "array":
            each = schema.get("prefixItems") or [schema["items"]] * schema.get("minItems", 0)
            items = [fill(one, whim) for one in each]
            # Numbered, since names in a list must differ.
            texts = [one.get("type") == "string" for one in each]
            return [f"{item} {n + 1}" if texts[n] else item for n, item in enumerate(items)]
        case "integer":
            least: int = schema.get("minimum", 0)
            most: int = schema.get("maximum", least)
            return whim.randint(least, most) if whim else least
        case "string":
            return schema["title"]
    return None


def _filled_object(schema: Schema, whim: Whim | None) -> dict[str, Any]:
    fields, filled = dict(schema["properties"]), dict[str, Any]()
    for name in schema["required"]:
        filled[name] = fill(fields[name], whim)
        for condition in schema.get("allOf", ()):
            if condition["if"]["properties"] == {name: {"const": filled[name]}}:
                narrowed = condition["then"]["properties"]
                fields |= {other: fields[other] | narrowed[other] for other in narrowed}
    return filled


def _text(title: str, most: int) -> Schema:
    bounds = {"minLength": 1, "maxLength": most, "pattern": f"[^{INVISIBLE}]"}
    about = "It must hold something that can be seen."  # which the pattern only comes close to
    return {"title": title, "description": about, "type": "string", **bounds}


@cache
def _fields(kind: type) -> list[mi.Field]:
    """Narration comes last, as it does on a page."""
    info = mi.type_info(kind)
    assert isinstance(info, mi.StructType)
    return sorted(info.fields, key=lambda one: (one.name == "narration", one.name != "prompt"))


def _offered(item: Legal, one: mi.Field) -> Schema:
    """The field as its type has it, narrowed by whatever the item says of it."""
    schema = _typed(one.type, plain_title(one.name), nullable=one.default is not None)
    for plural in (f"{one.name}s", f"{one.name}es", f"{one.name.removesuffix('y')}ies"):
        if isinstance(values := getattr(item, plural, None), list | tuple):
            return one_of(schema["title"], {value: plain_title(str(value)) for value in values})
    if schema.get("type") == "integer":
        least = getattr(item, "min", schema.get("minimum"))
        most = getattr(item, "max", schema.get("maximum"))
        schema |= {k: v for k, v in (("minimum", least), ("maximum", most)) if v is not None}
    return schema


def _member_title(kind: mi.Type, kinds: Sequence[mi.Type], title: str) -> str:
    """Among several, each goes by its tag. One alone keeps its field's title."""
    tagged = isinstance(kind, mi.StructType) and kind.tag is not None and len(kinds) > 1
    return plain_title(str(getattr(kind, "tag", ""))) if tagged else title


def _typed(info: mi.Type, title: str, nullable: bool = True) -> Schema:
    match info:
        case mi.Metadata():
            given = (info.extra_json_schema or {}).get("title")
            return _typed(info.type, given or title, nullable)
        case mi.UnionType():
            kinds = [kind for kind in info.types if nullable or type(kind) is not mi.NoneType]
            members = [_typed(kind, _member_title(kind, kinds, title)) for kind in kinds]
            return members[0] if len(members) == 1 else {"title": title, "anyOf": members}
        case mi.NoneType():
            return {"title": "None", "type": "null"}
        case mi.BoolType():
            return one_of(title, {False: "No", True: "Yes"})
        case mi.LiteralType():
            return one_of(title, {value: plain_title(str(value)) for value in info.values})
        case mi.IntType():
            bounds = {"minimum": info.ge, "maximum": info.le}
            bounds |= {} if info.gt is None else {"minimum": info.gt + 1}
            bounds |= {} if info.lt is None else {"maximum": info.lt - 1}
            known = {name: bound for name, bound in bounds.items() if bound is not None}
            return {"title": title, "type": "integer", **known}
        case mi.CustomType() if issubclass(info.cls, Text):
            return line(title) if info.cls is Name else passage(title)
        case mi.CollectionType():
            each = _typed(info.item_type, title)
            return several(title, each, info.min_length or 0, info.max_length)
        case mi.StructType():
            fields = {
                one.encode_name: _typed(one.type, plain_title(one.name), one.default is not None)
                for one in info.fields
            }
            needed = [one.encode_name for one in info.fields if one.required]
            if info.tag_field is None:
                return group(title, fields, needed)
            tag = {info.tag_field: {"title": plain_title(info.tag_field), "const": info.tag}}
            return group(title, tag | fields, [*tag, *needed])
    raise TypeError(
        f"no form can be drawn for {title.lower()}: a command's fields are whole numbers, "
        "booleans, literals, `Name`, `Narration`, and tuples or structs of those"
    )
