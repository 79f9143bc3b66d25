"""Schemathesis, with all its checks and phases, against a live server."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.client import Table, bearer, ok
from tests.support.receiver import Receiver
from tests.support.waiting import eventually

CONFIG = """
seed = {seed}
max-stream-events = 1
request-timeout = 70
[generation]
max-examples = {examples}
database = "none"
[checks.negative_data_rejection]
# Narrower than the usual list, except for 431, which refuses a query of many kilobytes.
expected-statuses = [400, 401, 403, 404, 405, 409, 413, 431]
"""


def fuzz(server, folder, names, examples):
    """Each call's operation, its status, and the type of any command that a game judged.

    To search further: FUZZ_SEED=7 FUZZ_TIMES=20 ./run test tests/schema
    """
    examples *= int(os.environ.get("FUZZ_TIMES", 1))
    config = CONFIG.format(seed=int(os.environ.get("FUZZ_SEED", 1)), examples=examples)
    (folder / "schemathesis.toml").write_text(config)
    key = server.run("apps", "create", f"fuzz-{os.urandom(4).hex()}").stdout.strip()
    with Receiver() as receiver:
        _make_a_delivery(server, key, receiver)
        done = subprocess.run(
            [
                Path(sys.executable).with_name("schemathesis"),
                *("run", f"{server.url}/openapi.json", "--checks", "all", "--no-color"),
                *(part for name in names for part in ("--include-operation-id", name)),
                # These are about the speed of making data, which depends on the machine's load.
                *("--suppress-health-check", "too_slow,filter_too_much"),
            ],
            cwd=folder,
            env=os.environ
            | {
                "PYTHONPATH": str(Path(__file__).parents[2]),
                "SCHEMATHESIS_HOOKS": "tests.schema.hooks",
                "FUZZ_URL": server.url,
                "FUZZ_KEY": key,
                "FUZZ_RECEIVER": receiver.url,
                "FUZZ_TALLY": str(folder / "tally"),
                "no_proxy": "*",
            },
            capture_output=True,
            text=True,
        )
        server.http.delete("/v1/app/webhook", headers=bearer(key))
    (folder / "output").write_text(done.stdout + done.stderr)
    assert done.returncode == 0, done.stdout + done.stderr
    return [json.loads(line) for line in (folder / "tally").read_text().splitlines()]


def succeeded(calls):
    return {name for name, status, _ in calls if status < 300}


def _make_a_delivery(server, key, receiver):
    http, headers = server.http, bearer(key)
    body = {"url": receiver.url, "types": ["game.ended"]}
    ok(http.put("/v1/app/webhook", json=body, headers=headers))
    table = Table(server, "tragedy", 2, key=key, pace="untimed")
    table.send("host", "pause")
    table.send("host", "abandon")
    eventually(lambda: ok(http.get("/v1/app/webhook/deliveries", headers=headers))["deliveries"])
