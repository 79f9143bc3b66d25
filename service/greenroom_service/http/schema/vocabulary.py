"""What the types alone don't say: their public names, and what a `str` or an `Any` holds."""

from typing import Any, get_args

from greenroom_events import limits
from greenroom_events.game import events
from greenroom_events.game.state import Hold, Result
from greenroom_events.log.entry import Entry, RollProof, Secret
from greenroom_events.log.messages import Command, Event, Request, Whisper
from greenroom_events.log.values import Instant, Name, Narration, Text
from greenroom_events.quest import events as quest
from greenroom_events.requests.forms import Amend, Pace
from greenroom_events.requests.reading import INVISIBLE
from greenroom_events.rulesets import RULESETS
from greenroom_events.tragedy import events as tragedy
from greenroom_events.tragedy import state as causes
from greenroom_projections.contract import Legal
from greenroom_projections.game.entries import Opening, TextShown
from greenroom_projections.game.view import SceneShown, View
from greenroom_projections.presenters import PRESENTERS
from greenroom_projections.proof.export import ExportedEntry
from greenroom_projections.story.changes import Change
from greenroom_projections.story.explanation import RollShown
from greenroom_projections.story.phrases import ENDINGS, PAUSES
from greenroom_service.http.routes.about import Health, RulesetShown
from greenroom_service.http.routes.apps import GameSummary
from greenroom_service.http.routes.lobby import Invitation
from greenroom_service.http.routes.webhooks import DeliveryAttempt, Webhook, WebhookDelivery
from greenroom_service.http.schema.components import Schema, open_set, ref
from greenroom_service.http.schema.errors import CODES
from greenroom_service.webhooks import notices, outbox
from greenroom_service.webhooks.messages import WebhookData, WebhookMessage

_RULESETS, _PRESENTERS = RULESETS.values(), PRESENTERS.values()
_CAUSE_STATUSES = causes.OPEN, causes.TRAGIC, causes.HAPPY, causes.GONE, causes.UNFINISHED
_DELIVERY_ERRORS = (
    "timeout", "connection_failed", "tls_failed", "invalid_reply", "unknown_host", "private_target",
    "no_endpoint", "expired",
)  # fmt: skip

OPEN_SETS = {
    "RulesetId": open_set(RULESETS, "Which game is played."),
    "GameStatus": open_set(("lobby", "playing", "paused", "ended"), "Where a game stands."),
    "Phase": open_set((p for r in _RULESETS for p in r.phases), "What a prompt asks for."),
    "Preset": open_set((p for r in _RULESETS for p in r.presets), "A named set of options."),
    "Pace": open_set(get_args(Pace), "A named set of timers."),
    "StartMode": open_set(("when_full", "by_host"), "What starts the game."),
    "Role": open_set(
        ("player", "bot", "host", "spectator", "arbiter", "timer", "operator"), "A part in a game."
    ),
    "EndReason": open_set(
        (*(reason for p in _PRESENTERS for reason in p.endings), *ENDINGS), "Why a game ended."
    ),
    "PauseKind": open_set(PAUSES, "Who paused: someone at the table, an arbiter, or the clock."),
    "SceneKind": open_set((k for p in _PRESENTERS for k in p.scene_lines), "What a scene tells."),
    "BotPolicy": open_set((k for p in _PRESENTERS for k in p.policies), "How a bot plays."),
    "CauseStatus": open_set(_CAUSE_STATUSES, "Where a Cause stands."),
    "WebhookType": open_set(get_args(notices.Kind), "What a webhook tells of."),
    "ErrorCode": open_set(
        CODES, "What went wrong. For a code that you don't know, go by `status`."
    ),
}

_NAMES: dict[type, str] = {
    SceneShown: "OwedScene",
    TextShown: "EntryText",
    RollShown: "RollEvidence",
    RollProof: "StoredRoll",
    Hold: "Pause",
    Entry: "StoredEntry",
    Secret: "StoredSecret",
}

_HASH: Schema = {"type": "string", "pattern": "^[0-9a-f]{64}$"}
_ANYTHING: Schema = {"description": "Any JSON value: what the view holds at `path`, or null."}
_SECONDS: Schema = {"anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}]}
TIMERS: Schema = {
    "type": "object",
    "description": "The seconds allowed for each phase, by its name. Null is no limit.",
    "additionalProperties": _SECONDS,
}


def _each(name: str, about: str) -> Schema:
    return {"type": "object", "description": about, "additionalProperties": ref(name)}


# In a reply, a field of one of these names means the same wherever it stands.
_BY_FIELD: dict[str, Schema] = {
    "ruleset": ref("RulesetId"),
    "phase": ref("Phase"),
    "phases": ref("Phase"),
    "preset": ref("Preset"),
    "pace": ref("Pace"),
    "start": ref("StartMode"),
    "role": ref("Role"),
    "bot": ref("BotPolicy"),
    "policies": ref("BotPolicy"),
    "code": ref("ErrorCode"),
    "options": ref("Options"),
    "timers": ref("Timers"),
    "events": ref("Event"),
    "hash": _HASH,
}
_BY_TYPE: dict[tuple[type, str], Schema] = {
    (View, "status"): ref("GameStatus"),
    (Invitation, "status"): ref("GameStatus"),
    (GameSummary, "status"): ref("GameStatus"),
    (Health, "status"): open_set(("alive", "ready")),
    (Result, "reason"): ref("EndReason"),
    (events.GameEnded, "reason"): ref("EndReason"),
    (Hold, "kind"): ref("PauseKind"),
    (events.Paused, "kind"): ref("PauseKind"),
    (SceneShown, "kind"): ref("SceneKind"),
    (events.SceneOwed, "kind"): ref("SceneKind"),
    (causes.Cause, "status"): ref("CauseStatus"),
    (tragedy.TragedyStruck, "emptied_by"): open_set(("sacrifice", "aid", "discard")),
    (quest.AbilityChosen, "tie"): open_set(("proposal", "lot")),
    (quest.SecondaryForgone, "reason"): open_set(("passed", "too_few_points")),
    (RulesetShown, "id"): ref("RulesetId"),
    (RulesetShown, "options"): _each("OptionSchema", "Each option, by its name."),
    (RulesetShown, "presets"): _each("Options", "Each preset's options, by its name."),
    (RulesetShown, "paces"): _each("Timers", "Each pace's timers, by its name."),
    (Webhook, "types"): ref("WebhookType"),
    (WebhookMessage, "type"): ref("WebhookType"),
    (WebhookData, "reason"): ref("EndReason"),
    (WebhookDelivery, "status"): open_set(get_args(outbox.Status)),
    (DeliveryAttempt, "error"): open_set(_DELIVERY_ERRORS),
    (ExportedEntry, "public"): ref("StoredEntry"),
    (Opening, "part"): ref("StoredSecret"),
    (Entry, "events"): ref("StoredMessage"),
    (Entry, "command"): ref("StoredMessage"),
    (Secret, "event"): ref("StoredMessage"),
    (Secret, "command"): ref("StoredMessage"),
    (Change, "before"): _ANYTHING,
    (Change, "after"): _ANYTHING,
}


def name_of(kind: type) -> str:
    """Generated clients use these names, so they are for good."""
    if kind in _NAMES:
        return _NAMES[kind]
    if issubclass(kind, Event | Whisper):
        return f"{kind.__name__}Event"
    if issubclass(kind, Command) and not issubclass(kind, Amend):
        return f"{kind.__name__}Command"
    return kind.__name__.removesuffix("Shown")


def refine(kind: Any, field: str) -> Schema | None:
    if (kind, field) in _BY_TYPE:
        return _BY_TYPE[kind, field]
    return None if issubclass(kind, Request) else _BY_FIELD.get(field)


def custom(kind: type, sent: bool) -> Schema | None:
    if issubclass(kind, Text):
        return ref(kind.__name__) if sent else {"type": "string"}
    if kind is Instant:
        return {"type": "string", "format": "date-time"}
    return ref(kind.__name__) if kind in (View, Command, Legal) else None


def _text(most: int, about: str) -> Schema:
    about += " Spaces around it are dropped, and it must hold something that can be seen."
    bounds = {"minLength": 1, "maxLength": most, "pattern": f"[^{INVISIBLE}]"}
    return {"type": "string", "description": about, **bounds}


TEXTS = {
    Name.__name__: _text(limits.NAME_LENGTH, "One line of text."),
    Narration.__name__: _text(
        limits.NARRATION_LENGTH, "Text of any number of lines. It is public."
    ),
}
