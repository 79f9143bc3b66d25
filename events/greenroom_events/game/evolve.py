"""How shared events change a game. Nothing here judges, so a replay outlives any rule."""

from typing import Any

import msgspec
from msgspec.structs import replace

from greenroom_events.game import events as e
from greenroom_events.game.state import ERASED, Game, Hold, O, Prompt, Result, Scene, Seat
from greenroom_events.log.values import Instant


def evolve(game: Game[O], event: e.SharedEvent, position: int) -> Game[O]:
    match event:
        case e.WaitingChanged():
            return replace(game, prompt=replace(_prompt(game), waiting_on=event.waiting_on))
        case e.PromptOpened():
            prompt = Prompt(event.prompt, event.phase, event.waiting_on, event.deadline)
            return replace(game, prompt=prompt, pauses=0)
        case e.Narrated():
            return game if event.scene is None else _tell(game, event.scene, event)
        case e.SceneOwed():
            scene = Scene(event.scene, event.seat, event.kind, event.cause)
            return replace(game, scenes=(*game.scenes, scene))
        case e.TimedOut():
            seats = tuple(
                replace(s, missed=s.missed + 1, idle=s.idle + 1) if s.seat in event.seats else s
                for s in game.seats
            )
            return replace(game, seats=seats)
        case e.SeatReturned():
            return _change(game, event.seat, missed=0, idle=0, abandons=False)
        case e.GameCreated():
            return replace(game, created=event)
        case e.TermsSet():
            options = msgspec.convert(event.terms.options, type(game.options))
            return replace(game, title=event.title, terms=event.terms, options=options)
        case e.PlayerJoined():
            return _seat(game, event, position)
        case e.PlayerLeft() if game.status == "lobby":
            return replace(game, seats=tuple(s for s in game.seats if s.seat != event.seat))
        case e.PlayerLeft():
            return _change(game, event.seat, token=None, abandons=False)
        case e.SeatOpened():
            return _change(game, event.seat, token=None, invite=position, abandons=False)
        case e.TokenRotated() if event.seat is None:
            return replace(game, host_token=position)
        case e.TokenRotated():
            return _change(game, event.seat, token=position)
        case e.InviteReplaced():
            return replace(game, invite=position)
        case e.GameStarted():
            seats = tuple(replace(s, abandons=False) for s in game.seats)
            return replace(game, status="playing", entropy=event.entropy, seats=seats)
        case e.Paused():
            hold = Hold(event.kind, event.milliseconds_left)
            pauses = game.pauses + (event.kind == "table")
            return replace(_due(game, None), status="paused", hold=hold, pauses=pauses)
        case e.Resumed():
            seats = tuple(replace(s, idle=0) for s in game.seats)
            return replace(_due(game, event.deadline), status="playing", hold=None, seats=seats)
        case e.DeadlineExtended() if game.hold:
            left = (game.hold.milliseconds_left or 0) + 1000 * event.seconds
            return replace(game, hold=Hold(game.hold.kind, left))
        case e.DeadlineExtended():
            return _due(game, event.deadline)
        case e.ArbiterAppointed() if event.new_token:
            return replace(game, arbiter_token=position, arbiter_looked=False)
        case e.ArbiterLooked():
            return replace(game, arbiter_looked=True)
        case e.AbandonVoted():
            return _change(game, event.seat, abandons=True)
        case e.GameEnded():
            result = Result(event.reason, event.winners)
            return replace(game, status="ended", prompt=None, hold=None, result=result)
        case e.ArbiterAppointed() | e.RulingAdded() | e.GameVoided() | e.TextErased():
            return game
    raise TypeError(f"no way to fold {type(event).__name__}")


def strike_out(authors: bytes, erased: e.TextErased) -> bytes:
    struck = bytearray(authors)
    for text in erased.texts:
        struck[text] = ERASED
    return bytes(struck)


def _prompt(game: Game[O]) -> Prompt:
    if game.prompt is None:
        raise ValueError("no prompt is open")
    return game.prompt


def _due(game: Game[O], deadline: Instant | None) -> Game[O]:
    return replace(game, prompt=replace(_prompt(game), deadline=deadline))


def _change(game: Game[O], seat: int | None, **changes: Any) -> Game[O]:
    seats = tuple(replace(s, **changes) if s.seat == seat else s for s in game.seats)
    return replace(game, seats=seats)


def _tell(game: Game[O], scene: int, event: e.Narrated) -> Game[O]:
    told = replace(game.scenes[scene], narration=event.narration)
    return replace(game, scenes=(*game.scenes[:scene], told, *game.scenes[scene + 1 :]))


def _seat(game: Game[O], event: e.PlayerJoined, position: int) -> Game[O]:
    token = None if event.bot else position
    stand_in = event.bot is not None and game.status != "lobby"
    seat = Seat(event.seat, event.player, event.name, event.entropy, event.bot, token, stand_in)
    others = (s for s in game.seats if s.seat != event.seat)
    seats = tuple(sorted((*others, seat), key=lambda s: s.seat))
    return replace(game, seats=seats, players=event.player + 1)
