"""Freezes a release: `python -m tests.frozen.freeze_release NUMBER`, with that release installed.

It writes only the parts that are missing. Never rewrite one to make a test pass.
"""

import sys

from tests.frozen.interface import cli, openapi, python
from tests.frozen.releases import FOLDER, write

PARTS = {"python": python.describe, "cli": cli.describe, "openapi": openapi.describe}


def main(number):
    release = FOLDER / str(int(number))
    release.mkdir(parents=True, exist_ok=True)
    for part, describe in PARTS.items():
        if not (release / f"{part}.json.gz").exists():
            write(release, part, describe())


if __name__ == "__main__":
    main(*sys.argv[1:])
