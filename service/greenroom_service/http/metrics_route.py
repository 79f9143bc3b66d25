"""`GET /metrics`, which is for the operator, and so no part of the API's schema."""

from typing import Any

from litestar import Request, route
from litestar.exceptions import NotFoundException
from litestar.types import ASGIApp

from greenroom_service.http.call import Call
from greenroom_service.http.replies import Reply

_TEXT_FORMAT = b"text/plain; version=0.0.4; charset=utf-8"
_FROM_A_PROXY = (b"forwarded", b"via", b"x-forwarded-for", b"x-real-ip")


@route("/metrics", http_method=["GET", "HEAD"], name="get_metrics")
async def get_metrics(request: Request[Any, Any, Any]) -> ASGIApp:
    call = Call(request.scope, request.receive)
    # A proxy is the public's way in, and not every one is told to keep this path back.
    if not call.sent.keys().isdisjoint(_FROM_A_PROXY):
        raise NotFoundException
    await call.spend(5)
    return Reply(await call.scope["state"]["metrics"].page(), media_type=_TEXT_FORMAT)
