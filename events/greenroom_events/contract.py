"""All that a game's rules are written with. Seats, prompts, pauses and narration come for free."""

from greenroom_events.game.commands import Pass, Roll
from greenroom_events.game.orders.messages import Order
from greenroom_events.game.play import AnyRuleset, Play, Ruleset
from greenroom_events.log.messages import Command, Event, Move, Setup, Value, Whisper
from greenroom_events.log.values import Name, Narration, Text
from greenroom_events.refusals import Refused

__all__ = [
    "AnyRuleset", "Command", "Event", "Move", "Name", "Narration", "Order", "Pass", "Play",
    "Refused", "Roll", "Ruleset", "Setup", "Text", "Value", "Whisper",
]  # fmt: skip
