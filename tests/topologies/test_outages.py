"""While Redis can't take a move, callers get 503, and service returns with nobody's help."""

from contextlib import contextmanager

import pytest

from greenroom_projections.proof.verify import verify
from tests.api.sweep import sweep
from tests.support.client import Table, ok, problem
from tests.support.redis import RedisServer
from tests.support.waiting import eventually
from tests.topologies.playing import await_timeout, persistent, timed_table


@pytest.fixture(scope="module")
def redis(tmp_path_factory, security):
    with RedisServer(tmp_path_factory.mktemp("redis"), security=security) as running:
        yield running


@pytest.fixture(scope="module")
def api(redis, serve):
    return serve(redis.url)


@contextmanager
def away(redis):
    redis.kill()
    try:
        yield
    finally:
        redis.start()


@contextmanager
def setting(redis, name, value):
    redis.client.config_set(name, value)
    try:
        yield
    finally:
        redis.client.config_set(name, 0)


@contextmanager
def read_only(redis):
    with RedisServer(
        redis.folder / "stranger", "--requirepass", "shut", password="shut"
    ) as stranger:
        # It never gets in, so it keeps its data.
        redis.client.replicaof("127.0.0.1", stranger.port)
        try:
            yield
        finally:
            redis.client.replicaof("NO", "ONE")


OUTAGES = {
    "away": away,
    "frozen": RedisServer.frozen,
    "full": lambda redis: setting(redis, "maxmemory", 1),
    "read-only": read_only,
    "short of replicas": lambda redis: setting(redis, "min-replicas-to-write", 1),
}


@pytest.mark.parametrize("outage", OUTAGES)
def test_callers_get_503_and_then_everything_works_again(redis, api, outage):
    table, processes = Table(persistent(api), "tragedy", 2), api.children()
    position = table.view()["position"]
    timed = timed_table(persistent(api))
    command = {"type": "narrate", "narration": "Only once"}
    headers = table.headers(0) | {"Idempotency-Key": "again"}
    with OUTAGES[outage](redis):
        for reply in (
            api.http.post(f"{table.path}/commands", json=command, headers=headers),
            api.http.post("/v1/games", json={"ruleset": "quest", "seats": 3}),
            api.http.get("/readyz"),
        ):
            assert (problem(reply, 503), reply.headers["Retry-After"]) == ("unavailable", "1")
        assert api.http.get("/healthz").status_code == 200
    eventually(lambda: api.http.get("/readyz").status_code == 200)
    assert ok(table.post(0, command, "again"))["position"] == position + 1
    assert table.view()["position"] == position + 1
    assert verify(table.get(0, "/export").content).sound
    await_timeout(timed)
    assert api.children() == processes


def test_as_memory_runs_out_new_games_go_first_then_moves_and_never_reads(redis, api):
    def create(key):
        game = {"ruleset": "quest", "seats": 3}
        return api.http.post("/v1/games", json=game, headers={"Idempotency-Key": key * 32})

    def reads():
        return {asked: reply.status_code for asked, reply in sweep(table, 0).items()}

    eventually(lambda: api.http.get("/readyz").status_code == 200)
    table, made = Table(api, "tragedy", 2), ok(create("a"), 201)
    narration = {"type": "narrate", "narration": "Still here"}
    redis.client.setrange("gr:padding", 30_000_000, "x")  # so that buffers hardly count
    used = redis.client.info("memory")["used_memory"]
    with setting(redis, "maxmemory", int(used / 0.9)):
        assert problem(create("b"), 503) == "unavailable"
        assert "memory is nearly full" in create("b").json()["detail"]
        assert ok(create("a"), 201) == made
        ok(table.post(0, narration))
        ok(api.http.get("/readyz"))
    view, log, statuses = table.view(0), table.log(), reads()
    with setting(redis, "maxmemory", int(used * 0.9)):
        for refused in (create("b"), table.post(0, narration)):
            assert problem(refused, 503) == "unavailable"
            assert "memory is full" in refused.json()["detail"]
        assert (table.view(0), table.log(), reads()) == (view, log, statuses)
        assert verify(table.get(0, "/export").content).sound
        redis.client.delete("gr:padding")
        ok(create("b"), 201)


def test_workers_write_nothing_to_a_full_redis(redis, api):
    timed = timed_table(persistent(api))
    with setting(redis, "maxmemory", 1):
        redis.client.config_resetstat()

        def calls(command, outcome):
            return redis.client.info("commandstats").get(f"cmdstat_{command}", {}).get(outcome, 0)

        eventually(
            lambda: calls("evalsha", "rejected_calls") + calls("evalsha", "failed_calls") > 150
        )
        assert calls("zadd", "calls") == 0
    await_timeout(timed)
