"""Moves made from a view's `legal` alone, with no knowledge of the rules."""


def _sacrifice(offer, whim):
    source = whim.choice(offer["from_causes"])
    dice = whim.randint(source["min"], source["max"])
    return {
        "from_cause": source["cause"],
        "to_cause": whim.choice(source["to_causes"]),
        "dice": dice,
    }


def _pick(**choices):
    return lambda offer, whim: {field: whim.choice(offer[of]) for field, of in choices.items()}


_FILL = {
    "roll": _pick(),
    "pass": _pick(),
    "create_character": lambda offer, whim: {
        "name": "Nobody",
        "causes": [f"Cause {n}" for n in range(whim.randint(offer["min"], offer["max"]))],
    },
    "sacrifice": _sacrifice,
    "spend_life": _pick(cause="causes"),
    "remember": _pick(memory="memories", cause="causes"),
    "aid": lambda offer, whim: {
        "take": [{"cause": whim.choice(offer["take"])["cause"], "dice": 1}]
    },
    "place_aid": lambda offer, whim: {
        "causes": [whim.choice(offer["causes"]) for _ in offer["faces"]]
    },
    "discard": _pick(cause="causes"),
    "redistribute": lambda offer, whim: {
        "to": [{"cause": whim.choice(offer["causes"]), "dice": offer["dice"]}]
    },
    "choose_objective": _pick(key="keys"),
    "bid": lambda offer, whim: {"amount": whim.randint(offer["min"], min(offer["max"], 5))},
    "manoeuvre": _pick(key="keys", ability="abilities", hero="heroes"),
    "vote": _pick(ability="abilities"),
    "secondary": _pick(key="keys", die="dice"),
}


def any_move(view, whim):
    """An answer to the open prompt, for a seat that is awaited."""
    offer = whim.choice([item for item in view["legal"] if item["type"] in _FILL])
    fields = _FILL[offer["type"]](offer, whim)
    return {"type": offer["type"], "prompt": view["prompt"]["id"], **fields}
