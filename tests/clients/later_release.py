"""A proxy that makes the server look like a later release, with more in every reply."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

_OPEN_SETS = {"phase", "status", "reason", "role", "code", "kind", "preset", "pace", "start"}
_MAPS = {"timers", "presets", "paces", "orders"}
NEW_MEMBER = {"type": "added_later", "seat": "not even a number"}


def later(value, member, field=None):
    if isinstance(value, dict):
        # A ruleset's `options` is a map too, of schemas.
        is_map = field in _MAPS or (field == "options" and dict in map(type, value.values()))
        if is_map:
            return value
        return {key: later(item, member, key) for key, item in value.items()} | {"added_later": [1]}
    if isinstance(value, list):
        return [member] * (field in ("events", "legal")) + [later(item, member) for item in value]
    return f"later_{value}" if field in _OPEN_SETS and isinstance(value, str) else value


@contextmanager
def later_release(server, member=NEW_MEMBER):
    """Yields its URL. A past view, asked for with `at`, is one of a game that is new too."""

    class Proxy(BaseHTTPRequestHandler):
        # Java's client reuses a connection even after a reply in HTTP/1.0.
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = server.http.request(
                self.command, self.path, content=body, headers=dict(self.headers)
            )
            content = reply.content
            if "json" in reply.headers["Content-Type"]:
                value = later(reply.json(), member)
                if "?at=" in self.path:
                    value |= {"ruleset": "heist", "options": {}, "table": {"vault": 3}, "hand": {}}
                content = json.dumps(value).encode()
            self.send_response(reply.status_code)
            self.send_header("Content-Type", reply.headers["Content-Type"])
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = relay

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()
