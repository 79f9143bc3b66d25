"""Sending a command."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from greenroom_events.game import commands as c
from greenroom_events.game.events import TimedOut
from greenroom_events.game.orders.kinds import plain
from greenroom_events.game.signatures import signer, unsigned
from greenroom_events.log import signing
from greenroom_events.log.entry import By
from greenroom_events.log.messages import Command, Value
from greenroom_events.log.values import Instant
from greenroom_events.refusals import Malformed, Refused
from greenroom_events.requests.forms import forms
from greenroom_events.requests.reading import parse
from greenroom_events.requests.signed import read_signed
from greenroom_projections.catalog import Catalog
from greenroom_projections.game.entries import Opening, narrow, own_seat
from greenroom_projections.game.view import View, view
from greenroom_projections.proof.signatures import Receipt, RefusalReceipt
from greenroom_service.access.callers import Caller, recognise, sender, was_issued
from greenroom_service.access.quotas import Payer
from greenroom_service.http.call import AsUser, Call
from greenroom_service.http.operations import operation
from greenroom_service.http.problems import SignedRefusal, status_of
from greenroom_service.http.replies import MINIMAL, NO_STORE, Reply
from greenroom_service.redis.link import Unavailable
from greenroom_service.store import refusals
from greenroom_service.store.drafts import Draft, Outcome, Rejection
from greenroom_service.store.game import StoredGame

# Their replies hold a credential, so whoever knows the idempotency key could ask for it again.
_ISSUING = (c.RotateToken, c.ReplaceInvite, c.OpenSeat, c.ReplaceSpectatorToken)
# They revoke their own token, which must still be able to collect a reply that was lost.
_PARTING = ("rotate_token", "leave")
_LOOK_BACK = 64
_TYPE_FIELD = re.compile(rb'"type"\s*:\s*"([^"]+)"')


class CommandReply(Value, omit_defaults=True):
    """`token` comes with `rotate_token`, and `invite` with `replace_invite` or `open_seat`.

    `spectator_token` comes with `replace_spectator_token`.
    """

    position: int
    events: list[Any]
    view: View
    receipt: Receipt
    secrets: list[Opening]
    token: str | None = None
    invite: str | None = None
    spectator_token: str | None = None


class Acknowledgement(Value, omit_defaults=True):
    """A command's reply without its events and view, for a client that has them from a stream."""

    position: int
    receipt: Receipt
    token: str | None = None
    invite: str | None = None
    spectator_token: str | None = None


@operation(
    "POST",
    "/v1/games/{id}/commands",
    query=AsUser,
    body=Command,
    reply=CommandReply,
    minimal_reply=Acknowledgement,
    errors=(
        "field_conflict",
        "duplicate_name",
        "wrong_ruleset",
        "setup_mismatch",
        "dice_not_rising",
        403,
        409,
    ),
)
async def send_command(call: Call) -> Reply:
    """Send one command.

    The view's `legal` lists those that you may send now. A refused command changes nothing and
    rolls nothing. After a 5xx or a lost reply, send it again with the same Idempotency-Key.
    """
    service = call.service
    caller = await call.caller()
    key, body = call.idempotency_key(), await call.content()
    received = service.clock.now()
    game = service.games.cached(call.game_id)
    name = f"{caller.role} {caller.player} {caller.game_nonce} {caller.app} {caller.user!r}"
    drafter = partial(_draft, call, caller, body)
    result = await service.games.decide(game, drafter, call.request_hash(name, key, body))
    if isinstance(result, Rejection):
        # Before anything is awaited, while the game is still as it was judged.
        signed = _refusal_receipt(call, caller, game, result, received)
        # A record of a refused pause would say who had asked for one.
        if result.by and not _is_pause(result.command, body):
            call.api.quotas.charge(_payer(call, caller, game), None)
            with suppress(Unavailable):
                await _keep_refusal(call, game, result.by, result, received)
        if result.refused.code == "forbidden" and caller.app and caller.user is None:
            result.refused.detail += " An app key acts as the host, unless you add `?user=`."
        raise SignedRefusal(result.refused, signed) if signed else result.refused
    if draft := result.draft:
        call.api.quotas.charge(_payer(call, caller, game), draft.command, draft.texts)
    by = result.draft.by if result.draft else await _repeater(game, caller, result)
    receipt = service.signer.receipt(game.id, result.record)
    issued = _issued(call, game, by, result)
    if "token" in issued:
        call.api.limits.copy_bucket(caller, service.tokens.read(game.id, issued["token"]))
    if call.prefers_minimal():
        brief = Acknowledgement(receipt.position, receipt, **issued)
        return Reply(msgspec.json.encode(brief), 201, headers=(NO_STORE, MINIMAL))
    shown, seen = narrow(result.record, own_seat(by), game.seed), _view(call, game, by, result)
    reply = CommandReply(receipt.position, shown.events, seen, receipt, shown.secrets, **issued)
    return Reply(await game.render(reply, result.words, keep=True))


async def _draft(call: Call, caller: Caller, body: bytes, game: StoredGame) -> Draft | Rejection:
    by, command = recognise(game, caller), None
    try:
        command, texts = _read(call.service.catalog, game, body)
        if isinstance(command, _ISSUING):
            call.idempotency_key(credential=True)
        draft = Draft(by, command, texts, by_app=caller.issued is None)
        if game.state.challenges and (seat := signer(game.state.game, by, type(command))):
            if (header := call.header(signing.HEADER.lower().encode())) is None:
                raise unsigned(seat)
            ruleset = game.presenter.ruleset
            draft.command, kept, draft.signed = read_signed(ruleset, game.state, body, header)
            draft.texts, draft.salts = [text.words for text in kept], [text.salt for text in kept]
    except Refused as refused:
        return Rejection(refused, by, command)
    try:
        call.api.quotas.require(_payer(call, caller, game), game.state, by, command)
    except Refused:
        if type(command) is c.Pause:  # only its words are over the quota
            return Draft(by, c.Pause(), by_app=draft.by_app)
        raise  # and so not kept among the refusals, since it is not the game that says no
    return draft


def _refusal_receipt(
    call: Call, caller: Caller, game: StoredGame, rejection: Rejection, received: int
) -> RefusalReceipt | None:
    """It is kept nowhere. One for a pause names nobody, so that it can be shown to the table."""
    command, refused, state = rejection.command, rejection.refused, game.state
    if caller.issued is None or command is None or status_of(refused) != 409:
        return None
    by = None if type(command) is c.Pause and caller.role != "arbiter" else rejection.by
    head = game.id, state.position, state.hash.hex()
    said = RefusalReceipt(*head, received, by, plain(command), refused.code, "", "")
    return call.service.signer.refusal(said)


def _payer(call: Call, caller: Caller, game: StoredGame) -> Payer:
    return call.payer(game.state.game.created.app, caller.issued is None)


def _is_pause(command: Command | None, body: bytes) -> bool:
    """An unread command is judged by its `type`, or by all of it if no `type` can be found."""
    if command:
        return isinstance(command, c.Pause)
    try:
        return "pause" in str(parse(body)["type"]).lower()
    except (Malformed, LookupError, TypeError):
        return b"pause" in (b" ".join(_TYPE_FIELD.findall(body)) or body).lower()


def _read(catalog: Catalog, game: StoredGame, body: bytes) -> tuple[Command, list[str]]:
    ruleset = game.presenter.ruleset
    try:
        return forms(ruleset).read_command(body, game.state)
    except Malformed as malformed:
        if forms(ruleset).is_command(body):
            raise
        if forms(catalog.newest[ruleset.name].ruleset).is_command(body):
            detail = f"This game is played under version {ruleset.version} of the rules."
            raise Malformed(malformed.field, f"{detail} {malformed.detail}") from None
        for other in (presenter.ruleset for presenter in catalog.newest.values()):
            if forms(other).is_command(body):
                advice = (
                    "See the view's `legal`." if malformed.field == "type" else malformed.detail
                )
                detail = f"That is for {other.title}, not {ruleset.title}. {advice}"
                raise Malformed(malformed.field, detail, "wrong_ruleset") from None
        raise


def _issued(call: Call, game: StoredGame, by: By, outcome: Outcome) -> dict[str, str]:
    """The credential that the command asked for, if any, under its name in the reply."""
    tokens, state = call.service.tokens, outcome.state
    if (tag := _tag(outcome.record.entry.command)) == "rotate_token":
        seat = state.game.seat(by.seat)
        return {"token": tokens.token(game, by.role, state.position, seat.player if seat else 0)}
    if tag in ("replace_invite", "open_seat"):
        return {"invite": tokens.invite(game, state.position)}
    if tag == "replace_spectator_token":
        return {"spectator_token": tokens.token(game, "spectator", state.position)}
    return {}


def _view(call: Call, game: StoredGame, by: By, outcome: Outcome) -> Any:
    audience, state = call.api.hub.audience(game), outcome.state
    if audience and (encoded := audience.view_if_begun(state, by)):
        return msgspec.Raw(encoded)
    return view(game.presenter, state, by, game.out_of_pauses(by, state))


async def _repeater(game: StoredGame, caller: Caller, outcome: Outcome) -> By:
    entry = outcome.record.entry
    if entry.by and _tag(entry.command) in _PARTING and await was_issued(game, caller):
        return entry.by
    by = recognise(game, caller)
    return entry.by or by


def _tag(command: Any) -> str | None:
    """A record that was read back holds plain data; one just written, the command itself."""
    if command is None:
        return None
    return str(command["type"] if type(command) is dict else command.__struct_config__.tag)


async def _keep_refusal(
    call: Call, game: StoredGame, by: By, rejection: Rejection, received: int
) -> None:
    state, command, refused = game.state, rejection.command, rejection.refused
    sent = msgspec.to_builtins(command, enc_hook=lambda text: None) or {}
    refusal = refusals.Refusal(
        Instant(received),
        by,
        state.position,
        _tag(command),
        {field: value for field, value in sent.items() if type(value) is int},
        await _deadline_of(game, sent.get("prompt")),
        refused.code,
        # What is wrong with an unread command may quote it, and no text is kept here.
        refused.detail if command else "The command could not be read.",
        refused.rule,
    )
    await refusals.keep(call.service.redis, game.keys, sender(state.game, by), refusal)


async def _deadline_of(game: StoredGame, prompt: int | None) -> Instant | None:
    """The deadline of the open prompt, or of one that lately timed out."""
    state = game.state
    if prompt is None or (state.game.prompt and state.game.prompt.id <= prompt):
        return state.game.deadline if state.game.prompt and state.game.prompt.id == prompt else None
    for record in await game.records(max(0, state.position - _LOOK_BACK), state.position):
        for event in record.entry.events:
            if type(event) is TimedOut and event.prompt == prompt:
                return event.deadline
    return None
