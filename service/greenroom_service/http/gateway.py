"""What happens around every request, whichever route takes it."""

from typing import Any

from litestar.types import ASGIApp

from greenroom_projections.game.texts import timestamp
from greenroom_service.http.call import Api


class Gateway:
    def __init__(self, app: ASGIApp, api: Api) -> None:
        self._app = app
        self._api = api
        self._clock = api.service.clock

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        async def stamped(message: Any) -> None:
            if message["type"] == "http.response.start":
                now = timestamp(self._clock.now()).encode()
                message["headers"] = [*message["headers"], (b"server-time", now)]
            await send(message)

        # ASGI has no way to cut off a client that has stopped reading, so lend uvicorn's.
        scope["state"] = {"api": self._api, "transport": send.__self__.transport}
        await self._app(scope, receive, stamped)
