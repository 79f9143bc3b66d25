"""A webhook receiver on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.waiting import eventually


class Received(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def id(self):
        return self.headers["webhook-id"]

    @property
    def type(self):
        return json.loads(self.body)["type"]

    @property
    def data(self):
        return json.loads(self.body)["data"]


class Receiver:
    """`with Receiver() as receiver`, then PUT /v1/app/webhook with `{"url": receiver.url}`.

    Every request goes in `received`, and is answered with `status` and `headers`. After `hold()`
    none is answered until `release()`. `answer`, if set, is given the handler and replies itself.
    """

    def __init__(self, status=204, tls=None):
        self.status, self.headers, self.answer = status, {}, None
        self.received = []
        self._open = threading.Event()
        self._open.set()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.receiver = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.port}/hooks"

    def hold(self):
        self._open.clear()

    def release(self):
        self._open.set()

    def of(self, type, game=None):
        """What has come of one type, repeats included."""
        found = [message for message in list(self.received) if message.type == type]
        return [message for message in found if game in (None, message.data["game"])]

    def wait_for(self, type, game=None, count=1, seconds=60):
        """The first copy of each message, once that many different ones have come."""

        def enough():
            distinct = {}
            for message in self.of(type, game):
                distinct.setdefault(message.id, message)
            return len(distinct) >= count and list(distinct.values())

        return eventually(enough, seconds)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.release()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        length = int(self.headers["content-length"])
        body = self.rfile.read(length)
        if len(body) < length:  # the sender was killed
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        # Whoever sees the request may then change how later ones are answered.
        status, extra, answer = receiver.status, receiver.headers, receiver.answer
        receiver.received.append(Received(self.path, headers, body))
        receiver._open.wait()
        with suppress(OSError):
            if answer:
                answer(self)
                return
            self.send_response(status)
            for name, value in {"Content-Length": "0", **extra}.items():
                self.send_header(name, value)
            self.end_headers()

    def log_message(self, *arguments):
        pass
