"""A game of Tragedy whose dice a test chooses as it goes."""

from msgspec.structs import replace

from greenroom_projections.contract import Moment
from greenroom_projections.offline import NAMES, OfflineGame
from greenroom_projections.tragedy.presenter import TRAGEDY

CAST = ["Hamlet", "Ophelia", "Laertes", "Gertrude", "Horatio", "Polonius"]
CAUSES = ["Revenge", "Love", "Duty", "Denmark", "Peace"]
LOW, HIGH = [2, 2, 2], [5, 5, 5]


def shares(by_cause):
    return [{"cause": cause, "dice": dice} for cause, dice in by_cause.items()]


def kinds(events):
    return [event["type"] for event in events]


class Stage(OfflineGame):
    """A sandbox in which seat 0 is about to roll. Everyone has three Causes."""

    def __init__(self, seats=2, *, cast=True, **options):
        super().__init__(TRAGEDY, seats, dice=[], options=options)
        for seat in range(seats if cast else 0):
            self.send(seat, "create_character", name=CAST[seat], causes=CAUSES[:3])

    def falling(self, faces, act):
        """Do something that must throw just these faces."""
        state = self.state
        created = replace(state.game.created, script=(*state.game.created.script, *faces))
        self.state = replace(state, game=replace(state.game, created=created))
        rolls = self.state.rolls
        events = act()
        assert self.state.scripted == len(created.script), "fewer dice fell than were given"
        assert len(faces) == sum(len(line.dice) for line in self.lines()), "more dice fell"
        assert self.state.rolls == rolls + bool(faces)
        return events

    def roll(self, *by_cause):
        faces = [face for cause in by_cause for face in cause]
        return self.falling(faces, lambda: self.send(self.active, "roll"))

    def give(self, seat, take, faces):
        return self.falling(faces, lambda: self.send(seat, "aid", take=shares(take)))

    def all_pass(self):
        events = []
        for seat in self.waiting if self.phase == "aid" else ():
            events = self.send(seat, "pass")
        return events

    def turn(self, *by_cause):
        """Roll, with no aid, and return the outcome's events."""
        rolled = self.roll(*by_cause)
        return self.all_pass() or rolled

    def quiet_turn(self):
        """A turn in which the fullest Cause rolls one 1, and nothing else happens."""
        causes = self.character(self.active)["causes"]
        faces = [[2] * (c["dice"] - c["life_dice"] + c["memory_dice"]) for c in causes]
        max(faces, key=len)[0] = 1
        return self.turn(*faces)

    def sacrifice(self, from_cause, to_cause, dice):
        fields = {"from_cause": from_cause, "to_cause": to_cause, "dice": dice}
        return self.send(self.active, "sacrifice", **fields)

    def invalidate(self, seat, *causes):
        return [e for cause in causes for e in self.send(seat, "invalidate", cause=cause)]

    def refuses(self, who, type, **fields):
        refused = self.refusal(who, type, **fields)
        return refused.code, refused.rule

    def lines(self):
        """The explanation of each of Tragedy's events in the last entry."""
        table, game, lines = self.states[-2].table, self.states[-2].game, []
        for event in self.records[-1].entry.events:
            if type(event) in self.ruleset.events:
                before, table = table, self.ruleset.evolve(table, event)
                moment = Moment(game, before, table, self.words.__getitem__, NAMES.__getitem__)
                lines.append(self.presenter.explain(event, moment))
        return lines

    @property
    def table(self):
        return self.view()["table"]

    @property
    def active(self):
        return self.table["active"]

    @property
    def phase(self):
        return self.state.game.prompt and self.state.game.prompt.phase

    @property
    def waiting(self):
        return list(self.state.game.prompt.waiting_on)

    @property
    def scenes(self):
        return [(scene["seat"], scene["kind"], scene["cause"]) for scene in self.table["scenes"]]

    def character(self, seat):
        return self.table["characters"][seat]

    def each(self, seat, field):
        """One field of each of a character's Causes."""
        return [cause[field] for cause in self.character(seat)["causes"]]

    def offer(self, seat, type):
        """What `legal` says of one command, or None."""
        for offer in self.view(seat)["legal"]:
            if offer.pop("type") == type:
                return offer
        return None


def after_a_death(**options):
    """Seat 0 of three has died, leaving a memory of each of Causes 0 and 1. Seat 1 is to roll."""
    game = Stage(3, life=1, **options)
    game.send(0, "spend_life", cause=2)
    game.turn(HIGH, HIGH, [1, 2, 2])
    return game
