"""Playing whole games by their forms alone, as a client that knows no rules would."""

from collections.abc import Callable
from random import Random
from typing import Any

from greenroom_events.game.state import Prompt
from greenroom_events.refusals import Refused
from greenroom_projections.contract import AnyPresenter
from greenroom_projections.offline import OfflineGame, Who
from greenroom_service.conformance.filling import filled

LONGEST = 20_000  # entries, after which a game is taken to be endless
TIMEOUTS = 0.04


class Failure(Exception):
    """What a game did that it must not."""


def require(holds: object, complaint: str, game: OfflineGame) -> None:
    if not holds:
        seats = game.state.game.created.seats
        raise Failure(f"At entry {game.state.position} of a game for {seats}: {complaint}")


def own_moves(game: OfflineGame, seat: int) -> list[dict[str, Any]]:
    """The forms for the game's own commands."""
    tags = {kind.__struct_config__.tag for kind in game.ruleset.commands}
    return [move for move in game.moves(seat)["moves"] if move["type"] in tags]


def send_form(game: OfflineGame, who: Who, move: dict[str, Any], random: Random) -> None:
    """Sends it filled at random, or its example if that falls foul of the form's `description`."""
    body = filled(move, random)
    try:
        game.post(who, body)
    except Refused as refused:
        complaint = f"{body!a:.200} fits its form, but is refused: {refused.detail}"
        require("description" in move["schema"], complaint, game)
        send_example(game, who, move)


def send_example(game: OfflineGame, who: Who, move: dict[str, Any]) -> None:
    try:
        game.post(who, move["example"])
    except Refused as refused:
        require(False, f"the example for `{move['type']}` is refused: {refused.detail}", game)


def open_prompt(game: OfflineGame) -> Prompt | None:
    """None once the game has ended. A game that has paused itself is resumed."""
    require(game.state.position < LONGEST, "it has still not ended.", game)
    if game.state.game.status == "paused":
        game.send("host", "resume")
    return game.state.game.prompt


def played(
    presenter: AnyPresenter, seats: int, seed: int, look: Callable[[OfflineGame], None]
) -> OfflineGame:
    """A whole game, which is shown to `look` before each move. Seeds take the presets in turn."""
    random, presets = Random(f"{seats} {seed}"), list(presenter.ruleset.presets)
    game = OfflineGame(presenter, seats, seed=seed, preset=presets[(seats + seed) % len(presets)])
    while prompt := open_prompt(game):
        look(game)
        require(prompt.waiting_on, "the prompt waits for nobody.", game)
        if random.random() < TIMEOUTS:
            game.time_out()
            continue
        seat = random.choice(prompt.waiting_on)
        moves = own_moves(game, seat)
        require(moves, f"seat {seat} is awaited, but has no legal move.", game)
        send_form(game, seat, random.choice(moves), random)
    return game
