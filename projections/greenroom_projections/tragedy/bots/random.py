"""A bot that makes any legal move."""

from greenroom_projections.contract import Whim
from greenroom_projections.tragedy import legal as may
from greenroom_projections.tragedy.bots.lines import Seen, Sent, create_character, send

# Invalidation is nearly always on offer, so at even odds no story would outlast its first round.
GIVES_UP = 0.02


def play(view: Seen, whim: Whim) -> Sent:
    gives_up = whim.random() < GIVES_UP
    offers = [offer for offer in view.legal if (type(offer) is may.MayInvalidate) == gives_up]
    offer = whim.choice(offers or view.legal)
    kind = str(offer.__struct_config__.tag)
    match offer:
        case may.MayCreateCharacter():
            return create_character(view, whim, offer)
        case may.MaySacrifice():
            source = whim.choice(offer.from_causes)
            to, dice = whim.choice(source.to_causes), whim.randint(source.min, source.max)
            return send(view, whim, kind, from_cause=source.cause, to_cause=to, dice=dice)
        case may.MayRemember():
            memory, cause = whim.choice(offer.memories), whim.choice(offer.causes)
            return send(view, whim, kind, memory=memory, cause=cause)
        case may.MayAid():
            giver = whim.choice(offer.take)
            take = [{"cause": giver.cause, "dice": whim.randint(1, giver.max)}]
            return send(view, whim, kind, take=take)
        case may.MayPlaceAid():
            return send(view, whim, kind, causes=[whim.choice(offer.causes) for _ in offer.faces])
        case may.MayRedistribute():
            shares = [{"cause": whim.choice(offer.causes), "dice": 1} for _ in range(offer.dice)]
            return send(view, whim, kind, to=shares)
        case may.MaySpendLife() | may.MayDiscard() | may.MayInvalidate():
            return send(view, whim, kind, cause=whim.choice(offer.causes))
    return send(view, whim, kind)
