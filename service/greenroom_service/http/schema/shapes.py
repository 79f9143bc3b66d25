"""The schemas that span the games: views, commands, events, legal moves and options."""

from typing import Any

from greenroom_events.game import commands, events
from greenroom_events.log.entry import Entry, Secret
from greenroom_events.requests.forms import Amend, NewGame, forms
from greenroom_events.rulesets import RULESETS
from greenroom_projections.contract import AnyPresenter
from greenroom_projections.game.legal import LEGAL
from greenroom_projections.game.view import View
from greenroom_projections.presenters import PRESENTERS
from greenroom_service.http.schema import vocabulary
from greenroom_service.http.schema.components import NULL, Components, Schema, docstring, ref
from greenroom_service.http.schema.notes import note

_OBJECT: Schema = {"type": "object", "additionalProperties": True}
# Not plain null, a property that openapi-fetch drops from its types.
_NO_HAND: Schema = {"anyOf": [_OBJECT, NULL], "description": "Null in a game with no secrets."}
_OPTION: Schema = {
    "type": "object",
    "description": "One option as JSON Schema, from which a client can build a form.",
    "properties": {
        "type": {"type": "string"},
        "description": {"type": "string"},
        "default": {"description": "Any JSON value: the option's, in the standard preset."},
        **{key: {"type": "integer"} for key in ("minimum", "maximum", "minItems", "maxItems")},
        "enum": {"type": "array", "items": {"description": "Any JSON value that is allowed."}},
        "items": ref("OptionSchema"),
        "anyOf": {"type": "array", "items": ref("OptionSchema")},
    },
}
_STORED: Schema = _OBJECT | {
    "description": "A command or an event as it was hashed: its times and texts are numbers.",
    "properties": {"type": {"type": "string"}},
    "required": ["type"],
}


def shared_components() -> Components:
    parts = Components(vocabulary.name_of, vocabulary.custom, vocabulary.refine, note)
    by_hand = {"Timers": vocabulary.TIMERS, "OptionSchema": _OPTION, "StoredMessage": _STORED}
    for name, schema in (vocabulary.OPEN_SETS | vocabulary.TEXTS | by_hand).items():
        parts.add(name, schema)
    for add in (_requests, _events, _views, _options, _stored):
        add(parts)
    return parts


def _requests(parts: Components) -> None:
    games = [forms(ruleset) for ruleset in RULESETS.values()]
    new_games = parts.members(game.new_game for game in games)
    parts.union("NewGame", "ruleset", new_games, docstring(NewGame))
    amendments = [parts.of(game.amend) for game in games]
    for ruleset, game in zip(RULESETS.values(), games, strict=True):
        for name, about in {
            game.new_game.__name__: f"A new game of {ruleset.title}.",
            game.amend.__name__: f"An amendment to a game of {ruleset.title}.",
            f"{ruleset.title}OptionChanges": "The options that are to differ from the preset.",
            f"{ruleset.title}Timers": "Seconds for a phase, in place of the pace's. Null is none.",
        }.items():
            parts.schemas[name] = {"description": about} | parts.schemas[name]
    amend = {"type": "object", "description": docstring(Amend), "anyOf": amendments}
    members = parts.members([*(c for r in RULESETS.values() for c in r.commands), *commands.SENT])
    members["amend"] = parts.add("AmendCommand", amend)
    about = "Something to do in a game. The view's `legal` says which you may send now."
    parts.union("Command", "type", members, about)


def _events(parts: Components) -> None:
    own = [kind for r in RULESETS.values() for kind in (*r.events, *r.whispers)]
    members = parts.members([*events.EVENTS, *own])
    parts.open_union("Event", "type", members, "Something that happened in a game.", {})


def _views(parts: Components) -> None:
    own = [kind for presenter in PRESENTERS.values() for kind in presenter.legal_types]
    about = "A command that you may send now, with the range or the choices for its fields."
    parts.open_union("Legal", "type", parts.members([*own, *LEGAL]), about, {})
    common = parts.fields(View, sent=False)
    views = {name: _view(parts, common, presenter) for name, presenter in PRESENTERS.items()}
    unknown = _with(common, table=_OBJECT, hand=_NO_HAND)
    parts.open_union("View", "ruleset", views, docstring(View), unknown)


def _view(parts: Components, common: Schema, presenter: AnyPresenter) -> Schema:
    ruleset = presenter.ruleset
    schema = _with(
        common,
        ruleset={"type": "string", "const": ruleset.name},
        options=parts.of(ruleset.options),
        table=parts.of(presenter.table_type),
        hand=parts.of(presenter.hand_type | None) if presenter.hand_type else _NO_HAND,
    )
    about = f"A game of {ruleset.title}, as the caller may see it."
    return parts.add(f"{ruleset.title}View", schema | {"description": about})


def _options(parts: Components) -> None:
    unknown = _OBJECT | {"description": "The options of a game that a later release adds."}
    members = [parts.of(ruleset.options) for ruleset in RULESETS.values()]
    members.append(parts.add("UnknownOptions", unknown))
    parts.add("Options", {"description": "A game's options, in full.", "anyOf": members})


def _stored(parts: Components) -> None:
    entry = _with(
        parts.fields(Entry, sent=False),
        at={"type": "integer", "description": "Milliseconds since 1970, UTC."},
    )
    parts.add(vocabulary.name_of(Entry), entry)
    parts.of(Secret)


def _with(schema: Schema, **properties: Any) -> Schema:
    return schema | {"properties": schema["properties"] | properties}
