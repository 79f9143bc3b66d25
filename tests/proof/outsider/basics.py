"""Hashes and signatures."""

import hashlib
import hmac
import itertools
import json

from nacl.exceptions import BadSignatureError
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


def require(condition, what):
    if not condition:
        raise ValueError(what)


def events(entries, kind):
    return [event for entry in entries for event in entry["events"] if event["type"] == kind]


def is_signed(public_key, signature, kind, *parts):
    message = "\0".join(map(str, [f"greenroom/1/ed25519/{kind}", *parts])).encode()
    try:
        VerifyKey(bytes.fromhex(public_key)).verify(message, bytes.fromhex(signature))
    except BadSignatureError:
        return False
    return True


def check_signature(public_key, kind, game, position, hash, signature):
    require(is_signed(public_key, signature, kind, game, position, hash), kind)
