"""How late deadlines close. Any process may close one, so the count goes in with its entry."""

from bisect import bisect_left

SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 60.0)


def closed_late(key: str, milliseconds: int) -> list[tuple[str, str, int | str, int]]:
    """The Redis commands that count one."""
    bucket = bisect_left(SECONDS, milliseconds / 1000)
    return [("HINCRBY", key, bucket, 1), ("HINCRBY", key, "sum", milliseconds)]
