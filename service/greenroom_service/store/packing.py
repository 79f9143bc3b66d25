"""How entries, texts and snapshots are laid out in Redis."""

import threading
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any, NamedTuple

import msgspec
import zstandard

from greenroom_events.contract import AnyRuleset
from greenroom_events.game.play import AnyState
from greenroom_events.log.records import Words, codec
from greenroom_events.rulesets import RULESETS

# An entry is too short to compress alone, so zstd starts from a dictionary of typical ones.
# Stored games need this file as it is, for ever. A better dictionary takes a new first byte.
_DICTIONARY = (files(__package__) / "entries-1.zdict").read_bytes()
_LARGEST = 16 * 2**20  # far above any entry, so that a damaged size can't exhaust memory
_encode = msgspec.json.Encoder(enc_hook=int).encode

SALT_BYTES = 16


class LogRow(NamedTuple):
    """An entry as the log's stream holds it. append.lua writes the same fields."""

    id: bytes
    hash: bytes
    packed: bytes
    request_hash: bytes  # empty if it came with no idempotency key


class _Zstd(threading.local):
    """Its contexts can't be shared between threads."""

    def __init__(self) -> None:
        dictionary = zstandard.ZstdCompressionDict(_DICTIONARY)
        self.compress = zstandard.ZstdCompressor(3, dictionary, write_dict_id=False).compress
        self.decompress = zstandard.ZstdDecompressor(dictionary).decompress


_zstd = _Zstd()


def log_row(raw: tuple[bytes, list[bytes]]) -> LogRow:
    """From one item of XRANGE's reply."""
    id, (_, hash, _, packed, _, request_hash) = raw
    return LogRow(id, hash, packed, request_hash)


def pack_parts(parts: Sequence[bytes]) -> bytes:
    return b"\1" + _zstd.compress(b"\n".join(parts))


def unpack_parts(packed: bytes) -> list[bytes]:
    if packed[:1] != b"\1":
        raise ValueError("it is packed in a way that this release does not know")
    frame = packed[1:]
    try:
        if not 0 < zstandard.frame_content_size(frame) <= _LARGEST:
            raise ValueError("an entry can't be unpacked: its size is wrong")
        return _zstd.decompress(frame, allow_extra_data=False).split(b"\n")
    except zstandard.ZstdError as error:
        raise ValueError(f"an entry can't be unpacked: {error}") from None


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
