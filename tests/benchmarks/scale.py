"""Whether cost grows with a game's length, or with the number of games."""

import time

from tests.benchmarks import wire
from tests.benchmarks.meters import metered, resident_bytes
from tests.benchmarks.stage import dealt, play

LONG_GAMES = 8
COMMANDS, VIEWS = 480, 800  # a lane, in one measurement: within the tokens' bursts
PARTS = 6  # in which the lengths take turns, since a shared machine's speed drifts
YOUNG = range(20, 80)  # the commands of a game that count as "at entry 50"
ENDLESS = {"rulesets": ["quest"], "options": {"max_turns": None}}


async def length(stage, rounds):
    aged = {}
    for entry in (2000, 20_000):
        aged[entry] = await stage.games(LONG_GAMES, **ENDLESS)
        start = max(entry - rounds * COMMANDS // 2, entry // 2)
        await play(stage.backstage, [game.endless(start) for game in aged[entry]])
        await stage.show(aged[entry])
    for _ in range(rounds):
        young = await stage.games(LONG_GAMES * COMMANDS // len(YOUNG), **ENDLESS)
        await play(stage.backstage, [game.endless(YOUNG.start) for game in young])
        await stage.show(young)
        work = {}
        for entry, games in {50: young, **aged}.items():
            shares = [games[lane::LONG_GAMES] for lane in range(LONG_GAMES)]
            work["command", entry] = [
                [r for game in s for r in game.endless(COMMANDS // len(s))] for s in shares
            ]
            work["view", entry] = [
                [s[n % len(s)].view(n // 8 % 4) for n in range(VIEWS)] for s in shares
            ]
        costs = dict.fromkeys(work, 0)
        for part in range(PARTS):
            for measure, lanes in work.items():
                size = len(lanes[0]) // PARTS
                sent = [lane[part * size :][:size] for lane in lanes]
                costs[measure] += await _each(stage, sent) / PARTS
        for (kind, entry), cost in costs.items():
            if entry == 50:
                yield f"A {kind} at entry 50: CPU µs", 1e6 * cost
            else:
                yield f"A {kind} at entry {entry:,}, against entry 50", cost / costs[kind, 50]


async def cold(stage, rounds):
    games = await stage.games(4 * rounds, **ENDLESS)
    # Each is a different way past its last snapshot.
    await play(stage.backstage, [game.endless(2000 + 7 * n) for n, game in enumerate(games)])
    await stage.show(await stage.games(1, **ENDLESS))
    client = await wire.connect(wire.Client, stage.port)
    for game in games:
        (request,) = game.endless(1)
        began = time.perf_counter()
        await client.send(request)
        yield "First command on an unseen game of 2,000: ms", 1000 * (time.perf_counter() - began)
    client.close()


async def crowd(stage, rounds):
    """The same 20,000 commands, as the 11th to 30th of 1,000 games, or two each of 10,000."""
    many = await stage.games(10_000)
    await play(stage.backstage, _in_turn([g.commands(10 + n % 10) for n, g in enumerate(many)]))
    await stage.show(many)
    await play(stage.port, _in_turn([game.commands(1) for game in many]))
    for _ in range(rounds):
        few = await stage.games(1000)
        await stage.show(few)
        await play(stage.port, _in_turn([game.commands(10) for game in few]))
        small = await _each(stage, _in_turn([game.commands(20) for game in few]))
        large = await _each(stage, _in_turn([game.commands(2) for game in many]))
        yield "1,000 games: CPU µs a command", 1e6 * small
        yield "10,000 games, against 1,000", large / small
        yield "10,000 games and more: MB in the API process", resident_bytes(stage.api) / 1e6


def _in_turn(scripts):
    """Lanes that go round their games, one command of each at a time."""
    turns = range(max(map(len, scripts)))
    return [[s[n] for n in turns for s in lane if n < len(s)] for lane in dealt(scripts)]


async def _each(stage, lanes):
    async with metered(stage.pids) as cost:
        await play(stage.port, lanes)
    return cost.cpu / sum(map(len, lanes))
