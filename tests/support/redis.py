"""A real Redis of a test's own, on loopback."""

import subprocess
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from greenroom_service.launch.redis_program import find_redis_server
from tests.support.waiting import eventually, free_port


class RedisServer:
    """`RedisServer(folder, "--maxmemory", "1mb")`. Durable unless the flags say otherwise."""

    def __init__(self, folder, *flags, port=None, **login):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = port or free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.flags = [str(flag) for flag in flags]
        self.client = redis.Redis("127.0.0.1", self.port, retry=Retry(NoBackoff(), 0), **login)
        self.process = None

    def start(self):
        command = [find_redis_server(), "--bind", "127.0.0.1", "--port", str(self.port)]
        command += ["--save", "", "--repl-diskless-sync-delay", "0"]
        command += ["--appendonly", "yes", "--appendfsync", "always", "--logfile", "redis.log"]
        self.process = subprocess.Popen([*command, *self.flags], cwd=self.folder)
        eventually(self._answers)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def contents(self):
        """Every key and value as one run of bytes, to search for what should not be there."""
        readers = {
            b"hash": self.client.hgetall,
            b"string": self.client.get,
            b"set": self.client.smembers,
            b"list": lambda key: self.client.lrange(key, 0, -1),
            b"zset": lambda key: self.client.zrange(key, 0, -1),
            b"stream": self.client.xrange,
            b"none": lambda key: b"",
        }
        keys = list(self.client.scan_iter(count=1000))
        return _flat([(key, readers[self.client.type(key)](key)) for key in keys])

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()
        self.client.close()

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "redis.log").read_text()
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False


def _flat(value):
    if isinstance(value, bytes):
        return value
    return b"\n".join(map(_flat, value.items() if isinstance(value, dict) else value or ()))
