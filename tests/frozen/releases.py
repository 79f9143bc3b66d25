"""What each release promised, in a folder of its own under `releases/`."""

import gzip
import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "releases"
BACKUP = "backup.jsonl.gz"
RELEASES = sorted(FOLDER.glob("*/"), key=lambda release: int(release.name))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def read(release, part):
    return json.loads(gzip.decompress((release / f"{part}.json.gz").read_bytes()))


def write(release, part, value):
    text = json.dumps(value, indent=1, ensure_ascii=False) + "\n"
    with (release / f"{part}.json.gz").open("xb") as file:
        file.write(gzip.compress(text.encode(), mtime=0))
