"""Pieces of the reference page: prose, types, tables of fields and JSON, all as safe HTML."""

import json
import re
from collections.abc import Iterable
from html import escape
from typing import Any

from markdown_it import MarkdownIt

from greenroom_service.http.schema.components import PREFIX, Schema

_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_LINE = 58  # columns, beyond which a JSON value is spread over lines
_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*")(:?)|(-?\d[\d.]*|true|false|null)')
_RANGES = (
    ("minimum", "maximum", ""),
    ("minLength", "maxLength", " characters"),
    ("minItems", "maxItems", " items"),
)


def prose(markdown: str) -> str:
    return str(_MARKDOWN.render(markdown))


def phrase(markdown: str) -> str:
    return str(_MARKDOWN.renderInline(markdown))


def link(reference: str) -> str:
    name = reference.removeprefix(PREFIX)
    return f'<a href="#{name}">{name}</a>'


def kind(schema: Schema) -> str:
    """A type in a few words, with its bounds."""
    if "$ref" in schema:
        return link(schema["$ref"])
    if members := schema.get("anyOf"):
        return " or ".join(map(kind, members))
    if values := schema.get("enum", [schema["const"]] if "const" in schema else []):
        return " | ".join(f"<code>{escape(json.dumps(value))}</code>" for value in values)
    name = str(schema.get("format") or schema.get("type") or "any JSON")
    if "items" in schema:
        name = f"list of {kind(schema['items'])}"
    elif schema.get("additionalProperties") not in (None, True, False, {}):
        name = f"map of {kind(schema['additionalProperties'])}"
    notes = [_range(schema.get(low), schema.get(high), unit) for low, high, unit in _RANGES]
    if "default" in schema:
        notes.append(f"default {escape(str(schema['default']))}")
    return name + "".join(f" <small>{note}</small>" for note in notes if note)


def rows(fields: Iterable[tuple[str, str, Schema]]) -> str:
    """Each is a name, a note on it such as `optional`, and its schema."""
    body = "".join(
        f"<tr><th><code>{escape(name)}</code> <small>{note}</small></th>"
        f'<td><span class="kind">{kind(schema)}</span>'
        f"{prose(schema.get('description', ''))}</td></tr>"
        for name, note, schema in fields
    )
    return f"<table>{body}</table>" if body else ""


def shape(schema: Schema) -> str:
    """An object's fields, a union's members, or else the type."""
    if "discriminator" in schema:
        tag, mapping = schema["discriminator"]["propertyName"], schema["discriminator"]["mapping"]
        tags = {reference: f"<code>{value}</code>" for value, reference in mapping.items()}
        members = "".join(
            f"<li>{tags.get(member['$ref'], 'any other')} {link(member['$ref'])}</li>"
            for member in schema["oneOf"]
        )
        return f'<p>One of these, by <code>{tag}</code>:</p><ul class="members">{members}</ul>'
    if "properties" not in schema:
        return f'<p class="kind">{kind(schema)}</p>'
    required = schema.get("required", ())
    return rows(
        (name, "" if name in required else "optional", field)
        for name, field in schema["properties"].items()
    )


def sample(value: Any) -> str:
    if isinstance(value, str):
        return f"<pre>{escape(value)}</pre>"
    return f"<pre>{_TOKEN.sub(_coloured, escape(_laid_out(value, ''), quote=False))}</pre>"


def _laid_out(value: Any, indent: str) -> str:
    flat = json.dumps(value, ensure_ascii=False)
    if len(indent + flat) <= _LINE or not isinstance(value, dict | list):
        return flat
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{json.dumps(key)}: {_laid_out(item, inner)}" for key, item in value.items()]
    else:
        lines = [_laid_out(item, inner) for item in value]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{flat[-1]}"


def _coloured(token: re.Match[str]) -> str:
    return token[0] if token[2] else f"<i>{token[0]}</i>" if token[1] else f"<b>{token[0]}</b>"


def _range(low: float | None, high: float | None, unit: str) -> str:
    if low is None:
        return "" if high is None else f"up to {high:,}{unit}"
    if high is None:
        return f"from {low:,}{unit}"
    return f"{low:,}{unit}" if low == high else f"{low:,} to {high:,}{unit}"
