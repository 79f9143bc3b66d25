"""Tragedy, as its players and bots see it."""

from greenroom_events.tragedy import events, state
from greenroom_events.tragedy.ruleset import TRAGEDY as RULESET
from greenroom_events.tragedy.state import TragedyOptions, TragedyTable
from greenroom_projections.contract import KnownValues, Presenter
from greenroom_projections.tragedy import lab
from greenroom_projections.tragedy.bots import lines, random, sensible
from greenroom_projections.tragedy.explanations import ENDINGS, explain
from greenroom_projections.tragedy.legal import LEGAL, legal
from greenroom_projections.tragedy.questions import prepared, question
from greenroom_projections.tragedy.refusals import REFUSALS
from greenroom_projections.tragedy.view import TragedyTableShown, table_shown

_STATUSES = state.OPEN, state.TRAGIC, state.HAPPY, state.GONE, state.UNFINISHED

TRAGEDY: Presenter[TragedyTable, None, TragedyOptions] = Presenter(
    ruleset=RULESET,
    table=table_shown,
    legal=legal,
    table_type=TragedyTableShown,
    legal_types=LEGAL,
    question=question,
    prepared=prepared,
    explain=explain,
    timeout_rule="T23",
    endings=ENDINGS,
    policies={"sensible": sensible.play, "random": random.play},
    scene_lines=lines.SCENE_LINES,
    refusals=REFUSALS,
    known_values={
        (state.Cause, "status"): KnownValues(_STATUSES, "CauseStatus", "Where a Cause stands."),
        (events.TragedyStruck, "emptied_by"): KnownValues(("sacrifice", "aid", "discard")),
    },
    measure=lab.measure,
    baselines=lab.BASELINES,
    usual_orders=lab.usual_orders,
)
