"""What happens around every request, whichever route takes it."""

from time import perf_counter
from typing import Any

from litestar.types import ASGIApp

from greenroom_projections.game.texts import timestamp
from greenroom_service.http.call import Api
from greenroom_service.monitoring.logs import request_id
from greenroom_service.monitoring.metrics import Metrics
from greenroom_service.monitoring.requests import Requests, name_request


class Gateway:
    def __init__(self, app: ASGIApp, api: Api, requests: Requests, metrics: Metrics) -> None:
        self._app = app
        self._api = api
        self._clock = api.service.clock
        self._requests = requests
        self._metrics = metrics

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        began, id, streaming = perf_counter(), name_request(scope["headers"]), False

        async def stamped(message: Any) -> None:
            nonlocal streaming
            if message["type"] == "http.response.start":
                now, status = timestamp(self._clock.now()).encode(), message["status"]
                headers = message["headers"]
                message["headers"] = [*headers, (b"server-time", now), (b"x-request-id", id)]
                self._requests.answered(scope, id, status, now, perf_counter() - began)
            elif message.get("more_body") and not streaming:
                streaming = True
                self._requests.streams_changed(1)
            await send(message)

        # ASGI has no way to cut off a client that has stopped reading, so lend uvicorn's.
        transport = send.__self__.transport
        scope["state"] = {"api": self._api, "transport": transport, "metrics": self._metrics}
        request_id.set(id)
        try:
            await self._app(scope, receive, stamped)
        finally:
            if streaming:
                self._requests.streams_changed(-1)
