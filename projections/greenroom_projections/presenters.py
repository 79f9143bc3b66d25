"""How each game is shown."""

from greenroom_projections.contract import AnyPresenter
from greenroom_projections.quest.presenter import QUEST
from greenroom_projections.tragedy.presenter import TRAGEDY

_ALL: tuple[AnyPresenter, ...] = (TRAGEDY, QUEST)
PRESENTERS = {presenter.ruleset.name: presenter for presenter in _ALL}
