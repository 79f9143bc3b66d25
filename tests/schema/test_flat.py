"""The flat document: that it has no unions, and loses nothing that the main one allows."""

import json
import re

import jsonschema_rs
import pytest
import schemathesis

from greenroom_service.http.schema.flat import flatten
from tests.schema.published import DOCUMENT, FLAT_FILE, SCHEMAS, ref

FLAT = json.loads(FLAT_FILE.read_text())
NUMBER, TEXT = {"type": "integer"}, {"type": "string"}
INT64 = NUMBER | {"format": "int64"}


def test_it_is_valid_openapi_with_no_unions_and_no_loose_reference():
    schemathesis.openapi.from_dict(FLAT).validate()
    text = FLAT_FILE.read_text()
    assert not re.findall(r'"(?:oneOf|anyOf)": \[|"discriminator"', text)
    used = re.findall(r'"#/components/schemas/(\w+)"', text)
    assert set(used) == set(FLAT["components"]["schemas"])


@pytest.mark.parametrize(
    ("union", "tag"),
    [("Command", "type"), ("Event", "type"), ("Legal", "type"), ("View", "ruleset")],
)
def test_a_union_has_an_open_tag_and_the_fields_of_all_its_members(union, tag):
    mapping = SCHEMAS[union]["discriminator"]["mapping"]
    fields = FLAT["components"]["schemas"][union]["properties"]
    assert (fields[tag]["type"], "enum" in fields[tag]) == ("string", False)
    assert set(fields[tag]["x-extensible-enum"]) == set(mapping)
    for member in mapping.values():
        assert SCHEMAS[member.rpartition("/")[2]].get("properties", {}).keys() <= fields.keys()


def strict(node):
    """As JSON Schema, in which a field that has no place in a generated class is an error."""
    if isinstance(node, list):
        return [strict(item) for item in node]
    if not isinstance(node, dict):
        return node
    closed = {key: strict(value) for key, value in node.items()}
    if node.get("type") == "object":
        closed.setdefault("additionalProperties", False)
    return {"anyOf": [closed, {"type": "null"}]} if node.get("nullable") else closed


def bodies(document, callbacks):
    for path, item in (document["paths"] | document[callbacks]).items():
        for method, operation in item.items():
            parts = {"request": operation.get("requestBody", {})} | operation["responses"]
            for part, body in parts.items():
                for media_type, media in body.get("content", {}).items():
                    yield (path, method, part, media_type), media


def test_it_has_every_body_and_every_example_fits():
    main, flat = dict(bodies(DOCUMENT, "webhooks")), dict(bodies(FLAT, "x-webhooks"))
    assert main.keys() == flat.keys()
    components, checked = {"schemas": strict(FLAT["components"]["schemas"])}, 0
    for where, media in main.items():
        examples = [one["value"] for one in media.get("examples", {}).values()]
        for example in examples or [media[key] for key in media if key == "example"]:
            schema = strict(flat[where]["schema"]) | {"components": components}
            jsonschema_rs.Draft202012Validator(schema).validate(example)
            checked += 1
    assert checked > len(main) / 2


def struct(**fields):
    return {"type": "object", "properties": fields, "required": [*fields]}


def flat_schemas(one, other, **named):
    """Those made from a union `Move`, whose two members each have a field `x`."""
    schemas = named | {
        "A": struct(type=TEXT | {"const": "a"}, x=one, y=TEXT),
        "B": struct(type=TEXT | {"const": "b"}, x=other),
        "Move": {"oneOf": [ref("A"), ref("B")]},
    }
    paths = {"/": {"get": {"schema": ref("Move")}}}
    document = DOCUMENT | {"paths": paths, "webhooks": {}, "components": {"schemas": schemas}}
    return flatten(document)["components"]["schemas"]


@pytest.mark.parametrize(
    ("one", "other", "merged"),
    [
        (NUMBER | {"maximum": 3}, NUMBER | {"maximum": 9}, INT64),
        (NUMBER, {"anyOf": [NUMBER, {"type": "null"}]}, INT64 | {"nullable": True}),
        (NUMBER, {"type": "number"}, {"type": "number"}),
        (NUMBER, TEXT, {"nullable": True}),
        (NUMBER, struct(n=NUMBER), {"nullable": True}),
        (TEXT | {"format": "date-time"}, TEXT, TEXT),
        (
            {"type": "array", "items": NUMBER},
            {"type": "array", "items": TEXT},
            {"type": "array", "items": {"nullable": True}},
        ),
        (
            {"type": "object", "additionalProperties": NUMBER},
            struct(n=TEXT),
            {"type": "object", "additionalProperties": True},
        ),
    ],
)
def test_a_field_that_members_give_different_types_takes_both(one, other, merged):
    move = flat_schemas(one, other)["Move"]
    assert move["properties"]["x"] == merged
    assert move["properties"]["y"] == TEXT | {"description": "For `a`."}
    assert move["required"] == ["type", "x"]


def test_objects_merge_under_a_free_name_even_if_they_contain_themselves():
    schemas = flat_schemas(
        ref("MoveX"),
        ref("Chain"),
        MoveX=struct(next=ref("MoveX"), n=NUMBER),
        Chain=struct(next=ref("Chain")),
    )
    assert schemas["Move"]["properties"]["x"] == ref("MoveXMerged")
    assert schemas["MoveXMerged"]["properties"] == {"next": ref("MoveXMerged"), "n": INT64}
    assert schemas["MoveXMerged"]["required"] == ["next"]
