"""Every phase of every game, set by the API with scripted dice, for the tests that look at all."""

from tests.support.client import Table

CAUSES = ["Win back the crown", "Keep my sister safe", "Be forgiven"]
LONG_KEYS = [["Compassion", "Ruthlessness"], ["Friendship", "Isolation"], ["Hope", "Despair"]]
ABILITIES = ["Stewardship", "Swordsmanship", "Spirit"]
LONG_NAMES = [
    f"{name} Featherstonehaugh"
    for name in ("Alexandria", "Bartholomew", "Christopher", "Dominique", "Evangeline", "Ferdinand")
]
LONG_CAUSES = [
    "Win back the crown that my uncle stole from me",
    "Keep my sister safe from the Inquisition",
    "Be forgiven by everyone that I have wronged",
    "Finish the great map of the southern sky",
    "See my garden again before the winter comes",
]


def cast(table, causes=CAUSES):
    for seat, name in enumerate(["The Heir", "The General"]):
        table.move(seat, "create_character", name=name, causes=causes)


def bid(table, *amounts):
    for seat, amount in enumerate(amounts):
        table.move(seat, "bid", amount=amount)


def full_house(server, ruleset, **asked):
    table = Table(server, ruleset, len(LONG_NAMES), join=False, **asked)
    for name in LONG_NAMES:
        table.join(name)
    return table


def choose_objectives(table, seats=3):
    for seat in range(seats):
        table.move(seat, "choose_objective", key=2 * seat)


def quest(server):
    """Yields a name, the table, and a seat that has something to decide."""
    setup = {"title": "The Grail", "pairs": LONG_KEYS, "abilities": ABILITIES}
    options = {"max_turns": 2, "income": 1}
    table = Table(server, "quest", 3, dice=[1, 6, 5, 2], setup=setup, options=options, reserve=300)
    yield "objective", table, 0
    choose_objectives(table)
    bid(table, 5, 4, 0)
    yield "rebid", table, 1
    bid(table, 0, 0)
    yield "manoeuvre", table, 0
    table.move(0, "manoeuvre", key=0, ability=0, narration="The bridge is out, and night is near.")
    yield "vote", table, 1
    for seat in (1, 2):
        table.move(seat, "vote", ability=0)
    yield "roll", table, 2
    table.move(2, "roll")
    yield "secondary", table, 1
    table.move(1, "secondary", key=2)
    yield "bid", table, 2
    table.send(1, "pause")
    yield "paused", table, 2
    table.send(1, "resume")
    bid(table, 0, 0, 0)
    yield "ended", table, 0


def tragedy(server):
    options = {"dice_per_cause": 2, "consolation_at": 12, "happiness_at": 1}
    table = Table(server, "tragedy", 2, dice=[6, 5, 2, 3, 2, 2, 4], options=options, pace="daily")
    yield "character", table, 0
    cast(table)
    yield "sacrifice", table, 0
    table.move(0, "roll", narration="I ride for the capital.")
    yield "aid", table, 1
    table.move(1, "aid", take=[{"cause": 0, "dice": 1}])
    yield "place", table, 1
    table.move(1, "place_aid", causes=[0])
    yield "discard", table, 0
    table.move(0, "discard", cause=1)
    yield "redistribute", table, 0
    table.send(0, "resign")
    table.send(1, "resign")
    yield "ended", table, 0
