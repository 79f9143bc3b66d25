"""Checking that a seat with a key signed everything that the log says it sent."""

from greenroom_events.contract import AnyRuleset
from greenroom_events.game.play import AnyState
from greenroom_events.game.signatures import require_signature
from greenroom_events.log.entry import By, Signed, canonical
from greenroom_events.log.messages import Command
from greenroom_events.records import Record
from greenroom_events.refusals import Refused
from greenroom_events.requests.signed import meaning
from greenroom_projections.proof.verdict import Fault


def signature_of(record: Record) -> Signed | None:
    """It goes wherever the command does."""
    if record.entry.command:
        return record.entry.signed
    return record.secrets[0].signed if record.secrets else None


def check_signed(
    ruleset: AnyRuleset, before: AnyState, record: Record, by: By, command: Command
) -> None:
    """For an entry whose command is in the open."""
    signed = signature_of(record)
    try:
        require_signature(before, by, command, signed)
    except Refused as refused:
        if signed is None:
            raise Fault(f"Seat {by.seat} signs its commands, but this has no signature.") from None
        raise Fault(refused.detail) from None
    if signed is None:
        return
    try:
        meant, commitments = meaning(ruleset, before, signed)
    except (Refused, ValueError):
        raise Fault(f"What seat {by.seat} signed is no command of this game.") from None
    if canonical(meant) != canonical(command):
        raise Fault(
            f"Seat {by.seat} signed {canonical(meant).decode():.400}, "
            f"not {canonical(command).decode():.400}."
        )
    public = record.entry.texts.commitments if record.entry.texts else ()
    if tuple(commitments) != public + (record.secrets[0].prepared if record.secrets else ()):
        raise Fault(f"Its texts are not those that seat {by.seat} signed.")
