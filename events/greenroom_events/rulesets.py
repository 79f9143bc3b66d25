"""The games that this server knows."""

from greenroom_events.contract import AnyRuleset
from greenroom_events.quest.ruleset import QUEST
from greenroom_events.tragedy.ruleset import TRAGEDY

_ALL: tuple[AnyRuleset, ...] = (TRAGEDY, QUEST)
RULESETS = {ruleset.name: ruleset for ruleset in _ALL}
