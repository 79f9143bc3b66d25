"""What one client's excess, or one app's webhooks, do to everyone else's games."""

import asyncio
from contextlib import suppress

from tests.apps.backend import Backend
from tests.benchmarks import timers, wire
from tests.benchmarks.meters import p99, quiet
from tests.benchmarks.tables import Tables
from tests.support.receiver import Receiver
from tests.support.signals import frozen

COMMANDS_A_SECOND = 1000
NOISY_CONNECTIONS = 64
HOOKED_GAMES = 1000  # each of which starts, and awaits three players


async def noise(stage, rounds):
    """One token asks for its view as fast as it can, and ignores every 429."""
    (game,), tables = await stage.games(1), Tables(stage)

    async def pester(client):
        while True:
            with suppress(RuntimeError):
                await client.send(game.view())

    for _ in range(rounds):
        for connections, company in ((0, "alone"), (NOISY_CONNECTIONS, "beside a noisy client")):
            lanes = await tables.rehearse()
            await quiet(stage.pids)
            clients = [await wire.connect(wire.Client, stage.port) for _ in range(connections)]
            pests = [asyncio.create_task(pester(client)) for client in clients]
            await asyncio.sleep(1)  # in which the token's burst is spent
            waits = await tables.timed(lanes, COMMANDS_A_SECOND)
            for pest, client in zip(pests, clients, strict=True):
                pest.cancel()
                client.close()
            yield f"1,000 commands a second, {company}: p99 ms", 1000 * p99(waits)


async def webhooks(stage, rounds):
    """A receiver that answers at once, which keeps the worker as busy as webhooks can."""
    app = await asyncio.to_thread(Backend, stage.stagehand)
    with Receiver() as receiver:
        app.hook(receiver.url)
        for _ in range(rounds):
            with frozen(stage.worker):
                for _ in range(HOOKED_GAMES):
                    app.game(pace="untimed")
            before = len(receiver.received)
            for late in await timers.staggered(stage, 20):
                yield "A round beside a flood of webhooks: ms from its deadline to its entry", late
            sent = len(receiver.received) - before
            assert 0 < sent < 4 * HOOKED_GAMES, f"{sent} webhooks went, so it was no flood"
            while len(receiver.received) < before + 4 * HOOKED_GAMES:
                await asyncio.sleep(0.1)
