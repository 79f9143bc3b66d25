"""A light HTTP client that sends a request to one API process or the other until it is answered."""

import asyncio
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field

import msgspec


def header(head, name):
    start = head.lower().index(b"\r\n%b:" % name) + len(name) + 3
    return head[start : head.index(b"\r\n", start)].strip()


class Surprise(Exception):
    """A reply that no fault excuses."""


@dataclass
class Network:
    """What all the clients share."""

    ports: list[int]
    keys: bool  # whether Idempotency-Key is sent
    usual: float = 0  # seconds to a reply, of late: on a slow machine haste would swamp it
    dropping: bool = False
    shunned: dict[int, float] = field(default_factory=dict)  # until when, by port
    setbacks: Counter = field(default_factory=Counter)
    refusals: list[tuple[int, float, float]] = field(default_factory=list)  # port, sent, 503 came


class Client:
    """A hasty one gives up early, so that its retry races with its first attempt.

    Only a patient one times its 503s, since a hasty one would never see a slow 503.
    """

    def __init__(self, network, whim, patient):
        self.network, self.whim, self.patient = network, whim, patient
        self.lines = {}

    async def ask(self, path, token=None, body=None, wait=0, method="POST", headers=None):
        """The status and the reply, with the replies that arrived but were treated as lost."""
        request, lost = self._request(method, path, token, body, headers or {}), []
        patience = 30 if self.patient else max(0.5, 4 * self.network.usual)
        while True:
            port, sent = self._choose(), time.time()
            drop = body is not None and self.network.dropping and self.whim.random() < 0.6
            try:
                async with asyncio.timeout(patience + wait):
                    status, head, reply = await self._exchange(port, request, drop)
            except (OSError, asyncio.IncompleteReadError) as error:
                self._hang_up(port)
                if isinstance(error, ConnectionAbortedError):
                    self.network.setbacks["dropped"] += 1
                    continue
                self.network.setbacks["unanswered"] += 1
                self.network.shunned[port] = time.time() + 0.5
                patience = min(2 * patience, 30)
                await asyncio.sleep(0.02)
                continue
            if status == 503 and b"retry-after:" in head.lower():
                self.network.setbacks["503"] += 1
                if self.patient and not wait:
                    self.network.refusals.append((port, sent, time.time()))
                await asyncio.sleep(self.whim.uniform(0.1, 0.4))
            elif status not in (200, 201, 409) and reply.get("code") != "bad_signature":
                raise Surprise(
                    f"{path} answered {status} {reply.get('code')}: {reply.get('detail')}"
                )
            elif drop:
                self.network.setbacks["dropped"] += 1
                lost.append(reply)
            else:
                if not wait:
                    self.network.usual += (min(time.time() - sent, 1) - self.network.usual) / 200
                return status, reply, lost

    async def ask_aside(self, *request):
        """On connections of its own, so that several can be asked at once."""
        with closing(Client(self.network, self.whim, self.patient)) as other:
            return await other.ask(*request)

    def close(self):
        for port in list(self.lines):
            self._hang_up(port)

    def _request(self, method, path, token, body, headers):
        lines = [f"{'GET' if body is None else method} {path} HTTP/1.1", "Host: 127.0.0.1"]
        lines += [f"Authorization: Bearer {token}"] if token else []
        lines += [f"{name}: {value}" for name, value in headers.items()]
        content = b"" if body is None else msgspec.json.encode(body)
        if content:
            lines += ["Content-Type: application/json", f"Content-Length: {len(content)}"]
            if self.network.keys:
                lines.append(f"Idempotency-Key: {self.whim.getrandbits(128):032x}")
        return "\r\n".join([*lines, "", ""]).encode() + content

    def _choose(self):
        now, network = time.time(), self.network
        fit = [port for port in network.ports if network.shunned.get(port, 0) < now]
        return self.whim.choice(fit or network.ports)

    async def _exchange(self, port, request, drop):
        if port not in self.lines or self.lines[port][1].is_closing():
            self.lines[port] = await asyncio.open_connection("127.0.0.1", port)
        reader, writer = self.lines[port]
        writer.write(request)
        if drop and self.whim.random() < 0.5:
            await asyncio.sleep(self.whim.uniform(0, 0.005))
            raise ConnectionAbortedError
        head = await reader.readuntil(b"\r\n\r\n")
        content = await reader.readexactly(int(header(head, b"content-length")))
        return int(head[9:12]), head, msgspec.json.decode(content)

    def _hang_up(self, port):
        if line := self.lines.pop(port, None):
            line[1].transport.abort()
