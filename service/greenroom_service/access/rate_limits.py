"""Token buckets, kept in each API process so that they cost no round trip."""

from collections.abc import Hashable
from time import monotonic
from typing import NamedTuple

from greenroom_service.settings import Settings

CALLERS = 200_000


class Rate(NamedTuple):
    per_second: float
    burst: int


PER_TOKEN = Rate(50, 1_000)
PER_ADDRESS = Rate(20, 600)
APP_BURST_SECONDS = 5


class TooFast(Exception):
    def __init__(self, seconds: float, detail: str) -> None:
        super().__init__(detail)
        self.seconds = seconds


class RateLimits:
    def __init__(self, settings: Settings) -> None:
        self.enabled = settings.rate_limits
        self.per_app = Rate(settings.app_rate, APP_BURST_SECONDS * settings.app_rate)
        self._full_at: dict[Hashable, float] = {}

    def copy_bucket(self, caller: Hashable, successor: Hashable) -> None:
        """A copy, so that a revoked token can't go on to spend its successor's bucket."""
        if caller in self._full_at:
            self._full_at.setdefault(successor, self._full_at[caller])

    def spend(self, caller: Hashable, rate: Rate, cost: int = 1) -> None:
        """A bucket is one number: the time at which it will be full again."""
        if not self.enabled:
            return
        now = monotonic()
        full_at = (
            max(self._full_at.get(caller, now), now) + min(cost, rate.burst // 2) / rate.per_second
        )
        wait = full_at - now - rate.burst / rate.per_second
        if wait > 0:
            raise TooFast(
                wait, f"Slow down: the limit is {rate.per_second:,.0f} requests a second."
            )
        self._full_at[caller] = full_at
        if len(self._full_at) > CALLERS:
            busy = [item for item in self._full_at.items() if item[1] > now]
            self._full_at = dict(busy[-CALLERS // 2 :])
