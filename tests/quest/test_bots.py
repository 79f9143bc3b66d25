from random import Random

import pytest

from greenroom_projections.game.bots import seat_view
from greenroom_projections.quest.presenter import QUEST
from greenroom_service.lab.experiment import Experiment
from greenroom_service.lab.findings import findings
from tests.quest.table import DESPAIR, EAST, HATE, HOPE, LOVE, NORTH, SPIRIT, Table


def move(game, seat, policy="sensible", whim=None):
    view = seat_view(QUEST, game.state, game.state.game.prompt, seat)
    return QUEST.policies[policy](view, whim or Random(0))


@pytest.mark.parametrize("policy", ["sensible", "random"])
@pytest.mark.parametrize(
    "options", [{}, {"starting_fate": 1, "dice_for_points": [20]}, {"starting_fate": 50}]
)
def test_a_bot_sends_only_what_the_rules_accept_and_narrates_its_manoeuvres(policy, options):
    game, whim, sent = (
        Table(dice=None, choose=False, preset="short", options=options),
        Random(1),
        [],
    )
    while prompt := game.state.game.prompt:
        sent.append(move(game, prompt.waiting_on[0], policy, whim))
        game.send(prompt.waiting_on[0], **sent[-1])
    assert {command["type"] for command in sent if "narration" in command} == {"manoeuvre"}
    assert game.table["scenes"][0]["kind"] in QUEST.scene_lines


@pytest.mark.parametrize(("points", "key"), [(1, HOPE), (8, DESPAIR)])
def test_a_sensible_bot_loses_on_purpose_with_a_small_die_and_not_with_a_large(points, key):
    game = Table()
    game.win(points, 0, 0)
    assert move(game, NORTH)["key"] == key


def test_a_sensible_bot_defends_its_objective_with_the_best_ability():
    game = Table()
    game.win(8, 0, 0)
    game.send(NORTH, "manoeuvre", key=LOVE, ability=0)
    assert move(game, EAST)["ability"] == SPIRIT


def test_a_sensible_bot_holds_back_a_rival_who_is_about_to_win():
    game = Table(dice=[3, 1], options={"target": 13})
    game.win(0, 2, 0)
    game.attack(HATE)
    game.win(8, 0, 0)
    assert move(game, NORTH)["key"] == LOVE


def test_a_sensible_bot_wins_far_more_than_its_quarter_against_random_ones():
    experiment = Experiment(QUEST, 4, policy_names=["random", "random", "sensible", "random"])
    assert findings(experiment, list(experiment.outcomes(50))).wins[2].share.low > 0.75


@pytest.mark.parametrize("seats", [3, 6])
def test_a_table_of_sensible_bots_ends_by_a_key_in_an_evenings_play(seats):
    experiment = Experiment(QUEST, seats)
    found = findings(experiment, list(experiment.outcomes(20)))
    assert {end.reason for end in found.endings if end.games} == {"key"}
    assert 12 <= found.counts["turns"].median.value <= 40
