"""Running a generated client, and what each one must report of its two games."""

import os
import subprocess
import sys
from pathlib import Path

_BOTH = {"status": "ended", "faces": [2, 1], "later_events": False, "refused": "game_ended"}
SEEN = {
    "quest": _BOTH | {"reason": "clock", "now": "6 Keys, pair 0", "first": "6 Keys, pair 0"},
    "tragedy": _BOTH
    | {"reason": "resolved", "now": "The Queen, 2 Life", "first": "nobody, 2 Life"},
}
_LATER = {
    "status": "later_ended",
    "first": "a new game of 3",
    "later_events": True,
    "refused": "later_game_ended",
}
SEEN_LATER = {
    "quest": SEEN["quest"] | _LATER | {"reason": "later_clock"},
    "tragedy": SEEN["tragedy"] | _LATER | {"reason": "later_resolved"},
}


def run(*command, cwd, **variables):
    """Everything that it printed."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [*map(str, command)],
        cwd=cwd,
        env=os.environ | {"PATH": path, "NO_COLOR": "1"} | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr
