"""A real Redis whose clock can be moved, by libfaketime."""

import os
from contextlib import contextmanager
from pathlib import Path

from tests.support.redis import RedisServer


def libfaketime():
    for folder in ("/usr/lib", "/usr/lib64", "/usr/local/lib"):
        for pattern in ("*/faketime/libfaketime.so.1", "faketime/libfaketime.so.1"):
            for library in Path(folder).glob(pattern):
                return str(library)
    raise AssertionError("Install libfaketime.")


class RedisClock:
    """`RedisClock(redis)`, before that Redis starts. Its clock is right until it is `set`."""

    def __init__(self, redis: RedisServer):
        self._file = redis.folder / "faketime"
        self.set(0)
        redis.environment = os.environ | {
            # With the C library's malloc, since Debian's jemalloc reads the clock as it starts.
            "LD_PRELOAD": f"{libfaketime()} libc.so.6",
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }

    def set(self, seconds_ahead):
        draft = self._file.with_suffix(".draft")
        draft.write_text(f"{seconds_ahead:+d}\n")
        draft.replace(self._file)

    @contextmanager
    def jumped(self, seconds_ahead):
        self.set(seconds_ahead)
        try:
            yield
        finally:
            self.set(0)
