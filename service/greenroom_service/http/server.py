"""An API process."""

import asyncio
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, cast

import uvicorn
import uvloop

from greenroom_service.access.rate_limits import RateLimits
from greenroom_service.http.app import create_app
from greenroom_service.http.call import Api
from greenroom_service.http.connection import Connection
from greenroom_service.http.gateway import Gateway
from greenroom_service.http.metrics import Metrics
from greenroom_service.http.requests import Requests
from greenroom_service.live.hub import Hub
from greenroom_service.monitoring.tally import Tally
from greenroom_service.process import prepare_process
from greenroom_service.service import open_service
from greenroom_service.settings import Settings

GRACE_SECONDS = 3


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """We take them ourselves, since uvicorn would wait for ever for open streams."""
        yield


def run_api(settings: Settings, listener: socket.socket, tally: Tally) -> None:
    """Serves until SIGTERM or SIGINT, then ends its streams and finishes its requests."""
    uvloop.run(_serve(settings, listener, tally))


async def _serve(settings: Settings, listener: socket.socket, tally: Tally) -> None:
    async with open_service(settings) as service, asyncio.TaskGroup() as tasks:
        hub = Hub(settings, service.redis, service.games.origin)
        api = Api(service, hub, RateLimits(settings))
        requests, metrics = Requests(tally), Metrics(service, tally)
        config = uvicorn.Config(
            Gateway(create_app(settings), api, requests, metrics),
            interface="asgi3",
            http=cast(Any, partial(Connection, service.clock)),
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="warning",
            access_log=False,  # it would print stream tickets
            server_header=False,
            proxy_headers=bool(settings.trusted_proxies),
            forwarded_allow_ips=list(settings.trusted_proxies),
            timeout_keep_alive=settings.keep_alive_seconds,
            timeout_graceful_shutdown=GRACE_SECONDS,
            backlog=4096,
        )
        server = _Server(config)

        def stop() -> None:
            hub.close()
            server.should_exit = True

        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop)
        background = [tasks.create_task(hub.run()), tasks.create_task(service.record.follow())]
        prepare_process(settings)
        await server.serve([listener])
        requests.flush()
        await metrics.close()
        for task in background:
            task.cancel()
