"""How entries, texts and snapshots are laid out in Redis."""

import zlib
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

import msgspec

from greenroom_events.contract import AnyRuleset
from greenroom_events.game.play import AnyState
from greenroom_events.log.records import Words, codec
from greenroom_events.rulesets import RULESETS

# An entry is too short to compress alone, so deflate starts from a sample of typical ones.
# Stored games need this file as it is, for ever. A better sample takes a new first byte.
_SAMPLE = (files(__package__) / "deflate-1.txt").read_bytes()
_WINDOW = -12
_primed = zlib.compressobj(3, zlib.DEFLATED, _WINDOW, 4, zdict=_SAMPLE)
_encode = msgspec.json.Encoder(enc_hook=int).encode

SALT_BYTES = 16


def pack_parts(parts: Sequence[bytes]) -> bytes:
    deflate = _primed.copy()
    return b"\1" + deflate.compress(b"\n".join(parts)) + deflate.flush()


def unpack_parts(packed: bytes) -> list[bytes]:
    if packed[:1] != b"\1":
        raise ValueError("it is packed in a way that this release does not know")
    return zlib.decompressobj(_WINDOW, _SAMPLE).decompress(packed[1:]).split(b"\n")


def pack_text(text: Words) -> bytes:
    return text.salt + text.words.encode()


def unpack_text(packed: bytes) -> Words:
    return Words(packed[:SALT_BYTES], packed[SALT_BYTES:].decode())


def pack_snapshot(ruleset: AnyRuleset, state: AnyState) -> bytes:
    label = f"{state.position} {ruleset.name} {_shape(ruleset)} "
    return label.encode() + _encode(state)


def unpack_snapshot(packed: bytes) -> AnyState | None:
    """None if it is damaged or from a release with another state, since the log will do."""
    try:
        _, name, shape, body = packed.split(b" ", 3)
        ruleset = RULESETS[name.decode()]
        if shape.decode() != _shape(ruleset):
            return None
        state: AnyState = codec(ruleset).state.decode(body)
    except (ValueError, KeyError):
        return None
    return state


@cache
def _shape(ruleset: AnyRuleset) -> str:
    schema: Any = msgspec.json.schema(codec(ruleset).state.type, schema_hook=lambda _: {"a": 0})
    return sha256(_encode(schema)).hexdigest()[:12]
