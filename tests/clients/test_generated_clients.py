"""Clients that outsiders' tools generate from openapi/ play both games, now and after upgrades."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clients.later_release import later_release

HERE = Path(__file__).parent
SCHEMA = HERE.parents[1] / "openapi" / "openapi.json"


def run(*command, cwd):
    """Everything that it printed."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [*map(str, command)],
        cwd=cwd,
        env=os.environ | {"PATH": path, "NO_COLOR": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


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
    both = {"status": "ended", "faces": [2, 1], "later_events": False, "refused": "game_ended"}
    assert play(server.url) == {
        "quest": both | {"reason": "clock", "now": "6 Keys, pair 0", "first": "6 Keys, pair 0"},
        "tragedy": both
        | {"reason": "resolved", "now": "The Queen, 2 Life", "first": "nobody, 2 Life"},
    }


def test_it_survives_fields_values_events_and_games_that_are_added_later(play, server):
    with later_release(server) as url:
        seen = play(url)
    both = {
        "status": "later_ended",
        "first": "a new game of 3",
        "faces": [2, 1],
        "later_events": True,
        "refused": "later_game_ended",
    }
    assert seen == {
        "quest": both | {"reason": "later_clock", "now": "6 Keys, pair 0"},
        "tragedy": both | {"reason": "later_resolved", "now": "The Queen, 2 Life"},
    }


def test_the_lock_pins_every_package_and_names_no_registry():
    packages = json.loads((HERE / "typescript" / "package-lock.json").read_text())["packages"]
    del packages[""]
    assert packages
    assert all("integrity" in one and "resolved" not in one for one in packages.values())
