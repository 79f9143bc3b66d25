"""Clients that outsiders' tools generate from openapi/ play both games, now and after upgrades."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.clients.later_release import later_release
from tests.clients.playing import SEEN, SEEN_LATER, run

HERE = Path(__file__).parent
SCHEMA = HERE.parents[1] / "openapi" / "openapi.json"


def typescript(folder):
    shutil.copytree(HERE / "typescript", folder, dirs_exist_ok=True)
    run("npm", "ci", "--prefer-offline", "--ignore-scripts", cwd=folder)
    said = run("node_modules/.bin/openapi-typescript", SCHEMA, "-o", "greenroom.d.ts", cwd=folder)
    assert len(said.strip().splitlines()) == 2, said  # its version, and the file that it wrote
    assert run("node_modules/.bin/tsc", cwd=folder) == ""
    return "node", "play.js"


def python(folder):
    shutil.copy(HERE / "python" / "play.py", folder)
    where = "--path", SCHEMA, "--meta", "none", "--output-path", "greenroom_client"
    said = run("openapi-python-client", "generate", *where, "--fail-on-warning", cwd=folder)
    assert said.strip() == "Generating greenroom_client"
    return sys.executable, "-W", "error", "-W", "ignore::ResourceWarning", "play.py"


@pytest.fixture(scope="module", params=[typescript, python])
def play(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    command = request.param(folder)
    return lambda url: json.loads(run(*command, url, cwd=folder))


def test_it_plays_both_games_to_the_end(play, server):
    assert play(server.url) == SEEN


def test_it_survives_fields_values_events_and_games_that_are_added_later(play, server):
    with later_release(server) as url:
        assert play(url) == SEEN_LATER


def test_the_lock_pins_every_package_and_names_no_registry():
    packages = json.loads((HERE / "typescript" / "package-lock.json").read_text())["packages"]
    del packages[""]
    assert packages
    assert all("integrity" in one and "resolved" not in one for one in packages.values())
