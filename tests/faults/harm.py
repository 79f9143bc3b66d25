"""The faults. Each harms something that the test started, and returns once that is whole again."""

import os
import signal
import time
from contextlib import contextmanager, suppress

import httpx

from tests.faults.bots import DAWDLE, TIMER_SECONDS
from tests.support.signals import frozen
from tests.support.waiting import eventually

HOLD_SECONDS = 0.5  # a doomed worker is frozen first, so that it dies with work in its hands
TAKEOVER_SECONDS = 5.0


class Harm:
    """Faults come from two lanes at once. Within a lane they come one at a time."""

    FRONT = ("kill_api", "freeze_api", "drop_replies")
    BACK = (
        *("kill_worker", "freeze_worker", "kill_primary", "freeze_primary"),
        *("kill_replica", "freeze_replica", "kill_all_redis", "cut_connections"),
    )

    def __init__(self, group, servers, network, troupe):
        self.group, self.servers, self.network, self.troupe = group, servers, network, troupe
        self.failovers = 0
        self.worker_deaths = []  # when each was stopped
        self.api_absences = []  # port, from, until
        for server in servers:
            self._await_worker(server)

    def kill_api(self, whim):
        with self._absent_api(whim) as (server, pid):
            os.kill(pid, signal.SIGKILL)
            eventually(lambda: pid not in server.children() and _answers(server), 120)

    def freeze_api(self, whim):
        with self._absent_api(whim) as (_, pid), frozen(pid):
            time.sleep(whim.uniform(0.3, 2.5))

    def drop_replies(self, whim):
        dropped = self.network.setbacks["dropped"]
        self.network.dropping = True
        try:
            eventually(lambda: self.network.setbacks["dropped"] > dropped + 100, 120)
        finally:
            self.network.dropping = False

    def kill_worker(self, whim):
        """Redis is left alone meanwhile, so that a late deadline is the worker's doing."""
        server = whim.choice(self.servers)
        [pid] = server.pids("worker")
        # Every table lets its round run out, so that the worker dies among many deadlines.
        self.troupe.dawdle = 1
        time.sleep(TIMER_SECONDS - HOLD_SECONDS / 2)
        self.troupe.dawdle, began = DAWDLE, time.time()
        with frozen(pid):
            time.sleep(HOLD_SECONDS)
            os.kill(pid, signal.SIGKILL)
        self.worker_deaths.append(began)
        time.sleep(TAKEOVER_SECONDS)
        self._await_worker(server)

    def freeze_worker(self, whim):
        [pid] = whim.choice(self.servers).pids("worker")
        with frozen(pid):
            time.sleep(whim.uniform(1, 4))

    def kill_primary(self, whim):
        old = self._primary()
        old.kill()
        self._fail_over(old)
        old.start()
        self.group.settle()

    def freeze_primary(self, whim):
        old = self._primary()
        with old.frozen():
            self._fail_over(old)
            time.sleep(whim.uniform(0, 0.5))
        self.group.settle()

    def kill_replica(self, whim):
        replica = self._replica()
        replica.kill()
        replica.start()
        self.group.settle()

    def freeze_replica(self, whim):
        with self._replica().frozen():
            time.sleep(whim.uniform(0.3, 1.5))
        self.group.settle()

    def kill_all_redis(self, whim):
        """Only the files are left to say what was acknowledged."""
        self.group.settle()
        for node in self.group.nodes:
            node.kill()
        for node in self.group.nodes:
            node.start()
        self.group.settle()

    def cut_connections(self, whim):
        """Loses Redis's replies to whatever is in flight."""
        client = self._primary().client
        for _ in range(3):
            client.client_kill_filter(_type="normal")
            client.client_kill_filter(_type="pubsub")
            time.sleep(whim.uniform(0.2, 0.4))
        self.group.settle()

    def _fail_over(self, old):
        self.group.await_failover(old)
        self.failovers += 1

    def _primary(self):
        """On a busy machine the Sentinels may be in the middle of a failover of their own."""
        self.group.settle()
        return self.group.primary()

    def _replica(self):
        primary = self._primary()
        return next(node for node in self.group.nodes if node is not primary)

    def _await_worker(self, server):
        def taking_jobs():
            client = self._primary().client
            pids = {client.hget(name, "pid") for name in client.smembers("rq:workers")}
            return any(b"%d" % pid in pids for pid in server.pids("worker"))

        eventually(taking_jobs, 120)

    @contextmanager
    def _absent_api(self, whim):
        server, began = whim.choice(self.servers), time.time()
        [pid] = eventually(lambda: server.pids("api"), 120)
        yield server, pid
        self.api_absences.append((int(server.settings["port"]), began, time.time()))


def _answers(server):
    with suppress(httpx.TransportError):
        return server.http.get("/healthz").status_code == 200
    return False
