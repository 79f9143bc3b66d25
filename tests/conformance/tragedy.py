"""What the conformance suite must know of Tragedy."""

from collections import Counter

from tests.conformance.offers import Reading, among, edgy

# Moves that would cut every story short if they were made as often as they are offered.
RARE = {"invalidate", "spend_life"}


def options(random):
    return {
        "dice_per_cause": random.randint(1, 4),
        "life": random.randint(1, 3),
        "consolation_at": random.randint(5, 15),
        "happiness_at": random.randint(1, 3),
    }


def _character(offer, random):
    count = random.randint(offer["min"], offer["max"])
    return {"name": "Lear", "causes": [f"Cause {n}" for n in range(count)]}


def _sacrifice(offer, random):
    source = random.choice(offer["from_causes"])
    return {
        "from_cause": source["cause"],
        "to_cause": random.choice(source["to_causes"]),
        "dice": edgy(random, source["min"], source["max"]),
    }


def _allows_sacrifice(offer, sent):
    return any(
        source["cause"] == sent["from_cause"]
        and sent["to_cause"] in source["to_causes"]
        and source["min"] <= sent["dice"] <= source["max"]
        for source in offer["from_causes"]
    )


def _aid(offer, random):
    sources = random.sample(offer["take"], random.randint(1, min(2, len(offer["take"]))))
    return {"take": [{"cause": s["cause"], "dice": edgy(random, 1, s["max"])} for s in sources]}


def _allows_aid(offer, sent):
    most, taken = {s["cause"]: s["max"] for s in offer["take"]}, _totals(sent["take"])
    within = all(cause in most and dice <= most[cause] for cause, dice in taken.items())
    return within and offer["min"] <= taken.total() <= offer["max"]


def _redistribution(offer, random):
    shares = Counter(random.choices(offer["causes"], k=offer["dice"]))
    return {"to": [{"cause": cause, "dice": dice} for cause, dice in shares.items()]}


def _allows_redistribution(offer, sent):
    given = _totals(sent["to"])
    return set(given) <= set(offer["causes"]) and given.total() == offer["dice"]


def _totals(shares):
    totals = Counter()
    for share in shares:
        totals[share["cause"]] += share["dice"]
    return totals


READINGS = {
    "create_character": Reading(
        _character, lambda offer, sent: offer["min"] <= len(sent["causes"]) <= offer["max"]
    ),
    "sacrifice": Reading(_sacrifice, _allows_sacrifice),
    "spend_life": among(cause="causes"),
    "remember": among(memory="memories", cause="causes"),
    "aid": Reading(_aid, _allows_aid),
    "place_aid": Reading(
        lambda offer, random: {"causes": random.choices(offer["causes"], k=len(offer["faces"]))},
        lambda offer, sent: (
            len(sent["causes"]) == len(offer["faces"]) and set(sent["causes"]) <= {*offer["causes"]}
        ),
    ),
    "discard": among(cause="causes"),
    "redistribute": Reading(_redistribution, _allows_redistribution),
    "invalidate": among(cause="causes"),
}


def check(before, state):
    table, options, prompt = state.table, state.game.options, state.game.prompt
    for character in table.characters:
        active = table.turn and character.seat == table.active
        # A game that is abandoned or voided stops wherever it was.
        settling = active and (prompt is None or prompt.phase in ("discard", "redistribute"))
        assert 0 <= character.life <= options.life
        assert (character.life == 0) == (character.dies_for is not None)
        assert character.alive == (character.life > 0) or (active and character.alive)
        for cause in character.causes:
            assert 0 <= cause.life_dice <= cause.dice
            assert cause.consolations <= options.happiness_at
            assert (cause.status == "happy") == (cause.consolations == options.happiness_at)
            assert cause.sum == sum(cause.faces + cause.memory_faces)
            assert set(cause.faces + cause.memory_faces) <= {1, 2, 3, 4, 5, 6}
            assert cause.status != ("unfinished" if character.alive else "open")
            if cause.status == "open":
                assert cause.dice or settling
            elif cause.dice:
                assert character.alive
                assert cause.status == "tragic" or (cause.status == "happy" and settling)
            if cause.memory_dice or cause.life_dice:
                assert active
                assert cause.status == "open"

    for was, now in zip(before.table.characters, table.characters, strict=False):
        for old, new in zip(was.causes, now.causes, strict=True) if before.table.turn else ():
            assert new.consolations >= old.consolations
            assert old.status in ("open", "tragic", new.status)
    if before.table.turn:
        assert _strength(table) <= _strength(before.table)

    dead = [cause for c in table.characters if not c.alive for cause in c.causes]
    assert len(table.memories) == sum(cause.consolations for cause in dead)
    assert all(state.game.scenes[m.of.scene].kind == "consolation" for m in table.memories)
    if prompt:
        assert {gift.seat for gift in table.unplaced} <= set(prompt.waiting_on)
        assert prompt.phase == "aid" or not table.unplaced


def _strength(table):
    """Dice and Life tokens, which nothing ever adds to."""
    held = sum(c.life + sum(cause.dice for cause in c.causes) for c in table.characters)
    return held + sum(len(gift.faces) for gift in table.unplaced)
