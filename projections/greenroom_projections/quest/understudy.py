"""Stand-ins for the secrets that a mid-game export withholds, so that all else can be checked.

Nothing public depends on a secret until it is shown, so any secret that fits will do.
"""

from typing import Any

from greenroom_events.game.events import Narrated
from greenroom_events.game.state import Prompt
from greenroom_events.log.entry import Entry
from greenroom_events.log.messages import Command
from greenroom_events.log.values import Narration
from greenroom_events.quest.commands import Bid, ChooseObjective
from greenroom_events.quest.events import BidsShown, RebidsShown
from greenroom_events.quest.state import QuestSecrets


def understudy(prompt: Prompt, entry: Entry[Any, Any], seat: int) -> tuple[QuestSecrets, Command]:
    """The seat's hand as this entry is decided, and its command if the entry is its move."""
    told = (Narration(event.narration) for event in entry.events if isinstance(event, Narrated))
    narration = next(told, None)
    if prompt.phase == "objective":
        return QuestSecrets(pair=0), ChooseObjective(0, prompt=prompt.id, narration=narration)
    has_bid = seat not in prompt.waiting_on or (entry.by is not None and entry.by.seat == seat)
    amount = max(_shown(entry, seat), 0) if has_bid else 0
    hand = QuestSecrets(0, None, amount, prompt.id)
    return hand, Bid(amount, prompt=prompt.id, narration=narration)


def _shown(entry: Entry[Any, Any], seat: int) -> int:
    for event in entry.events:
        if isinstance(event, BidsShown):
            return next((bid.total for bid in event.bids if bid.seat == seat), 0)
        if isinstance(event, RebidsShown):
            return next((bid.added for bid in event.bids if bid.seat == seat), 0)
    return 0
