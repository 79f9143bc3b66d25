"""Finding Redis, among stand-ins that only say their version."""

import pytest

from greenroom_service.launch.redis_program import Build, find_redis_server
from greenroom_service.settings import StartupError

FETCHES = """/bin/mkdir -p "$4/bin"
echo '#!/bin/sh\necho Redis server v=8.0.1' > "$4/bin/redis-server"
/bin/chmod +x "$4/bin/redis-server"
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
    monkeypatch.delenv("CONDA_EXE", raising=False)
    monkeypatch.delenv("MAMBA_EXE", raising=False)

    def write(name, script=""):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
        return tmp_path / name

    return write


def test_an_old_redis_is_passed_over_for_valkey(install):
    old = install("redis-server", "echo Redis server v=6.2.14")
    with pytest.raises(StartupError, match=f"{old} is not Redis 7 or later"):
        find_redis_server()
    valkey = install("valkey-server", "echo Valkey server v=10.0.0")
    assert find_redis_server() == valkey


def test_a_build_that_can_read_the_files_is_preferred(install):
    redis = install("redis-server", "echo Redis server v=7.0.15")
    valkey = install("valkey-server", "echo Valkey server v=9.0.1")
    assert find_redis_server(Build("Valkey", (9, 0, 3))) == valkey
    assert find_redis_server(Build("Redis", (7, 0, 2))) == redis
    assert find_redis_server(Build("Redis", (8, 0, 0))) == redis


@pytest.mark.parametrize("tool", ["micromamba", "conda"])
def test_conda_forges_is_fetched_once_and_announced(install, tmp_path, capsys, tool):
    install(tool, FETCHES)
    fetched = tmp_path / "my cache/greenroom/redis/bin/redis-server"
    assert find_redis_server() == fetched
    assert "installing conda-forge's" in capsys.readouterr().err
    assert find_redis_server() == fetched
    assert capsys.readouterr().err == ""


def test_a_failed_fetch_names_its_log_and_the_command_to_run(install, tmp_path):
    install("micromamba", "echo offline; exit 1")
    install("brew")
    with pytest.raises(StartupError, match=r"redis\.log\): run `brew install redis`"):
        find_redis_server()
    assert (tmp_path / "my cache/greenroom/redis.log").read_text() == "offline\n"
