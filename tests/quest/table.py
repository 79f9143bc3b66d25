"""A sandbox game of Quest, in which seat i is dealt pair i and every lot falls on the first."""

from greenroom_projections.offline import OfflineGame
from greenroom_projections.quest.presenter import QUEST

HOPE, DESPAIR, LOVE, HATE, COMPASSION, CRUELTY = range(6)
BODY, MIND, SPIRIT, MARTIAL = range(4)
NORTH, EAST, SOUTH, WEST = range(4)


class Table(OfflineGame):
    """North plays for Hope, East for Love, South for Compassion, and so on."""

    def __init__(self, seats=3, dice=(), *, choose=True, **asked):
        super().__init__(QUEST, seats, dice=None if dice is None else list(dice), **asked)
        self.seats = range(seats)
        for seat in self.seats if choose else ():
            self.send(seat, "choose_objective", key=2 * self.hand(seat)["pair"])

    def bid(self, *amounts):
        """One amount for each seat awaited, in order. Returns the last bid's events."""
        for seat, amount in zip(self.awaited[1], amounts, strict=True):
            events = self.send(seat, "bid", amount=amount)
        return events

    def win(self, *amounts):
        """Bid, and add nothing in the rebid."""
        self.bid(*amounts)
        if self.awaited[0] == "rebid":
            self.bid(*[0] * len(self.awaited[1]))

    def vote(self, *abilities):
        for seat, ability in zip(self.awaited[1], abilities, strict=True):
            events = self.send(seat, "vote", ability=ability)
        return events

    def attack(self, key, ability=BODY):
        """The manoeuvre, a vote in which all agree, and the roll. Returns the roll's events."""
        self.send(self.scene["winner"], "manoeuvre", key=key, ability=ability)
        self.vote(*[ability] * (len(self.seats) - 1))
        return self.send(self.scene["hero"], "roll")

    def hand(self, seat):
        return self.view(seat)["hand"]

    def offer(self, seat, type):
        return one(self.view(seat)["legal"], type)

    def refused(self, seat, type, **fields):
        refusal = self.refusal(seat, type, **fields)
        return refusal.code, refusal.rule

    @property
    def table(self):
        return self.view()["table"]

    @property
    def scene(self):
        return self.table["scene"]

    @property
    def places(self):
        return self.scene["winner"], self.scene["runner_up"]

    @property
    def awaited(self):
        prompt = self.view()["prompt"]
        return prompt["phase"], prompt["waiting_on"]

    @property
    def fate(self):
        return [self.hand(seat)["fate"] for seat in self.seats]

    @property
    def totals(self):
        return [bid["total"] for bid in self.table["bids"]]

    @property
    def values(self):
        return [key["value"] for key in self.table["keys"]]

    @property
    def dice(self):
        return [ability["die"] for ability in self.table["abilities"]]

    @property
    def result(self):
        return self.view()["result"]


def one(items, type):
    [item] = [item for item in items if item["type"] == type]
    return item
