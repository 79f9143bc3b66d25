"""The events that all games share, in plain words."""

import json
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from greenroom_events.game import events as e
from greenroom_projections.contract import AnyPresenter, Line, Moment
from greenroom_projections.game.texts import timestamp

AnyMoment = Moment[Any, Any]

ENDINGS = {
    "abandoned": "The game is abandoned.",
    "void": "The game is void, and nobody wins.",
    "too_long": "The game ends, because its log is full.",
}
PAUSES = {
    "table": "The game is paused. The log does not say who asked.",
    "arbiter": "The arbiter pauses the game.",
    "idle": "Everyone has let two prompts run out, so the game pauses itself.",
}


def shared_line(presenter: AnyPresenter, event: e.SharedEvent, moment: AnyMoment) -> Line:
    player = moment.player
    match event:
        case e.TimedOut():
            late = f"Time ran out for {listed(map(player, event.seats))} in the {event.phase} phase"
            return Line(f"{late}, at {timestamp(event.deadline)}.", presenter.timeout_rule or None)
        case e.GameEnded():
            return _ending(presenter, event, moment)
        case e.PlayerJoined():
            name = moment.words(event.name)
            if moment.game.status == "lobby":
                return Line(f"{name} takes seat {event.seat}.")
            return Line(f"{name} takes over from {player(event.seat)}.", in_story=True)
        case e.PlayerLeft() if event.removed:
            return Line(f"The host removes {player(event.seat)} from seat {event.seat}.")
        case e.PlayerLeft():
            return Line(f"{player(event.seat)} leaves.", in_story=moment.game.status != "lobby")
        case e.RulingAdded():
            about = "" if event.position is None else f" on entry {event.position}"
            ruling = _closing_quote(moment.words(event.reason))
            return Line(f"The arbiter rules{about}: {ruling}", in_story=True)
        case e.GameCreated():
            kind = "game" if event.script is None else "sandbox game, with scripted dice,"
            return Line(
                f"A {kind} of {presenter.ruleset.title} is created for {event.seats} players. "
                "The server commits to the seed of its dice."
            )
    text = _clock(event, moment) or _table(event, moment)
    if (reason := getattr(event, "reason", None)) is not None:
        text += f" The reason given is: {_closing_quote(moment.words(reason))}"
    return Line(text, in_story=type(event) is e.GameVoided)


def listed(names: Iterable[str]) -> str:
    *first, last = [*names] or ["nobody"]
    return f"{', '.join(first)} and {last}" if first else last


def duration(milliseconds: int) -> str:
    """Exact, because a dispute can turn on a millisecond."""
    minutes, rest = divmod(milliseconds, 60_000)
    parts = (minutes // 1440, "d"), (minutes // 60 % 24, "h"), (minutes % 60, "min")
    words = [f"{count} {unit}" for count, unit in parts if count]
    return " ".join([*words, f"{rest / 1000:g} s"] if rest or not words else words)


def _ending(presenter: AnyPresenter, event: e.GameEnded, moment: AnyMoment) -> Line:
    line = presenter.endings.get(event.reason) or Line(ENDINGS.get(event.reason, "The game ends."))
    text = line.text
    if event.winners:
        verb = "wins" if len(event.winners) == 1 else "share the win"
        text += f" {listed(map(moment.player, event.winners))} {verb}."
    return replace(line, text=text, in_story=True, heading=line.heading or "The end")


def _clock(event: e.SharedEvent, moment: AnyMoment) -> str | None:
    match event:
        case e.PromptOpened():
            awaited = listed(map(moment.player, event.waiting_on))
            return f"The {event.phase} phase opens for {awaited}, {_until(event.deadline)}."
        case e.WaitingChanged():
            return f"The game now waits for {listed(map(moment.player, event.waiting_on))}."
        case e.Paused() if event.milliseconds_left is None:
            return PAUSES[event.kind]
        case e.Paused(milliseconds_left=int(left)):
            return f"{PAUSES[event.kind]} The clock stops with {duration(left)} left."
        case e.Resumed():
            return f"Play resumes, {_until(event.deadline)}."
        case e.DeadlineExtended():
            later = "" if event.deadline is None else f", to {timestamp(event.deadline)}"
            return f"The arbiter extends the deadline by {duration(1000 * event.seconds)}{later}."
    return None


def _table(event: e.SharedEvent, moment: AnyMoment) -> str:
    player = moment.player
    match event:
        case e.Narrated(seat=None):
            return f"The narration is: “{moment.words(event.narration)}”"
        case e.Narrated(seat=int(seat)):
            verb = "narrates" if event.scene is None else f"tells scene {event.scene}"
            return f"{player(seat)} {verb}: “{moment.words(event.narration)}”"
        case e.SceneOwed():
            return f"{player(event.seat)} owes the {event.kind} scene (scene {event.scene})."
        case e.TermsSet():
            terms = event.terms
            changes = [_override(terms, name) for name in terms.overrides]
            changed = f", with {listed(changes)}" if changes else ""
            return f"The terms are the {terms.preset} preset at the {terms.pace} pace{changed}."
        case e.GameStarted():
            return "The game starts. Its dice now depend on the players' entropy too."
        case e.SeatOpened():
            return f"The host offers {player(event.seat)}'s seat to a substitute."
        case e.SeatReturned():
            return f"{player(event.seat)} is back in play."
        case e.TokenRotated():
            return f"{'The host' if event.seat is None else player(event.seat)} takes a new token."
        case e.InviteReplaced():
            return "The host replaces the invite."
        case e.TextErased() if event.player is None:
            return f"Text {listed(map(str, event.texts))} is erased."
        case e.TextErased():
            seats = {seat.player: f"the player in seat {seat.seat}" for seat in moment.game.seats}
            whose = seats.get(event.player or 0, f"a former player (number {event.player})")
            return f"The name and texts of {whose} are erased, {len(event.texts)} in all."
        case e.ArbiterAppointed() if event.new_token:
            return "An arbiter is appointed."
        case e.ArbiterAppointed():
            return "The arbiter's token is issued again."
        case e.ArbiterLooked():
            return "The arbiter looks at the game's secrets, and can see them from now on."
        case e.GameVoided():
            return "The arbiter voids the game."
        case e.AbandonVoted():
            votes = f"{event.votes} of the {event.needed} votes needed"
            return f"{player(event.seat)} votes to abandon the game, which makes {votes}."
    raise TypeError(f"no words for {type(event).__name__}")


def _closing_quote(words: str) -> str:
    """A quotation that ends its sentence, since the transcript runs sentences together."""
    return f"“{words}”" if words.endswith((".", "!", "?", "…", "。")) else f"“{words}”."


def _override(terms: e.Terms, name: str) -> str:
    group, _, field = name.partition(".")
    if group == "options":
        return f"{field} set to {json.dumps(terms.options[field])}"
    seconds = terms.timers[field]
    return f"{duration(1000 * seconds) if seconds else 'no time limit'} for the {field} phase"


def _until(deadline: int | None) -> str:
    return "with no deadline" if deadline is None else f"until {timestamp(deadline)}"
