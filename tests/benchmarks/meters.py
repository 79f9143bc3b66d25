"""What processes cost, as Linux counts it."""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

TICK = 1 / os.sysconf("SC_CLK_TCK")


def _stat(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()


def cpu(pids):
    """User and system seconds so far, with those of finished children such as Redis's rewrites."""
    return sum(TICK * sum(map(int, _stat(pid)[11:15])) for pid in pids)


def resident_bytes(pid):
    return int(_stat(pid)[21]) * os.sysconf("SC_PAGESIZE")


def peak_bytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


async def quiet(pids):
    """Wait for work that goes on after the replies, such as the peer's writes."""
    before = None
    while before is None or cpu(pids) - before > 1.5 * TICK:
        before = cpu(pids)
        await asyncio.sleep(0.2)


@dataclass
class Cost:
    seconds: float = 0
    cpu: float = 0
    bytes: int = 0  # both ways, above TCP


@asynccontextmanager
async def metered(pids):
    await quiet(pids)
    cost, spent, began = Cost(), cpu(pids), time.perf_counter()
    yield cost
    cost.seconds = time.perf_counter() - began
    await quiet(pids)
    cost.cpu = cpu(pids) - spent


def p99(values):
    return sorted(values)[int(len(values) * 0.99)]
