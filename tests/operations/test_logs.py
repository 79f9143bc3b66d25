import json
import logging
import os
import re
import resource
import subprocess
import sys
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from greenroom_service.monitoring import logs
from tests.api.wire import connect
from tests.operations.stored import damage, log_lines, logged
from tests.support.client import Table, ok, problem
from tests.support.server import SECRET, Server
from tests.support.waiting import eventually

OURS = re.compile("[0-9a-f]{16}")


def test_a_request_has_one_line_under_the_id_that_its_reply_carries(site):
    table = Table(site, "quest", 3)
    reply = table.post(0, {"type": "resume"})
    (line,) = logged(site, reply)
    assert line.pop("microseconds") > 0
    assert line.pop("pid") in site.children()
    assert line == {
        "time": reply.headers["Server-Time"],
        "level": "info",
        "logger": "http",
        "message": "request",
        "request_id": reply.headers["X-Request-Id"],
        "route": "send_command",
        "game": table.id,
        "status": 409,
        "code": "not_paused",
    }


def test_an_error_is_logged_under_its_requests_id(site, emptied):
    table = Table(site, "quest", 3)
    damage(emptied, table)
    reply = table.get(0)
    assert problem(reply, 500) == "game_damaged"
    error, request = logged(site, reply)
    assert (error["level"], request["level"]) == ("error", "warning")
    assert table.id in error["message"]


def test_a_clients_own_id_is_kept(site):
    id = str(uuid.uuid4())
    reply = site.http.get("/nowhere", headers={"X-Request-Id": id})
    assert reply.headers["X-Request-Id"] == logged(site, reply)[0]["request_id"] == id


@pytest.mark.parametrize("id", ["", "x" * 65, 'a","level":"b', "%s", "é", "a b", "whsec_abc"])
def test_an_id_that_could_do_harm_is_replaced(site, id):
    reply = site.http.get("/v1/rulesets", headers={"X-Request-Id": id.encode()})
    assert OURS.fullmatch(reply.headers["X-Request-Id"])


def test_at_its_most_talkative_the_log_holds_no_credential_and_no_text(tmp_path, spare):
    spare.client.config_set("requirepass", "swordfish")
    url = spare.url.replace("//", "//:swordfish@")
    with Server(tmp_path, url, log_level="debug") as server:
        table, key = Table(server, "tragedy", 3), str(uuid.uuid4())
        ticket = ok(server.http.post(f"{table.path}/tickets", headers=table.headers(0)), 201)
        with table.stream(None, ticket=ticket["ticket"]) as stream:
            next(stream)
        table.send(0, "narrate", narration="Zanzibar")
        table.post(0, {"type": "Zanzibar", "Zanzibar": "Zanzibar"})
        credentials = [*table.tokens.values(), table.invite, ticket["ticket"], key]
        for credential in credentials:
            headers = table.headers(0) | {"X-Request-Id": credential, "Idempotency-Key": key}
            server.http.get(f"/v1/games/{credential}", params={"user": "Zanzibar"}, headers=headers)
            server.http.get(f"/{credential}")
        table.play()
        spare.kill()
        assert table.get(0).status_code == 503
        server.stop()

    assert {"get_stream", "get_health", "none"} <= {x.get("route") for x in log_lines(server)}
    assert 503 in [line.get("status") for line in log_lines(server)]
    assert "did not stop" not in server.output
    for private in [*credentials, SECRET, "swordfish", "Zanzibar", "North", "Nobody"]:
        assert private not in server.output


def test_each_process_says_once_that_it_is_out_of_file_descriptors(tmp_path, spare):
    def complaints():
        lines = log_lines(server)
        return sorted(x["pid"] for x in lines if "out of file descriptors" in x["message"])

    with Server(tmp_path, spare.url) as server:
        (api,), (worker,) = server.pids("api"), server.pids("worker")
        eventually(lambda: spare.client.scard("rq:workers"))  # it has started
        resource.prlimit(worker, resource.RLIMIT_NOFILE, (3, 3))
        resource.prlimit(api, resource.RLIMIT_NOFILE, (64, 64))
        with ExitStack() as held:
            for _ in range(64):
                held.enter_context(connect(server))
            eventually(lambda: complaints() == sorted([api, worker]))
        eventually(lambda: len(list(Path(f"/proc/{api}/fd").iterdir())) < 50)
        ok(server.http.get("/readyz"))
        assert complaints() == sorted([api, worker])
        assert "This process may have 64: raise `ulimit -n`" in server.output


def test_a_traceback_names_the_code_and_quotes_no_data():
    words = "Zanz" + "ibar"
    try:
        try:
            int(words)
        except ValueError as error:
            raise ExceptionGroup("tasks", [KeyError(words), error]) from None
    except ExceptionGroup as error:
        message = "at redis://:swordfish@host, with gr_player.0.2.ab.cdef\n%s"
        record = logging.LogRecord("rq", 40, "", 0, message, (words,), (None, error, None))
    line = json.loads(logs.line(record))
    assert line["message"] == "at redis://[hidden] with [hidden]"
    assert all(part in line["error"] for part in ("KeyError", "ValueError", "int(words)"))
    assert words not in line["error"]


def test_a_reader_that_stalls_costs_lines_and_is_told_how_many():
    reading, writing = os.pipe()
    backlog, line = logs.Backlog(writing), b"x" * 1023
    for _ in range(200):  # nothing is reading, so a write that waited would never return
        backlog.handle(logging.makeLogRecord({"lines": (line + b"\n") * 64}))
    with os.fdopen(reading, "rb") as pipe, ThreadPoolExecutor() as threads:
        heard = threads.submit(pipe.read)
        backlog.flush(seconds=60)
        os.close(writing)
        lines = heard.result().splitlines()
    notices = [json.loads(other)["message"] for other in lines if other != line]
    dropped = sum(int(re.match(r"dropped (\d+) lines", notice)[1]) for notice in notices)
    assert dropped > 0
    assert lines.count(line) == 200 * 64 - dropped


WRITER = """
import logging, sys
from greenroom_service.monitoring.logs import log_lines, start_logging
start_logging("info")
print("ready", flush=True)
input()
for _ in range(20):
    log_lines((sys.argv[1] * 299 + "\\n").encode() * 500)
logging.root.handlers[0].flush(seconds=float(sys.argv[2]))
"""


def test_a_reader_that_stalls_does_not_keep_a_process_from_ending():
    reading, writing = os.pipe()
    with os.fdopen(reading), os.fdopen(writing, "w") as unread:
        argv = [sys.executable, "-c", WRITER, "a", "0"]
        subprocess.run(argv, input=b"\n", stderr=unread, timeout=60, check=True)


def test_processes_that_share_a_pipe_never_mix_their_lines():
    reading, writing = os.pipe()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": writing}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, x, "60"], **pipes) for x in "ab"]
    os.close(writing)
    assert [writer.stdout.readline() for writer in writers] == [b"ready\n"] * 2
    for writer in writers:
        os.write(writer.stdin.fileno(), b"\n")
    with os.fdopen(reading, "rb") as pipe:
        assert Counter(pipe.read().split()) == {b"a" * 299: 10_000, b"b" * 299: 10_000}
    for writer in writers:
        writer.communicate()
