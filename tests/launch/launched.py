"""`greenroom` in a process group of its own, so that a test can see all that it leaves behind."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

import httpx

from greenroom_service.launch.data_dir import within
from tests.support.server import environment

PATIENCE = 60
QUICK_GAME = {"ruleset": "quest", "seats": 3, "timers": {"objective": 1, "bid": 1}}


class Launched:
    def __init__(self, folder, *arguments, env=None, program=("-m", "greenroom_service")):
        folder.mkdir()
        self.stdout, self.stderr = folder / "stdout", folder / "stderr"
        with self.stdout.open("w") as stdout, self.stderr.open("w") as stderr:
            self.process = subprocess.Popen(
                [sys.executable, *program, *map(str, arguments)],
                cwd=folder,
                env=environment() | (env or {}),
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        self.pid = self.process.pid

    def until(self, condition):
        assert within(PATIENCE, condition), self.stderr.read_text()

    def ready(self):
        self.until(lambda: "Ctrl-C" in self.stdout.read_text() or self.process.poll() is not None)
        found = re.search(r"http://127\.0\.0\.1:(\d+)", self.stdout.read_text())
        assert found, self.stderr.read_text()
        self.url, self.port = found[0], int(found[1])
        return self

    def finished(self):
        """Its exit status, once it has ended and left no process behind."""
        code = self.process.wait(PATIENCE)
        assert self.family() == {}
        return code

    def refusal(self):
        assert self.finished() == 1
        assert self.stdout.read_text() == ""
        [line] = self.stderr.read_text().splitlines()
        return line

    def family(self):
        """The command line of each living process that it started, orphans too, by id."""
        listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pgid=,stat=,pid=,args="])
        rows = (line.split(None, 3) for line in listing.decode(errors="replace").splitlines())
        return {
            int(pid): args
            for group, state, pid, args in rows
            if int(group) == self.pid and not state.startswith("Z")
        }

    def pids(self, pattern):
        return {pid for pid, args in self.family().items() if re.search(pattern, args)}

    def is_asleep(self):
        state = subprocess.check_output(["ps", "-o", "stat=", "-p", str(self.pid)], text=True)
        return state.strip().startswith("S")

    def kill_all(self):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self.process.wait()

    def create_game(self):
        reply = httpx.post(f"{self.url}/v1/games", json=QUICK_GAME)
        assert reply.status_code == 201, reply.text
        return reply.json()

    def get(self, game, route=""):
        return httpx.get(
            f"{self.url}/v1/games/{game['id']}{route}", headers=as_host(game), timeout=PATIENCE
        )


def as_host(game):
    return {"Authorization": f"Bearer {game['host_token']}"}
