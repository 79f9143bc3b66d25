"""The examples, by operation. Replies were recorded from a sandbox game, and tests validate all."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from greenroom_service.http.schema.components import Schema


def illustrate(operation: Schema) -> None:
    name = operation["operationId"]
    asked = _load("requests").get(name, {})
    for media in operation.get("requestBody", {}).get("content", {}).values():
        media["examples"] = {title: {"value": value} for title, value in asked.items()}
    for status, response in operation["responses"].items():
        if "x-codes" in response:
            problems = _load("problems")
            codes = [code for code in response["x-codes"] if code in problems]
            example = problems[codes[0]] if codes else None
        else:
            example = _load("replies").get(name) if status < "300" else None
        for media in response.get("content", {}).values():
            if example is not None:
                media["example"] = example


@cache
def _load(name: str) -> dict[str, Any]:
    found: dict[str, Any] = json.loads((files(__package__) / f"{name}.json").read_bytes())
    return found
