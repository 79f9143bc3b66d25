"""Dice and lots from the server's own source of chance are uniform."""

from collections import Counter
from hashlib import sha256

import pytest

from greenroom_events.log.chance import CommittedChance, uniform
from greenroom_events.quest.dice import SCALE

SEED, ENTROPY = sha256(b"a seed").digest(), sha256(b"some entropy").hexdigest()
# Chi-squared values that a fair draw passes once in a thousand trials, by number of outcomes.
LIMITS = {2: 10.83, 3: 13.82, 4: 16.27, 5: 18.47, 6: 20.52, 8: 24.32, 10: 27.88, 12: 31.26}
LIMITS |= {20: 43.82, 36: 66.62}


def chi_squared(results, outcomes):
    counts = Counter(results)
    assert set(counts) == set(outcomes)
    expected = counts.total() / len(outcomes)
    return sum((count - expected) ** 2 / expected for count in counts.values())


def rolls(count):
    return (CommittedChance(SEED, number, ENTROPY, None) for number in range(count))


@pytest.mark.parametrize("sides", SCALE)
def test_every_die_is_uniform(sides):
    faces = [roll.die(sides) for roll in rolls(2500) for _ in range(40)]
    assert chi_squared(faces, range(1, sides + 1)) < LIMITS[sides]


def test_that_test_is_sharp_enough_to_see_a_plain_modulo():
    faces = [roll.lot(256) % 20 for roll in rolls(2500) for _ in range(40)]
    assert chi_squared(faces, range(20)) > LIMITS[20]


def test_the_two_dice_of_a_roll_are_independent():
    pairs = [6 * (roll.die(6) - 1) + roll.die(6) for roll in rolls(7200)]
    assert chi_squared(pairs, range(1, 37)) < LIMITS[36]


@pytest.mark.parametrize("candidates", [3, 5])
def test_lots_are_uniform(candidates):
    public = [roll.lot(candidates) for roll in rolls(3000)]
    secret = [roll.secret_lot(f"deal {n}", candidates) for n, roll in enumerate(rolls(3000))]
    assert chi_squared(public, range(candidates)) < LIMITS[candidates]
    assert chi_squared(secret, range(candidates)) < LIMITS[candidates]


@pytest.mark.parametrize("size", range(1, 21))
def test_each_outcome_takes_exactly_as_many_bytes_as_any_other(size):
    source = iter(reversed(range(256)))
    counts = Counter(uniform(source, size) for _ in range(256 - 256 % size))
    assert counts == dict.fromkeys(range(size), 256 // size)
