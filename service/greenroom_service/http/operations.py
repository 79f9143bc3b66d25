"""Declaring a route once, for both Litestar and the OpenAPI document."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from litestar.handlers import HTTPRouteHandler
from litestar.types import ASGIApp

from greenroom_service.http.call import Call

Handler = Callable[[Call], Awaitable[ASGIApp]]
Credential = Literal["token", "app_key", "invite", "ticket", "none"]


@dataclass(frozen=True, kw_only=True)
class Operation:
    """The handler's name is the operation's id, and its docstring the description."""

    method: str
    path: str
    handler: Handler
    credentials: tuple[Credential, ...] = ("token", "app_key")  # any one of them
    query: type | None = None  # a struct, with a field for each parameter
    body: Any = None
    reply: Any = None
    status: int = 200
    media_type: str = "application/json"
    errors: tuple[int | str, ...] = ()  # statuses or codes, besides those that follow from the rest

    def route(self) -> HTTPRouteHandler:
        handler = self.handler

        async def serve(request: Call) -> ASGIApp:
            return await handler(request)

        path = re.sub(r"\{(\w+)}", r"{\1:str}", self.path)
        method: Any = self.method
        # A reply brings its own status. Litestar would take DELETE's to be 204, and object.
        route = HTTPRouteHandler(path, http_method=method, name=handler.__name__, status_code=200)
        return route(serve)


def operation(method: str, path: str, **details: Any) -> Callable[[Handler], Operation]:
    return lambda handler: Operation(method=method, path=path, handler=handler, **details)
