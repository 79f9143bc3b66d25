import pytest

from tests.support.redis import RedisServer
from tests.support.server import Server

PAGE = "https://stage.example"


@pytest.fixture(scope="package")
def strict(tmp_path_factory):
    """A server as it might face the public, but with no worker, and room to cache just one game.

    It has a Redis of its own, so that no other server's worker closes its prompts.
    """
    folder = tmp_path_factory.mktemp("strict")
    settings = {
        "workers": 0,
        "rate_limits": "on",
        "app_rate": 250,
        "address_megabytes": 8,
        "app_megabytes": 5,
        "trusted_proxies": "127.0.0.5/24",
        "cors_origins": PAGE,
        "heartbeat_seconds": 1,
        "cached_games": 1,
        "log_level": "debug",
    }
    with RedisServer(folder / "redis") as redis, Server(folder, redis.url, **settings) as running:
        running.store = redis
        yield running
    assert not [line for line in running.output.splitlines() if "Traceback" in line]
