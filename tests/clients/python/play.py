"""Plays both games to the end with nothing but the generated client, and prints what it saw."""

import json
import sys
from uuid import uuid4

from greenroom_client.api.about import list_rulesets
from greenroom_client.api.commands import send_command
from greenroom_client.api.disputes import get_explanation, get_export, get_transcript
from greenroom_client.api.lobby import create_game, take_seat
from greenroom_client.api.reading import get_log, get_view

from greenroom_client import AuthenticatedClient, Client
from greenroom_client import models as m

URL = sys.argv[1]
DIRECT = {"trust_env": False}


def answer(offer, prompt):
    match offer:
        case m.MayCreateCharacter():
            causes = ["Crown", "Son", "Peace"]
            return m.CreateCharacterCommand(
                offer.type_, name="The Queen", causes=causes, prompt=prompt
            )
        case m.MayDiscard():
            return m.DiscardCommand(offer.type_, cause=offer.causes[0], prompt=prompt)
        case m.MayRedistribute():
            to = [m.DiceShare(offer.causes[0], offer.dice)]
            return m.RedistributeCommand(offer.type_, to=to, prompt=prompt)
        case m.MayChooseObjective():
            return m.ChooseObjectiveCommand(offer.type_, key=offer.keys[0], prompt=prompt)
        case m.MayBid():
            amount = min(offer.max_, 2)
            return m.BidCommand(offer.type_, amount=amount, prompt=prompt, narration="Mine.")
        case m.MayManoeuvre():
            key, ability = offer.keys[0], offer.abilities[0]
            return m.ManoeuvreCommand(offer.type_, key=key, ability=ability, prompt=prompt)
        case m.MayVote():
            return m.VoteCommand(offer.type_, ability=offer.abilities[0], prompt=prompt)
        case m.MaySecondary():
            return m.SecondaryCommand(offer.type_, key=offer.keys[0], prompt=prompt)
        case m.MayRoll():
            return m.RollCommand(offer.type_, prompt)
        case m.MayPass():
            return m.PassCommand(offer.type_, prompt)
    return None


def summary(view):
    match view:
        case m.QuestView():
            return f"{len(view.table.keys)} Keys, pair {view.hand.pair}"
        case m.TragedyView():
            name = view.table.characters[0].name if view.table.characters else "nobody"
            return f"{name}, {view.options.life} Life"
    return f"a new game of {len(view.seats)}"


def faces(event):
    match event:
        case m.AttackRolledEvent():
            return [event.attack_face, event.hero_face]
        case m.CausesRolledEvent():
            return [face for roll in event.rolls for face in roll.faces]
    return []


def play(body):
    guest = Client(URL, httpx_args=DIRECT, raise_on_unexpected_status=True)
    assert body.ruleset in [game.id for game in list_rulesets.sync(client=guest).rulesets]
    made = create_game.sync(client=guest, body=body)
    seats = []
    for name in ("North", "East", "South"):
        taken = take_seat.sync(made.id, client=guest, body=m.SeatRequest(name, made.invite))
        seats.append(AuthenticatedClient(URL, token=taken.token, httpx_args=DIRECT))

    def look(seat, **query):
        return get_view.sync(made.id, client=seats[seat], **query)

    def send(seat, body):
        return send_command.sync(
            made.id, client=seats[seat], body=body, idempotency_key=uuid4().hex
        )

    view = look(0)
    while view.prompt:
        seat = view.prompt.waiting_on[0]
        moves = [answer(offer, view.prompt.id) for offer in look(seat).legal]
        view = send(seat, next(filter(None, moves))).view

    log = get_log.sync(made.id, client=seats[0], limit=1000)
    events = [event for entry in log.entries for event in entry.events]
    unknown = {event.type_ for event in events if isinstance(event, m.UnknownEvent)}
    assert unknown <= {"added_later"}, unknown
    assert get_explanation.sync(made.id, view.position, client=seats[0]).at == log.entries[-1].at
    assert get_export.sync(made.id, client=seats[0]).head.hash_ == log.entries[-1].hash_
    assert "North" in get_transcript.sync(made.id, client=seats[0])
    return {
        "status": view.status,
        "reason": view.result.reason,
        "now": summary(look(0)),
        "first": summary(look(0, at=4)),
        "faces": [face for event in events for face in faces(event)][:2],
        "later_events": bool(unknown),
        "refused": send(0, m.RollCommand("roll", 1)).code,
    }


sandbox = m.Sandbox([2, 1])
short_quest = m.QuestOptionChanges(max_turns=3)
short_tragedy = m.TragedyOptionChanges(dice_per_cause=1, life=2)
quest = play(m.NewQuest("quest", 3, options=short_quest, sandbox=sandbox))
tragedy = play(m.NewTragedy("tragedy", 3, options=short_tragedy, sandbox=sandbox))
print(json.dumps({"quest": quest, "tragedy": tragedy}))
