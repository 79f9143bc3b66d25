"""What a game gets where its `Presenter` says nothing."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import msgspec

from greenroom_events.game.commands import Pass, Roll
from greenroom_events.game.play import AnyGame, AnyRuleset
from greenroom_events.log.messages import Command, Move
from greenroom_projections.forms import Asking, Legal, MayPass, MayRoll, Whim, body_schema, fill


def whole_table(game: AnyGame, table: Any) -> Any:
    return table


def whole_hand(game: AnyGame, table: Any, hand: Any, seat: int) -> Any:
    return hand


def ask_for_a_move(asking: Asking[Any, Any]) -> str:
    prompt = asking.game.prompt
    return f"It is your move: {prompt.phase.replace('_', ' ')}." if prompt else "It is your move."


@dataclass(frozen=True)
class LegalByPhase:
    """An awaited seat may send each of the phase's moves, with any values that its type allows."""

    ruleset: AnyRuleset

    def __call__(self, game: AnyGame, table: Any, hand: Any, seat: int) -> list[Legal]:
        prompt = game.prompt
        if prompt is None or seat not in prompt.waiting_on:
            return []
        commands = self.ruleset.commands.items()
        return [_bare_item(kind)() for kind, phases in commands if prompt.phase in phases]

    @property
    def types(self) -> tuple[type[Legal], ...]:
        return tuple(map(_bare_item, self.ruleset.commands))


@cache
def _bare_item(kind: type[Command]) -> Any:
    if kind in (Roll, Pass):
        return MayRoll if kind is Roll else MayPass
    about = {"__doc__": f"`{kind.__struct_config__.tag}` may be sent."}
    tag = kind.__struct_config__.tag
    return msgspec.defstruct(
        f"May{kind.__name__}", [], bases=(Legal,), tag=tag, namespace=about, module=kind.__module__
    )


@dataclass(frozen=True)
class RandomPolicy:
    """Fills in the form of any move. It can't read a caveat, so it then sends the example."""

    ruleset: AnyRuleset

    def __call__(self, view: Any, whim: Whim) -> dict[str, Any]:
        moves = {k.__struct_config__.tag: k for k in self.ruleset.commands if issubclass(k, Move)}
        item = whim.choice([item for item in view.legal if item.__struct_config__.tag in moves])
        form = item.form(Asking(view.game, view.you, view.table, view.hand))
        schema = body_schema(moves[item.__struct_config__.tag], item, form, view.prompt.id)
        return {**fill(schema, None if form.caveat else whim), **(form.example or {})}
