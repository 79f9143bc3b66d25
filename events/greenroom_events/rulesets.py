"""The newest rules of the games that come with Greenroom."""

from greenroom_events.contract import AnyRuleset
from greenroom_events.quest.ruleset import QUEST
from greenroom_events.tragedy.ruleset import TRAGEDY

_ALL: tuple[AnyRuleset, ...] = (TRAGEDY, QUEST)
RULESETS = {ruleset.name: ruleset for ruleset in _ALL}
