"""What to try, and playing it out through the same `decide` as the server's."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any

import msgspec

from greenroom_events import records
from greenroom_events.game import commands, lobby
from greenroom_events.game.decide import decide
from greenroom_events.game.play import AnyGame, AnyState, Play
from greenroom_events.log.entry import HOST, By
from greenroom_events.log.messages import Command, Event
from greenroom_events.refusals import Malformed
from greenroom_events.requests.forms import forms
from greenroom_events.requests.reading import Reader
from greenroom_projections.contract import AnyPresenter, Policy
from greenroom_projections.game.bots import seat_view
from greenroom_service.lab.measures import Outcome, outcome


class SeededChance:
    """Plain pseudo-random luck: nobody will ask the lab to prove a roll."""

    def __init__(self, seed: str) -> None:
        self._below = Random(seed).randrange

    def die(self, sides: int) -> int:
        return 1 + self._below(sides)

    def lot(self, candidates: int) -> int:
        return self._below(candidates)

    def secret_lot(self, label: str, candidates: int) -> int:
        return self._below(candidates)

    def proof(self) -> None:
        return None


class Experiment:
    """A table to try. Raises `Malformed` for one that the server would not create."""

    def __init__(
        self,
        presenter: AnyPresenter,
        seats: int,
        preset: str = "standard",
        options: Mapping[str, Any] | None = None,
        policy_names: Sequence[str] = ("sensible",),
        seed: int = 0,
    ) -> None:
        self.presenter = presenter
        self.seed = seed
        self._rules = self.presenter.ruleset
        self._kinds = {kind.__struct_config__.tag: kind for kind in self._rules.commands}
        self._lobby = self._full_lobby(seats, preset, options or {})
        self.terms = self._lobby.game.terms

        known = policies(self.presenter)
        for name in policy_names:
            _require_among("policy", name, list(known))
        if len(policy_names) not in (1, seats):
            detail = f"Give one policy for all, or one for each of the {seats} seats."
            raise Malformed("policy", detail)
        self.policy_names = list(policy_names) * (seats // len(policy_names))
        self._policies = [known[name] for name in self.policy_names]

    def outcomes(self, games: int) -> Iterator[Outcome]:
        return map(self.play, range(games))

    def play(self, number: int) -> Outcome:
        """One game, which depends on the seed and its own number alone."""
        luck = SeededChance(f"dice {self.seed} {number}")
        whim = Random(f"bots {self.seed} {number}")
        bots = [By("bot", seat) for seat in range(len(self._policies))]
        events: list[Event] = []

        def chance(state: AnyState, game: AnyGame) -> SeededChance:
            return luck

        state, by = self._lobby, HOST
        command: Command = commands.Start()
        while True:
            play = Play(self._rules, state, 0, chance)
            decide(play, by, command)
            state, prompt = play.state(), play.game.prompt
            events += play.events
            if prompt is None:
                moves = state.position - self._lobby.position - 1
                return outcome(self.presenter, state, Counter(map(type, events)), moves)
            seat = prompt.waiting_on[0]
            sent = self._policies[seat](seat_view(self.presenter, state, prompt, seat), whim)
            sent.pop("narration", None)
            by = bots[seat]
            command = msgspec.convert(sent, self._kinds[sent["type"]], dec_hook=_any_text)

    def _full_lobby(self, seats: int, preset: str, options: Mapping[str, Any]) -> AnyState:
        rules, form = self._rules, forms(self._rules)
        if not rules.min_seats <= seats <= rules.max_seats:
            detail = f"{rules.title} seats {rules.min_seats} to {rules.max_seats}, not {seats}."
            raise Malformed("seats", detail)
        _require_among("preset", preset, list(rules.presets))
        for name in options:
            _require_among("option", name, rules.options.__struct_fields__)
        asked = {"ruleset": rules.name, "seats": seats, "preset": preset, "options": options}
        body = msgspec.json.encode(asked | {"pace": "untimed", "start": "by_host"})
        request, _ = Reader[Any](form.new_game).read(body)
        create = form.creation(request, [], "lab", "", b"", None)
        state = records.blank(rules, lobby.announcement(create))
        for command in (create, *[commands.AddBot()] * seats):
            _, state = records.write(rules, state, HOST, command, (), 0, b"")
        return state


def policies(presenter: AnyPresenter) -> dict[str, Policy]:
    return {**presenter.policies, **presenter.baselines}


def _require_among(field: str, name: str, known: Sequence[str]) -> None:
    if name not in known:
        raise Malformed(field, f"There is no {field} {name!r}. Choose from {', '.join(known)}.")


def _any_text(kind: type, words: Any) -> Any:
    """Rules never read a text, so one id serves for them all."""
    return kind(0)
