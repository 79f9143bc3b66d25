from random import Random

from pytest import approx

from greenroom_service.lab.estimates import Bar, Estimate, share, spread


def yes_or_no(yes, games):
    return [(1, 1)] * yes + [(0, 1)] * (games - yes)


def test_a_share_of_games_has_wilsons_interval():
    assert share(yes_or_no(50, 100)) == Estimate(0.5, 0.4038, 0.5962)
    assert share(yes_or_no(0, 20)) == Estimate(0, 0, 0.1611)
    assert share(yes_or_no(20, 20)) == Estimate(1, 0.8389, 1)


def test_causes_that_all_end_alike_within_a_game_count_as_one():
    assert share([(16 * part, 16) for part, _ in yes_or_no(50, 100)]) == share(yes_or_no(50, 100))


def test_a_share_of_nothing_has_no_interval():
    assert share([(0, 0)] * 5) == Estimate(0, None, None)


def test_a_spread_gives_the_mean_the_median_and_every_value():
    found = spread(range(100, 0, -1))
    assert found.median == Estimate(50.5, 40, 61)
    assert (found.mean.low, found.mean.high) == approx((44.81, 56.19), abs=0.01)
    assert (found.min, found.max) == (1, 100)
    assert spread([7, 3, 7]).histogram == [Bar(3, 1), Bar(7, 2)]


def test_a_handful_of_games_claims_no_interval():
    found = spread([4, 9, 5])
    assert (found.mean, found.median) == (Estimate(6, None, None), Estimate(5, None, None))


def test_about_95_intervals_in_100_hold_the_true_share_when_games_differ():
    random, held = Random(0), 0
    for _ in range(400):
        chances = [random.choice((0.1, 0.5)) for _ in range(60)]
        found = share([(sum(random.random() < p for _ in range(8)), 8) for p in chances])
        held += found.low <= 0.3 <= found.high
    assert 0.92 <= held / 400 <= 0.98
