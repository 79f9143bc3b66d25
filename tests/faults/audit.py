"""Holding a game's export against what its players were told."""

from collections import Counter

import msgspec

from greenroom_projections.proof.signatures import Receipt
from greenroom_projections.proof.verify import verify


def audit(diary, document):
    """Yields a sentence for each thing that is wrong."""
    export = msgspec.json.decode(document)
    yield from _commands(diary, export)
    yield from _rounds(events_of(export))
    for position, hash in diary.shown.items():
        if [entry["hash"] for entry in export["entries"][position - 1 : position]] != [hash]:
            yield f"entry {position} was shown, and has since been lost or changed"
    receipts = [receipt for sent in diary.sent for receipt in sent.receipts[:1]]
    verdict = verify(document, receipts=msgspec.convert(receipts, list[Receipt]))
    if not verdict.sound:
        yield f"its export does not verify with its receipts: {verdict.reason}"


def events_of(export):
    """Each event, with its entry's time."""
    entries = [entry["public"] for entry in export["entries"]]
    return [(entry["at"], event) for entry in entries for event in entry["events"]]


def _commands(diary, export):
    words = {text["id"]: text["text"] for text in export["texts"]}
    times_told = Counter(words.values())
    # Whatever the server did not do by itself must be owed to exactly one command.
    unclaimed = {
        entry["position"]: entry
        for entry in (exported["public"] for exported in export["entries"])
        if (entry["by"] or {}).get("role") not in ("timer", "bot")
    }
    for sent in diary.sent:
        name, due = repr(sent.narration or "a command"), min(len(sent.receipts), 1)
        if sent.narration and times_told[sent.narration] != due:
            yield f"{name} is in the log {times_told[sent.narration]} times, not {due}"
        if not sent.receipts:
            continue
        if any(receipt != sent.receipts[0] for receipt in sent.receipts):
            yield f"{name} got different receipts when it was repeated"
        position = sent.receipts[0]["position"]
        entry = unclaimed.pop(position, None)
        if entry is None or (sent.narration and sent.narration not in _told(entry, words)):
            yield f"{name} was acknowledged at position {position}, and is not there"
    if unclaimed:
        yield f"no acknowledged command accounts for positions {sorted(unclaimed)}"


def _told(entry, words):
    texts = entry.get("texts") or {"first": 0, "commitments": ()}
    return [words.get(texts["first"] + n) for n in range(len(texts["commitments"]))]


def _rounds(events):
    """A round closes when the next one opens or the game ends, and may time out once before."""
    current, expired, ended = None, False, False
    for at, event in events:
        kind = event["type"]
        if kind == "prompt_opened":
            if ended or (current is not None and event["prompt"] != current + 1):
                yield f"round {event['prompt']} opened out of turn"
            current, expired = event["prompt"], False
        elif kind == "timed_out":
            if ended or expired or event["prompt"] != current:
                yield f"round {event['prompt']} closed twice"
            if at < event["deadline"]:
                yield f"round {event['prompt']} timed out early"
            expired = True
        elif kind == "game_ended":
            if ended:
                yield "it ended twice"
            ended = True
    if not ended:
        yield f"it is stuck in round {current}"
