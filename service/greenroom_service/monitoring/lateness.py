"""How late deadlines close. Any process may close one, so the count goes in with its entry."""

from bisect import bisect_left

from greenroom_service.store import keys
from greenroom_service.store.effects import Effect

SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 60.0)


def closed_late(partition: int, milliseconds: int) -> list[Effect]:
    key = keys.lateness(partition)
    bucket = bisect_left(SECONDS, milliseconds / 1000)
    return [("HINCRBY", key, bucket, 1), ("HINCRBY", key, "sum", milliseconds)]
