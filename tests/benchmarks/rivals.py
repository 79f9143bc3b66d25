"""What Greenroom is measured beside: boardgame.io, and a bare Litestar handler."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks import wire
from tests.benchmarks.meters import metered
from tests.benchmarks.stage import LANES, play
from tests.support.waiting import eventually, free_port

PEER_MOVES = 100  # a match, which so is 50 moves old on average
BARE_REQUESTS = 200  # a lane


@contextmanager
def _running(*command, **options):
    with subprocess.Popen(
        [str(word) for word in command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        **options,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _install_peer(folder):
    shutil.copytree(Path(__file__).parent / "peer", folder)
    command = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def peer(stage, *store):
    """Yields a way to measure it: given the sockets a match, the moves made and their cost."""
    _install_peer(folder := stage.folder / "peer")
    options = {"cwd": folder, "env": os.environ | {"NODE_ENV": "production"}}

    async def measure(sockets):
        arguments = port, LANES, sockets, PEER_MOVES
        with _running("node", "driver.js", *arguments, **options) as driver:
            assert driver.stdout.readline() == "seated\n"
            async with metered([server.pid]) as cost:
                print(file=driver.stdin, flush=True)
                cost.bytes = int(driver.stdout.readline().removeprefix("played "))
        return LANES * PEER_MOVES, cost

    with _running("node", "server.js", *store, **options) as server:
        port = next(line for line in server.stdout if line.startswith("port ")).split()[1]
        yield measure


@contextmanager
def bare(stage):
    port, url = free_port(), stage.service.settings.redis_url
    body = b'{"type":"bid","prompt":12,"amount":3}'

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    async def measure():
        lanes = [[wire.request("POST", "/append", body=body)] * BARE_REQUESTS] * LANES
        async with metered([server.pid, stage.redis]) as cost:
            await play(port, lanes)
        return LANES * BARE_REQUESTS, cost

    with _running(sys.executable, "-m", "tests.benchmarks.bare", url, port) as server:
        eventually(listening)
        yield measure
