"""How long a game that the bots have played would take people who look in now and then."""

from collections.abc import Sequence
from math import ceil
from random import Random

Asked = Sequence[Sequence[int]]  # for each prompt in turn, the seats whose players answered it


def days(asked: Asked, seats: int, visits: float, random: Random) -> float:
    """Each player looks in at even intervals, at a time of their own, and does all that they can.

    No timer runs out, and nobody comes early because of a notification.
    """
    habits = [random.random() for _ in range(seats)]
    now = 0.0  # in intervals
    for answered in asked:
        # The allowance is for rounding: whoever closed the last prompt is still there.
        now = max(
            (habits[seat] + ceil(now - habits[seat] - 1e-9) for seat in answered), default=now
        )
    return now / visits
