"""One run: start everything, play while it is harmed, let the games finish, and check them."""

import asyncio
import random
import statistics
import threading
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field

import msgspec
import uvloop

from tests.faults.audit import audit, events_of
from tests.faults.bots import Troupe
from tests.faults.harm import HOLD_SECONDS, Harm
from tests.faults.wire import Client, Network
from tests.support.client import bearer
from tests.support.server import Server
from tests.support.topologies import SentinelSet
from tests.topologies.playing import persistent

FINISH_SECONDS = 120  # a game that has not ended this long after the last fault is stuck
PATIENT_EVERY = 5


@dataclass(frozen=True)
class Plan:
    """Faults go on until there has been one of each kind, and enough faults and commands."""

    seed: int = 1
    games: int = 100
    faults: int = 100
    commands: int = 50_000
    seconds: int = 900
    without: str | None = None  # "durability" or "idempotency"
    kinds: tuple[str, ...] = Harm.FRONT + Harm.BACK


SHORT = Plan(games=20, faults=0, commands=1000)


@dataclass
class Report:
    problems: list[str] = field(default_factory=list)
    faults: Counter = field(default_factory=Counter)
    figures: dict[str, object] = field(default_factory=dict)
    takeover_seconds: float = 0  # the longest that a worker's death held up a deadline


def run(plan, folder, say=lambda line: None):
    began, durable = time.time(), plan.without != "durability"
    flags = () if durable else ("--appendonly", "no")
    with ExitStack() as stack:
        group = stack.enter_context(SentinelSet(folder, *flags, replicas=1))
        servers = [
            stack.enter_context(
                Server(folder / f"server-{n}", group.url, replicas=int(durable), bot_delay_ms=50)
            )
            for n in range(2)
        ]
        ports = [int(server.settings["port"]) for server in servers]
        network = Network(ports, keys=plan.without != "idempotency")
        trial = _Trial(plan, Harm(group, servers, network, Troupe()), say)
        uvloop.run(trial.play())
        say("Checking every game.")
        trial.check()
    trial.report.figures["Seconds in all"] = round(time.time() - began)
    return trial.report


class _Trial:
    def __init__(self, plan, harm, say):
        self.plan, self.harm, self.say = plan, harm, say
        self.troupe, self.report = harm.troupe, Report()
        self.over = threading.Event()

    async def play(self):
        plan, tables = self.plan, []
        for n in range(plan.games):
            whim = random.Random(f"{plan.seed} table {n}")
            client = Client(self.harm.network, whim, patient=n % PATIENT_EVERY == 0)
            tables.append(asyncio.create_task(self.troupe.play(client)))
        lanes = [asyncio.to_thread(self._lane, lane) for lane in (Harm.FRONT, Harm.BACK)]
        try:
            await asyncio.gather(self._watch(), *lanes)
        finally:
            self.over.set()
        self.troupe.closing = True
        done, _ = await asyncio.wait(tables, timeout=FINISH_SECONDS)
        for table in done:
            table.result()

    def check(self):
        report, harm, diaries = self.report, self.harm, self.troupe.diaries
        entries, rounds, timeouts = 0, 0, []
        with persistent(harm.servers[0]).http as http:
            for diary in diaries:
                reply = http.get(f"/v1/games/{diary.id}/export", headers=bearer(diary.token))
                if reply.status_code != 200:
                    report.problems.append(f"{diary.id}: it is lost ({reply.json()['code']})")
                    continue
                report.problems += [f"{diary.id}: {what}" for what in audit(diary, reply.content)]
                export = msgspec.json.decode(reply.content)
                entries += len(export["entries"])
                for at, event in events_of(export):
                    rounds += event["type"] == "prompt_opened"
                    if event["type"] == "timed_out":
                        timeouts.append((event["deadline"] / 1000, at / 1000))
        report.problems += self.troupe.surprises
        for server in harm.servers:
            if "Traceback" in server.output:
                report.problems.append(f"There is a traceback in {server.folder / 'output'}")
        delays = [
            at - deadline
            for deadline, at in timeouts
            if any(-0.1 <= deadline - death <= 2 * HOLD_SECONDS for death in harm.worker_deaths)
        ]
        report.takeover_seconds = max(delays, default=0)
        setbacks = harm.network.setbacks
        report.figures = {
            "Games": len(diaries),
            "Commands acknowledged": self.troupe.acknowledged,
            "Log entries": entries,
            "Rounds": rounds,
            "Rounds that timed out": len(timeouts),
            "Faults": report.faults.total(),
            "Failovers": harm.failovers,
            "Replies dropped": setbacks["dropped"],
            "Requests cut off or given up on": setbacks["unanswered"],
            "503s": setbacks["503"],
            "Time to a 503": _spread(self._waits()),
            "Delay of deadlines at a worker's death": _spread(delays),
        }

    async def _watch(self):
        plan, faults, began = self.plan, self.report.faults, time.time()
        for second in range(1, plan.seconds + 1):
            await asyncio.sleep(max(0, began + second - time.time()))
            commands = self.troupe.acknowledged
            enough = faults.total() >= plan.faults and commands >= plan.commands
            if self.over.is_set() or (enough and all(faults[kind] for kind in plan.kinds)):
                break
            if second % 20 == 0:
                self.say(f"{second} s: {faults.total()} faults, {commands:,} commands")
        else:
            self.report.problems.append(f"The run was not done in {plan.seconds} s.")
        self.over.set()

    def _lane(self, lane):
        whim = random.Random(f"{self.plan.seed} {lane}")
        kinds = [kind for kind in lane if kind in self.plan.kinds]
        while kinds:
            for kind in whim.sample(kinds, len(kinds)):
                # A fault counts only if play has got going again since the last.
                goal = self.troupe.acknowledged + 3 * self.plan.games
                while not self.over.wait(0.1) and self.troupe.acknowledged < goal:
                    pass
                if self.over.is_set():
                    return
                try:
                    getattr(self.harm, kind)(whim)
                except AssertionError as error:
                    self.report.problems.append(f"No recovery from {kind}: {error}")
                    self.over.set()
                self.report.faults[kind] += 1

    def _waits(self):
        """For 503s from an API process that was itself running throughout."""
        return [
            came - sent
            for port, sent, came in self.harm.network.refusals
            if not any(p == port and a < came and sent < b for p, a, b in self.harm.api_absences)
        ]


def _spread(seconds):
    if not seconds:
        return "none"
    median, longest = statistics.median(seconds) * 1000, max(seconds) * 1000
    return f"median {median:,.0f} ms, longest {longest:,.0f} ms, of {len(seconds):,}"
