"""Sending a command."""

from contextlib import suppress
from typing import Any

import msgspec

from greenroom_events.game import commands as c
from greenroom_events.game.events import TimedOut
from greenroom_events.log.entry import By
from greenroom_events.log.messages import Command, Value
from greenroom_events.log.values import Instant
from greenroom_events.refusals import Malformed, Refused
from greenroom_events.requests.forms import forms
from greenroom_events.rulesets import RULESETS
from greenroom_projections.game.entries import Opening, narrow, own_seat
from greenroom_projections.game.view import View, view
from greenroom_projections.proof.signatures import Receipt
from greenroom_service.access.callers import Caller, recognise, sender
from greenroom_service.http.call import AsUser, Call
from greenroom_service.http.operations import operation
from greenroom_service.http.replies import Reply
from greenroom_service.redis.link import Unavailable
from greenroom_service.store import refusals
from greenroom_service.store.game import StoredGame
from greenroom_service.store.orders import Draft, Outcome

# Their replies hold a credential, so whoever knows the idempotency key could ask for it again.
_ISSUING = (c.RotateToken, c.ReplaceInvite, c.OpenSeat)
# They revoke their own token, which must still be able to collect a reply that was lost.
_PARTING = ("rotate_token", "leave")
_LOOK_BACK = 64


class CommandReply(Value, omit_defaults=True):
    """`token` comes with `rotate_token`, and `invite` with `replace_invite` or `open_seat`."""

    position: int
    events: list[Any]
    view: View
    receipt: Receipt
    secrets: list[Opening]
    token: str | None = None
    invite: str | None = None


@operation(
    "POST",
    "/v1/games/{id}/commands",
    query=AsUser,
    body=Command,
    reply=CommandReply,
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
    by: By | None = None
    command: Command | None = None

    async def draft(game: StoredGame) -> Draft:
        nonlocal by, command
        by = command = None
        by = recognise(game, caller)
        command, texts = _read(game, body)
        if isinstance(command, _ISSUING):
            call.idempotency_key(credential=True)
        return Draft(by, command, texts)

    name = f"{caller.role} {caller.player} {caller.era} {caller.app} {caller.user!r}"
    try:
        outcome = await service.games.submit(game, draft, call.mark(name, key, body))
    except Refused as refused:
        # A record of a refused pause would say who had asked for one.
        if by and not (isinstance(command, c.Pause) if command else b"pause" in body):
            with suppress(Unavailable):
                await _keep_refusal(call, game, by, command, refused, received)
        if refused.code == "forbidden" and caller.app and caller.user is None:
            refused.detail += " An app key acts as the host, unless you add `?user=`."
        raise
    if outcome.words is None or by is None:
        by = _repeater(game, caller, outcome)
    reply = _reply(call, game, by, outcome)
    if reply.token:
        call.api.limits.hand_on(caller, service.tokens.read(game.id, reply.token))
    return Reply(await game.render(reply, outcome.words, keep=True))


def _read(game: StoredGame, body: bytes) -> tuple[Command, list[str]]:
    ruleset = game.presenter.ruleset
    try:
        return forms(ruleset).read_command(body, game.state)
    except Malformed as malformed:
        for other in RULESETS.values():
            if forms(other).is_command(body) and not forms(ruleset).is_command(body):
                detail = f"That is for {other.title}, not {ruleset.title}. {malformed.detail}"
                raise Malformed(malformed.field, detail, "wrong_ruleset") from None
        raise


def _reply(call: Call, game: StoredGame, by: By, outcome: Outcome) -> CommandReply:
    service, record, state = call.service, outcome.record, outcome.state
    shown = narrow(record, own_seat(by), game.seed)
    token = invite = None
    if (tag := _tag(record.entry.command)) == "rotate_token":
        seat = state.game.seat(by.seat)
        token = service.tokens.token(
            state.game, by.role, state.position, seat.player if seat else 0
        )
    elif tag in ("replace_invite", "open_seat"):
        invite = service.tokens.invite(state.game, state.position)
    receipt = service.signer.receipt(game.id, record)
    seen = view(game.presenter, state, by)
    return CommandReply(state.position, shown.events, seen, receipt, shown.secrets, token, invite)


def _repeater(game: StoredGame, caller: Caller, outcome: Outcome) -> By:
    entry = outcome.record.entry
    if entry.by and _tag(entry.command) in _PARTING:
        return entry.by
    by = recognise(game, caller)
    return entry.by or by


def _tag(command: Any) -> str | None:
    """A record that was read back holds plain data; one just written, the command itself."""
    if command is None:
        return None
    return str(command["type"] if type(command) is dict else command.__struct_config__.tag)


async def _keep_refusal(
    call: Call, game: StoredGame, by: By, command: Command | None, refused: Refused, received: int
) -> None:
    state = game.state
    plain = msgspec.to_builtins(command, enc_hook=lambda text: None) or {}
    refusal = refusals.Refusal(
        Instant(received),
        by,
        state.position,
        _tag(command),
        {field: value for field, value in plain.items() if type(value) is int},
        await _deadline_of(game, plain.get("prompt")),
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
