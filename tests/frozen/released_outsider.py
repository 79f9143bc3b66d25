"""A checker that follows docs/export-format.md, and uses nothing of Greenroom's.

It checks the chain, the signature, commitments, deadlines, dice and the deal, but not the rules.
"""

import hashlib
import hmac
import itertools
import json
from collections import Counter

from nacl.signing import VerifyKey


def H(name, data):
    return hashlib.sha256(f"greenroom/1/sha256/{name}\0".encode() + data).digest()


def M(key, name, data):
    return hmac.digest(key, f"greenroom/1/hmac-sha256/{name}\0{data}".encode(), "sha256")


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def stream(secret, pool):
    for block in itertools.count():
        yield from H("draw", secret + pool.encode() + block.to_bytes(4, "big"))


def below(source, size):
    return next(byte for byte in source if byte < 256 - 256 % size) % size


def check_signature(public_key, kind, game, position, hash, signature):
    message = f"greenroom/1/ed25519/{kind}\0{game}\0{position}\0{hash}".encode()
    VerifyKey(bytes.fromhex(public_key)).verify(message, bytes.fromhex(signature))


def require(condition, what):
    if not condition:
        raise ValueError(what)


def check(file):
    """Raises if the export is false, and otherwise returns how many dice it checked."""
    export = json.loads(file)
    require((export["kind"], export["format"]) == ("greenroom-export", 1), "format")
    seed = export["seed"] and bytes.fromhex(export["seed"])
    check_chain(export, seed)
    entries = [entry["public"] for entry in export["entries"]]
    check_texts(export, entries)
    check_deadlines(entries)
    return check_dice(export, entries, seed)


def check_chain(export, seed):
    previous = bytes(32)
    for position, entry in enumerate(export["entries"], 1):
        public = entry["public"]
        require(public["position"] == position, "position")
        for secret in entry["secrets"]:
            salt, index = bytes.fromhex(secret["salt"]), secret["index"]
            commitment = H("secret", salt + canonical(secret["part"])).hex()
            require(len(salt) == 16 and commitment == public["sealed"][index], "secret")
            require(not seed or salt == H("salt", seed + previous + bytes([index]))[:16], "salt")
        previous = H("entry", previous + canonical(public))
        require(previous.hex() == entry["hash"], "hash")
    head = export["head"]
    key = next(key["public_key"] for key in export["keys"] if key["key_id"] == head["key_id"])
    require(head["key_id"] == "ed25519:" + H("key", bytes.fromhex(key)).hex()[:16], "key")
    check_signature(key, "head", export["game"], position, previous.hex(), head["signature"])


def events(entries, kind):
    return [event for entry in entries for event in entry["events"] if event["type"] == kind]


def check_texts(export, entries):
    texts = {text["id"]: text for text in export["texts"]}
    erased = {id for event in events(entries, "text_erased") for id in event["texts"]}
    for written in (entry["texts"] for entry in entries if "texts" in entry):
        for id, commitment in enumerate(written["commitments"], written["first"]):
            require(id in texts or id in erased, "missing text")
            if id in texts:
                salt, words = bytes.fromhex(texts[id]["salt"]), texts[id]["text"].encode()
                require(len(salt) == 16 and H("text", salt + words).hex() == commitment, "text")


def check_deadlines(entries):
    deadline, last = None, 0
    for entry in entries:
        overdue = deadline is not None and entry["at"] >= deadline
        require(overdue == ((entry["by"] or {}).get("role") == "timer"), "deadline")
        require(entry["at"] >= last, "time")
        last = entry["at"]
        for event in entry["events"]:
            if event["type"] in ("prompt_opened", "resumed", "deadline_extended"):
                deadline = event["deadline"]
            elif event["type"] in ("paused", "game_ended"):
                deadline = None


def check_dice(export, entries, seed):
    created = entries[0]["events"][0]
    require(seed or not events(entries, "game_ended"), "no seed")
    require(not seed or H("seed", seed).hex() == created["seed_commitment"], "seed")
    pool = pool_of(entries)
    promised, script = created["roll_commitment"], iter(created["script"] or ())
    life, number, checked = Counter(), 0, 0
    for entry in entries:
        source = iter(())
        if roll := entry.get("roll"):
            secret = bytes.fromhex(roll["secret"])
            require(H("roll", secret).hex() == promised, "roll")
            require(not seed or secret == M(seed, "roll", number), "roll")
            source, promised, number = stream(secret, pool), roll["next"], number + 1
        for sides, face in dice_of(entry, life):
            drawn = min(next(script, 0), sides) or 1 + below(source, sides)
            require(face == drawn, "die")
            checked += 1
    if seed and created["script"] is None:
        check_deal(export, seed, pool, list(range(created["seats"])))
    return checked


def pool_of(entries):
    digests = {}
    for event in (event for entry in entries for event in entry["events"]):
        if event["type"] == "player_joined":
            digests[event["seat"]] = event["entropy"]
        elif event["type"] == "game_started":
            joined = ",".join(digests[seat] for seat in sorted(digests))
            require(H("pool", joined.encode()).hex() == event["entropy"], "pool")
            return event["entropy"]
    return None


def dice_of(entry, life):
    for event in entry["events"]:
        if event["type"] == "turn_began":
            life.clear()
        elif event["type"] == "life_spent":
            life[event["cause"]] += 1
        elif event["type"] == "causes_rolled":
            for roll in event["rolls"]:
                own = roll["faces"][: len(roll["faces"]) - life[roll["cause"]]]
                yield from ((6, face) for face in own + roll.get("memory_faces", []))
        elif event["type"] == "aid_rolled":
            yield from ((6, face) for face in event["faces"])
        elif event["type"] in ("attack_rolled", "secondary_rolled"):
            yield event["attack_die"], event["attack_face"]
            yield event["hero_die"], event["hero_face"]


def check_deal(export, seed, pool, pairs):
    for secret in (secret for entry in export["entries"] for secret in entry["secrets"]):
        whisper = secret["part"]["event"]
        if whisper["type"] == "pair_dealt":
            source = stream(M(seed, "lot", f"deal {whisper['seat']}"), pool)
            require(whisper["pair"] == pairs.pop(below(source, len(pairs))), "deal")
