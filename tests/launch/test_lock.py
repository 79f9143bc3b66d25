import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = PYPROJECT["project"]
WANTED = PYPROJECT["dependency-groups"] | {
    "run": PROJECT["dependencies"],
    "dev": PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"],
}


@pytest.mark.parametrize("name", WANTED)
def test_the_lock_pins_what_pyproject_asks_for_and_names_no_host(name):
    lock = (ROOT / "requirements" / f"{name}.txt").read_text()
    pinned = dict(re.findall(r"^(\S+)==(\S+)", lock, re.MULTILINE))
    for wanted in map(Requirement, WANTED[name]):
        version = pinned.get(canonicalize_name(wanted.name))
        assert version and version in wanted.specifier, f"{wanted} is not pinned: use ./run lock"
    assert "://" not in lock
