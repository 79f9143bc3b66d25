"""Writes the frozen exports: `python -m tests.frozen.freeze_exports`.

They stand for games that people have already played, so a release must never rewrite them to
make a test pass. It writes only those that are missing; add new ones under new names.
Run it when a version of the rules is released, and not while that may still change.
"""

import json
from pathlib import Path

from greenroom_projections.offline import OfflineGame
from greenroom_projections.presenters import PRESENTERS
from tests.support.exports import eventful, exported, play

FOLDER = Path(__file__).parent / "exports"


def games():
    """Each game's name, the game, and whose export it is."""
    for name, presenter in PRESENTERS.items():
        stem = f"{name}-{presenter.ruleset.version}"
        yield f"{stem}-under-way", eventful(presenter, seed=1), "arbiter"
        brief = eventful(presenter, seed=2, preset="short" if name == "quest" else "standard")
        yield f"{stem}-ended", play(brief, seed=2, timeouts=0.1), 0
        sandbox = OfflineGame(presenter, 4, dice=[6, 1, 20], seed=3)
        play(sandbox, lambda game: game.state.table.turn == 6, seed=3, policy="random")
        yield f"{stem}-sandbox-as-seat-0", sandbox, 0


def main():
    FOLDER.mkdir(exist_ok=True)
    for name, game, who in games():
        export = FOLDER / f"{name}.json"
        if not export.exists():
            export.write_bytes(exported(game, who) + b"\n")
            # What an export leaves out, but a server would have: for folding and playing on.
            view = {field: game.view()[field] for field in ("status", "prompt", "table", "result")}
            kept = json.dumps({"seed": game.seed.hex(), "view": view}, ensure_ascii=False)
            export.with_suffix(".expected").write_text(kept + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
