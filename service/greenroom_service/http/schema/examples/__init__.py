"""The examples, by operation. Replies come from a sandbox game, and tests validate them all."""

import json
from functools import cache
from http import HTTPStatus
from importlib.resources import files
from typing import Any

from greenroom_service.http.errors import ERRORS
from greenroom_service.http.schema.components import Schema

# Python 3.13 renamed these, and the document must not depend on who generates it.
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}


def requests(operation: str) -> Schema:
    found = _load("requests").get(operation, {})
    return {title: {"value": value} for title, value in found.items()}


def reply(operation: str) -> Schema:
    replies = _load("replies")
    return {"example": replies[operation]} if operation in replies else {}


def problem(status: int, code: str) -> Schema:
    title = _TITLES.get(status, HTTPStatus(status).phrase)
    detail, message = ERRORS[status][code]
    shown = {"type": "about:blank", "title": title, "status": status, "code": code}
    return shown | {"detail": detail, "message": message}


@cache
def _load(name: str) -> dict[str, Any]:
    found: dict[str, Any] = json.loads((files(__package__) / f"{name}.json").read_bytes())
    return found
