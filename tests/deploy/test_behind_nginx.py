import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import redis

from greenroom_service.launch.data_dir import within
from tests.launch.launched import PATIENCE, QUICK_GAME, as_host


def create(client):
    game = client.post("/v1/games", json=QUICK_GAME).raise_for_status().json()
    return game, f"/v1/games/{game['id']}"


def join(client, game, name):
    seat = {"invite": game["invite"], "name": name}
    client.post(f"/v1/games/{game['id']}/seats", json=seat).raise_for_status()


def test_the_redis_configuration_is_durable_and_draws_no_warning(deployment):
    with redis.from_url(deployment.redis_url) as client:
        assert client.config_get("appendonly", "appendfsync", "maxmemory-policy") == {
            "appendonly": "yes",
            "appendfsync": "always",
            "maxmemory-policy": "noeviction",
        }
    assert "Warning" not in deployment.api.stderr.read_text()


def test_the_proxy_holds_no_entry_back_with_gzip_on(deployment):
    client = deployment.client
    game, path = create(client)
    assert client.get(path, headers=as_host(game)).headers["Content-Encoding"] == "gzip"

    with client.stream("GET", f"{path}/stream", headers=as_host(game)) as stream:
        lines = stream.iter_lines()
        assert "id: 1" in lines
        # Nothing more is written until each has arrived, so a buffer would never fill.
        for position, name in enumerate(("Ann", "Bo", "Cy"), start=2):
            join(client, game, name)
            assert f"id: {position}" in lines


def test_a_long_poll_hears_of_a_round_that_the_worker_closed(deployment):
    client = deployment.client
    game, path = create(client)
    for name in ("Ann", "Bo", "Cy"):
        join(client, game, name)
    reply = client.get(f"{path}/log?after=4&wait=60", headers=as_host(game), timeout=PATIENCE)
    assert reply.json()["entries"][0]["by"]["role"] == "timer"


def test_an_etag_still_matches_after_gzip_has_weakened_it(deployment):
    game, path = create(deployment.client)
    etag = deployment.client.get(path, headers=as_host(game)).headers["ETag"]
    again = deployment.client.get(path, headers=as_host(game) | {"If-None-Match": etag})
    assert again.status_code == 304


@pytest.mark.parametrize("path", ["/metrics", "/metrics/", "//metrics", "/%6detrics"])
def test_metrics_are_not_public(deployment, path):
    reply = deployment.client.get(f"http://{deployment.client.base_url.netloc.decode()}{path}")
    assert (reply.status_code, reply.headers["Content-Type"]) == (404, "text/html")  # nginx's own


def test_nginx_refuses_a_huge_body_with_the_apis_own_code(deployment):
    by_api, by_nginx = (
        deployment.client.post("/v1/games", json={"title": "x" * size}) for size in (10**5, 10**7)
    )
    assert by_nginx.status_code == by_api.status_code == 413
    assert by_nginx.headers["Content-Type"] == by_api.headers["Content-Type"]
    assert by_nginx.json()["code"] == by_api.json()["code"]


def test_with_the_api_down_callers_are_told_to_retry_and_no_log_holds_a_ticket(nginx):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = nginx(closed.getsockname()[1])
        reply = proxy.client.get(
            "/v1/games/g/stream?ticket=hunter2", headers={"Referer": "/?ticket=hunter2"}
        )
    assert (reply.status_code, reply.json()["code"]) == (503, "unavailable")
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert reply.headers["Retry-After"] == "1"

    access = proxy.logs / "access.log"
    assert within(PATIENCE, lambda: access.stat().st_size > 0)
    assert json.loads(access.read_text())["path"] == "/v1/games/g/stream"
    assert "hunter2" not in access.read_text() + (proxy.logs / "error.log").read_text()


def test_a_caller_cannot_choose_the_address_that_the_api_sees(nginx):
    seen = []

    class Upstream(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.extend(self.headers.get_all("X-Forwarded-For"))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Upstream) as upstream:
        threading.Thread(target=upstream.handle_request, daemon=True).start()
        nginx(upstream.server_port).client.get("/", headers={"X-Forwarded-For": "127.0.0.9"})
    assert seen == ["127.0.0.1"]
