"""The committed document, and validating against it."""

import json
from functools import cache
from pathlib import Path

import jsonschema_rs

FILE = Path(__file__).parents[2] / "openapi" / "openapi.json"
FLAT_FILE = FILE.with_name("openapi-flat.json")
DOCUMENT = json.loads(FILE.read_text())
SCHEMAS = DOCUMENT["components"]["schemas"]
OPERATIONS = {
    operation["operationId"]: operation | {"method": method.upper(), "path": path}
    for path, item in (DOCUMENT["paths"] | DOCUMENT.get("webhooks", {})).items()
    for method, operation in item.items()
}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def errors(schema, value, *, exact=False):
    """With `exact`, a field, value or member that the document doesn't name is an error too."""
    found = _validator(json.dumps(schema), exact).iter_errors(value)
    return [f"{error.instance_path}: {error.message[:600]}" for error in found]


@cache
def _validator(schema, exact):
    root = json.loads(schema) | {"components": {"schemas": SCHEMAS}}
    return jsonschema_rs.Draft202012Validator(
        _closed(root) if exact else root, validate_formats=True
    )


def _closed(node):
    if isinstance(node, list):
        return [_closed(item) for item in node if "/Unknown" not in str(item)]
    if not isinstance(node, dict):
        return node
    closed = {key: _closed(value) for key, value in node.items()}
    if "x-extensible-enum" in node:
        closed["enum"] = node["x-extensible-enum"]
    if node.get("type") == "object" and "properties" in node:
        closed.setdefault("additionalProperties", False)
    return closed
