"""This reference, as a page and as an OpenAPI document."""

import asyncio
import json
from functools import cache
from typing import Any

from greenroom_service.http.call import Call
from greenroom_service.http.operations import operation
from greenroom_service.http.replies import Reply, tagged

_COST = 10  # in requests, since each is some hundreds of kilobytes


@operation("GET", "/openapi.json", credentials=("none",), reply=dict[str, Any], errors=(304, 429))
async def get_schema(call: Call) -> Reply:
    """Download the OpenAPI document, from which to generate a client."""
    await call.spend(_COST)
    return tagged(await asyncio.to_thread(schema_json), call.header(b"if-none-match"))


@operation("GET", "/docs", credentials=("none",), media_type="text/html", errors=(304, 429))
async def get_reference(call: Call) -> Reply:
    """Read the reference in a browser. It runs no script, and loads nothing else."""
    await call.spend(_COST)
    page = await asyncio.to_thread(_page)
    return tagged(page, call.header(b"if-none-match"), b"text/html; charset=utf-8")


# The document describes these routes too, so it can be imported only once they all exist.


@cache
def schema_json() -> bytes:
    from greenroom_service.http.schema.document import document

    return f"{json.dumps(document(), indent=2, ensure_ascii=False)}\n".encode()


@cache
def _page() -> bytes:
    from greenroom_service.http.schema.document import document
    from greenroom_service.http.schema.page import page

    return page(document()).encode()
