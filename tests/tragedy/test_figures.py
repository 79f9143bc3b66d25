"""The odds and the length of a game, as the rules play them out."""

from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random
from statistics import median

import pytest

from greenroom_events.game.play import Play
from greenroom_events.log.chance import CommittedChance
from greenroom_events.log.values import Name
from greenroom_events.tragedy.commands import CreateCharacter
from greenroom_events.tragedy.events import CausesRolled
from greenroom_events.tragedy.ruleset import TRAGEDY
from tests.tragedy.stage import Stage


def playing(state, seed=b"", script=None):
    return Play(TRAGEDY, state, 0, lambda *_: CommittedChance(seed, 0, "", script))


@pytest.mark.parametrize(
    ("dice", "chance"), [(3, "5/54"), (4, "575/1296"), (5, "1009/1296"), (6, "541/576")]
)
def test_the_chance_of_a_consolation(dice, chance):
    game = Stage(dice_per_cause=dice)
    game.invalidate(0, 1, 2)
    throws = Counter(tuple(sorted(faces)) for faces in product(range(1, 7), repeat=dice))
    won = 0
    for faces, ways in throws.items():
        play = playing(game.state, script=faces)
        TRAGEDY.time_out(play)  # the roll
        TRAGEDY.time_out(play)  # no aid
        won += ways * play.table.characters[0].causes[0].consolations
    assert Fraction(won, 6**dice) == Fraction(chance)


def test_four_players_who_only_roll_take_about_34_turns_with_dice():
    start, sizes, rolls = Stage(4, cast=False).state, Random(0), []
    for game in range(1000):
        play = playing(start, seed=b"%d" % game)
        for seat in range(4):
            causes = (Name(0),) * sizes.randint(3, 5)
            TRAGEDY.decide(play, seat, CreateCharacter(Name(0), causes, prompt=1))
        while play.game.prompt:
            TRAGEDY.time_out(play)
        rolls.append(sum(type(event) is CausesRolled for event in play.events))
    assert 33 <= median(rolls) <= 35
