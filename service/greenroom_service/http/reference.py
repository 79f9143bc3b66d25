"""This reference, as a page and as an OpenAPI document."""

import asyncio
from functools import cache
from typing import Annotated, Any

from litestar.exceptions import NotFoundException
from msgspec import Meta, Struct

from greenroom_projections.catalog import Catalog
from greenroom_service.http import routes
from greenroom_service.http.call import Call
from greenroom_service.http.operations import operation
from greenroom_service.http.replies import Reply, tagged
from greenroom_service.http.schema import document, viewer

_COST = 10  # in requests, since most of these are some hundreds of kilobytes
_PAGE_HEADERS = (
    (b"content-security-policy", viewer.POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
)


class Form(Struct, frozen=True):
    flat: Annotated[
        bool, Meta(description="With no unions, for generators of Java, Kotlin, Swift and Dart.")
    ] = False


class PagePart(Struct, frozen=True):
    """How the page asks for its scripts and styles. It is no part of the API."""

    file: str = viewer.PAGE


@operation(
    "GET",
    "/openapi.json",
    credentials=("none",),
    query=Form,
    reply=dict[str, Any],
    errors=(304, 429),
)
async def get_schema(call: Call) -> Reply:
    """Download the OpenAPI document, from which to generate a client."""
    await call.spend(_COST)
    body = await asyncio.to_thread(schema_json, call.service.catalog, call.parameters(Form).flat)
    return tagged(body, call.header(b"if-none-match"))


@operation("GET", "/docs", credentials=("none",), media_type="text/html", errors=(304, 429))
async def get_reference(call: Call) -> Reply:
    """Read this reference in a browser, and try its requests."""
    await call.spend(_COST)
    name = call.parameters(PagePart).file
    if name not in viewer.MEDIA_TYPES:
        raise NotFoundException
    body = await asyncio.to_thread(viewer.read, name)
    reply = tagged(body, call.header(b"if-none-match"), viewer.MEDIA_TYPES[name])
    reply.headers += _PAGE_HEADERS
    return reply


OPERATIONS = [*routes.OPERATIONS, get_schema, get_reference]


@cache
def schema_json(catalog: Catalog, flat: bool) -> bytes:
    return document.document_json(OPERATIONS, catalog, flat)
