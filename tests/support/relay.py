"""A proxy in front of a test's server, which loses, refuses or stalls what it is told to."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Relay(ThreadingHTTPServer):
    """Each request takes the next of `faults`, and is passed on whole once there are none.

    "lose" passes it on and drops the reply. `(status, headers)` answers in the server's place.
    A stream can be "cut" in the middle of its second entry, or go "silent" after its first.
    A function may change the reply's body.
    """

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.url = server, f"http://127.0.0.1:{self.server_port}"
        self.faults, self.requests, self.closing = [], [], threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """Clients hang up on streams."""


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        relay, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = relay.faults.pop(0) if relay.faults else None
        relay.requests.append((self.path, self.headers, body))
        if isinstance(fault, tuple):
            return self.begin(*fault)
        headers = dict(self.headers) | {"Accept-Encoding": "identity"}
        with relay.upstream.http.stream(
            self.command, self.path, content=body, headers=headers
        ) as reply:
            if fault == "lose":
                return reply.read()
            self.begin(reply.status_code, {"Content-Type": reply.headers["Content-Type"]})
            sent = b""
            for chunk in reply.iter_bytes():
                if fault not in ("cut", "silent"):
                    self.wfile.write(fault(chunk) if fault else chunk)
                elif len(parts := (sent := sent + chunk).split(b"\n\nid: ")) > 2:
                    first = b"\n\nid: ".join(parts[:2]) + b"\n\n"
                    self.wfile.write(first + b"id: " + parts[2][:40] * (fault == "cut"))
                    return fault == "silent" and relay.closing.wait()
        return None

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    do_GET = do_POST = relay

    def log_message(self, *arguments):
        pass
