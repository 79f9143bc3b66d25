"""`python -m tests.benchmarks.bare REDIS_URL PORT`: the least that a durable move can cost here.

A Litestar handler makes one fsynced Lua append, on Greenroom's own connection and GC settings.
"""

import sys

import uvicorn
import uvloop
from litestar import Litestar, Request, post

from greenroom_service.process import prepare_process
from greenroom_service.redis import topology
from greenroom_service.redis.client import Redis
from greenroom_service.settings import Settings

APPEND = "return redis.call('XADD', KEYS[1], '*', 'e', ARGV[1])"


async def serve(url, port):
    redis = Redis(topology.parse(url))
    (address,) = await redis.primaries()
    script = await redis.on(address, "SCRIPT", "LOAD", APPEND)

    @post("/append")
    async def append(request: Request) -> dict[str, str]:
        entry = await redis.on(address, "EVALSHA", script, 1, "bare", await request.body())
        return {"entry": entry.decode()}

    app = Litestar([append], openapi_config=None, logging_config=None)
    prepare_process(Settings(redis_url=url, secret=""))
    config = uvicorn.Config(app, port=int(port), http="httptools", log_level="warning")
    await uvicorn.Server(config).serve()


if __name__ == "__main__":
    uvloop.run(serve(*sys.argv[1:]))
