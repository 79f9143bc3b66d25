"""The moves open to a seat, with every choice spelt out."""

from collections.abc import Iterable
from functools import lru_cache

from greenroom_events.game.state import Game
from greenroom_events.log.messages import Value
from greenroom_events.quest import scene
from greenroom_events.quest.bidding import most_to_bid
from greenroom_events.quest.dice import die_bought
from greenroom_events.quest.options import QuestOptions
from greenroom_events.quest.state import QuestSecrets, QuestState, keys_of
from greenroom_projections.forms import Asking, Form, Legal, Schema, number, one_of, seat_among
from greenroom_projections.game.legal import MayPass, MayRoll
from greenroom_projections.game.texts import numbered
from greenroom_projections.quest.view import QuestHand, QuestTable

QuestAsking = Asking[QuestTable, QuestHand]


class MayChooseObjective(Legal, tag="choose_objective"):
    """The choices for `key`."""

    keys: tuple[int, ...]

    def form(self, asking: QuestAsking) -> Form:
        return Form("Choose your objective", {"key": _key_among("Key", self.keys, asking)})


class DiePrice(Value):
    """Win with this `amount`, or with more short of the next price, and you attack with `die`."""

    amount: int
    die: int


class MayBid(Legal, tag="bid"):
    """The range of `amount`, which adds to your `total` so far, and the dice within that range."""

    min: int
    max: int
    total: int
    buys: tuple[DiePrice, ...]

    def form(self, asking: QuestAsking) -> Form:
        amount = number("Fate to add" if self.total else "Fate to bid", self.min, self.max)
        prices = ", ".join(f"{price.amount} for a D{price.die}" for price in self.buys)
        hint = {"description": f"If you win, you attack with what you paid for: {prices}."}
        return Form("Raise" if self.total else "Bid", {"amount": amount | (hint if prices else {})})


class MayManoeuvre(Legal, tag="manoeuvre"):
    """The choices for `key`, `ability` and `hero`, and the hero if you name none."""

    keys: list[int]
    abilities: list[int]
    heroes: list[int]
    default_hero: int

    def form(self, asking: QuestAsking) -> Form:
        heroes = {seat: asking.player(seat) for seat in self.heroes}
        fields = {
            "key": _key_among("Key to attack", self.keys, asking),
            "ability": _ability_among("Ability that it tests", self.abilities, asking),
            "hero": one_of("Who plays the hero", heroes, self.default_hero),
        }
        return Form("Set a challenge", fields)


class MayVote(Legal, tag="vote"):
    """The choices for `ability`."""

    abilities: list[int]

    def form(self, asking: QuestAsking) -> Form:
        return Form("Vote", {"ability": _ability_among("Ability", self.abilities, asking)})


class MaySecondary(Legal, tag="secondary"):
    """The choices for `key` and `die`, and the die if you name none."""

    keys: list[int]
    dice: tuple[int, ...]
    default_die: int

    def form(self, asking: QuestAsking) -> Form:
        fields = {
            "key": _key_among("Key to attack", self.keys, asking),
            "die": one_of("Die", {die: f"D{die}" for die in self.dice}, self.default_die),
        }
        return Form("Make a secondary attack", fields)


LEGAL = (MayChooseObjective, MayBid, MayManoeuvre, MayVote, MayRoll, MaySecondary, MayPass)


def legal(
    game: Game[QuestOptions], table: QuestState, hand: QuestSecrets, seat: int
) -> list[Legal]:
    prompt = game.prompt
    if prompt is None or seat not in prompt.waiting_on:
        return []
    match prompt.phase:
        case "bid" | "rebid":
            prices = game.options.dice_for_points
            return [_may_bid(prices, table.total(seat), most_to_bid(table, seat))]
        case "vote":
            return [MayVote(_abilities(table))]
        case "roll":
            return [MayRoll()]
        case "manoeuvre":
            keys, heroes = scene.manoeuvre_keys(table), scene.possible_heroes(table)
            return [MayManoeuvre(keys, _abilities(table), heroes, scene.default_hero(table))]
        case "secondary":
            dice = scene.secondary_dice(table, game.options, seat)
            return [MaySecondary(scene.secondary_keys(table), dice, dice[-1]), MayPass()]
        case "objective":
            return [MayChooseObjective(keys_of(hand.pair))]
    raise ValueError(f"Quest has no phase {prompt.phase}")


def prepared(asking: QuestAsking) -> dict[str, Schema]:
    table = asking.table
    return {
        "key": _key_among("Key", range(len(table.keys)), asking),
        "ability": _ability_among("Ability", range(len(table.abilities)), asking),
        "hero": seat_among("Who plays the hero", range(asking.game.created.seats), asking),
    }


def _key_among(title: str, ids: Iterable[int], asking: QuestAsking) -> Schema:
    keys = [asking.table.keys[id] for id in ids]
    return one_of(title, {key.id: f"{key_name(key.id, asking)}, at {key.value}" for key in keys})


def _ability_among(title: str, ids: Iterable[int], asking: QuestAsking) -> Schema:
    abilities = [asking.table.abilities[id] for id in ids]
    return one_of(
        title, {one.id: f"{ability_name(one.id, asking)}, a D{one.die}" for one in abilities}
    )


def _abilities(table: QuestState) -> list[int]:
    return list(range(len(table.abilities)))


@lru_cache(maxsize=1024)
def _may_bid(dice_for_points: tuple[int, ...], total: int, most: int) -> MayBid:
    last_price = min(most, max(len(dice_for_points) - total, 0))
    buys = tuple(
        DiePrice(amount, die_bought(dice_for_points, total + amount))
        for amount in range(0 if total else 1, last_price + 1)
    )
    return MayBid(0, most, total, buys)


def key_name(id: int, asking: QuestAsking) -> str:
    return numbered(asking.words(asking.table.keys[id].name), "Key", id)


def ability_name(id: int, asking: QuestAsking) -> str:
    return numbered(asking.words(asking.table.abilities[id].name), "Ability", id)
