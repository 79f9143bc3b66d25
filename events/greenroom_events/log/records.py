"""The first home of `greenroom_events.records`, kept for programs that import it from here."""

from greenroom_events.records import (
    Codec,
    Record,
    Words,
    blank,
    codec,
    committed_chance,
    fold,
    replaying,
    script_left,
    seal,
    secret_parts,
    text_author,
    union,
    write,
)  # fmt: skip

__all__ = [
    "Codec", "Record", "Words", "blank", "codec", "committed_chance", "fold", "replaying",
    "script_left", "seal", "secret_parts", "text_author", "union", "write",
]  # fmt: skip
