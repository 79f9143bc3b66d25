"""A game as one caller sees it, built up from what they may know."""

from typing import Any

from greenroom_events.game.play import AnyGame, AnyState
from greenroom_events.game.state import Hold, Prompt, Result
from greenroom_events.log.entry import By
from greenroom_events.log.messages import Value
from greenroom_events.log.values import Text
from greenroom_projections.contract import AnyPresenter, Legal
from greenroom_projections.game.legal import shared_legal


class SeatShown(Value):
    """`bot` is the bot's policy. `missed` counts the prompts in a row that ran out."""

    seat: int
    name: Text
    player: int
    bot: str | None
    left: bool
    missed: int
    abandons: bool


class SceneShown(Value):
    """A scene still owed. Tell it with `narrate`."""

    id: int
    seat: int
    kind: str
    cause: int | None


class View(Value):
    """A game as the caller may see it. It is all that a client needs in order to play."""

    id: str
    ruleset: str
    title: Text | None
    status: str
    position: int
    sandbox: bool
    role: str
    you: int | None
    seat_count: int
    seats: list[SeatShown]
    start: str
    preset: str
    options: dict[str, Any]
    pace: str
    timers: dict[str, int | None]
    prompt: Prompt | None
    pause: Hold | None
    legal: list[Legal]
    table: Any
    hand: Any
    result: Result | None


def view(presenter: AnyPresenter, state: AnyState, by: By) -> View:
    game, terms, seat = state.game, state.game.terms, by.seat
    hand, legal = None, []
    # In a past view the caller's seat may not have been taken yet.
    if seat is None or game.seat(seat):
        legal = shared_legal(state, by)
    if seat is not None:
        hand = presenter.hand(game, state.table, state.hands[seat], seat)
        if game.status == "playing":
            legal = presenter.legal(game, state.table, state.hands[seat], seat) + legal
    return View(
        game.created.game,
        game.created.ruleset,
        game.title,
        game.status,
        state.position,
        game.created.script is not None,
        by.role,
        seat,
        game.created.seats,
        [
            SeatShown(s.seat, s.name, s.player, s.bot, s.left, s.missed, s.abandons)
            for s in game.seats
        ],
        game.created.start,
        terms.preset,
        terms.options,
        terms.pace,
        terms.timers,
        game.prompt,
        game.hold,
        legal,
        presenter.table(game, state.table),
        hand,
        game.result,
    )


def owed_scenes(game: AnyGame) -> list[SceneShown]:
    return [SceneShown(s.id, s.seat, s.kind, s.cause) for s in game.scenes if s.narration is None]
