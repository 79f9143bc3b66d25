"""Every error code, under its status. A test holds this to the codes that the source raises."""

from greenroom_events import limits
from greenroom_projections.catalog import Catalog
from greenroom_service.http.call import BODY_BYTES

STATUSES = {
    400: "The request is malformed, whatever the state of the game.",
    401: "The caller is not recognised.",
    403: "The caller may not do this.",
    404: "There is no such thing.",
    405: "The method is wrong.",
    409: "The request is well formed, but is refused as things stand. Nothing has changed.",
    413: "The body is too large.",
    422: "The request contradicts an earlier one.",
    429: "The caller is going too fast.",
    431: "The headers are too large.",
    500: "The server failed, and the outcome is unknown.",
    503: "The server can't answer now, and the outcome is unknown.",
}
_COMMAND_REFUSED = {
    "stale_prompt": "That prompt is not the open one. Read the view again.",
    "not_awaited": "The game is not waiting for this seat.",
    "wrong_phase": "That command does not answer this phase.",
    "not_started": "The game has not started.",
    "not_in_lobby": "That can only be done before the game starts.",
    "game_ended": "The game has ended.",
    "paused": "The game is paused.",
    "not_paused": "The game is not paused.",
    "pause_limit": "After three pauses in one prompt only the host may pause.",
    "not_stalled": "A game can be abandoned only once it has stalled.",
    "already_voted": "This seat has voted to abandon already.",
    "game_full": "Every seat is taken.",
    "too_many_players": f"A game seats at most {limits.PLAYERS} players in its life.",
    "seats_empty": "The game can't start with empty seats.",
    "seat_taken": "That seat is not empty.",
    "no_such_seat": "Nobody sits in that seat.",
    "player_present": "That seat's player has neither left nor missed two prompts in a row.",
    "scene_not_owed": "The caller does not owe that scene.",
    "no_such_text": "There is no text with that id.",
    "no_such_player": "There has been no player with that number.",
    "already_erased": "There is nothing left there to erase.",
    "log_full": "The log has no room for that. The game can still be paused and finished.",
    # An arbiter's
    "already_looking": "The arbiter can see the secrets already.",
    "no_deadline": "The prompt has no deadline to extend.",
    "no_such_entry": "The log has no entry at that position.",
    "already_void": "The game is void already.",
}
ERRORS: dict[int, dict[str, str]] = {
    400: {
        "invalid_request": "A field, parameter or header is missing, unknown or out of range.",
        "invalid_http": "The request is not valid HTTP/1.1.",
        "invalid_json": "The body is not JSON.",
        "too_deep": "The body is nested too deeply.",
        "invalid_idempotency_key": "The Idempotency-Key is too short or too long.",
        "field_conflict": "These fields can't go together, or this caller must give another.",
        "duplicate_name": "A list has the same name twice, leaving aside case and Unicode form.",
        "setup_mismatch": "The set-up needs one pair and one Ability for each seat.",
        "dice_not_rising": "Each die in `dice_for_points` must be larger than the one before.",
        "invalid_cursor": "The cursor is not one that this app's feed gave out.",
        "wrong_ruleset": "The command belongs to another game.",
    },
    401: {
        "invalid_token": "No credential came, or it is not one for this route and game.",
        "token_revoked": "The token or key has been replaced or revoked.",
        "invalid_ticket": "The ticket is wrong or has expired.",
        "app_key_required": "This server creates games only for an app key.",
    },
    403: {
        "forbidden": "The caller's role may not do this.",
        "invalid_invite": "The invite is wrong, used or replaced.",
        "not_seated": "The app's `user` has no seat in this game.",
        "cors_refused": "A browser asked leave for an origin, method or header that has none.",
        "look_first": "An arbiter must send `look` before seeing secrets.",
    },
    404: {
        "no_such_game": "There is no such game, or it is another app's.",
        "no_such_position": "The log has no such position.",
        "no_such_seat": "The game has no such seat.",
        "no_webhook": "The app has no webhook endpoint.",
        "no_such_delivery": "The app's delivery log has no such id.",
        "no_such_route": "There is no such route.",
    },
    405: {"method_not_allowed": "The route does not take that method."},
    409: {
        **_COMMAND_REFUSED,
        "log_diverged": "The cursor is past the end of the log. Read the view again.",
        "name_taken": "Someone at the table has that name.",
        "already_seated": "The app's `user` has a seat in this game already.",
        "cursor_expired": "The feed no longer holds all that follows the cursor.",
        "private_target": "The webhook's URL leads to an address that is not public.",
    },
    413: {"too_large": f"The body is over {BODY_BYTES:,} bytes."},
    422: {"idempotency_key_reused": "That Idempotency-Key was used with another body."},
    429: {"too_fast": "Too many requests or open streams. Wait for Retry-After."},
    431: {"headers_too_large": "The URL and headers together are too large."},
    500: {
        "internal_error": "The server failed. Retry with the same Idempotency-Key.",
        "game_damaged": "The game's stored log is damaged. The operator can restore it.",
    },
    503: {
        "unavailable": "The store is away. Retry with the same Idempotency-Key.",
        "unknown_rules": "This server lacks the game's package or version. Nothing has changed.",
    },
}
_FORBIDDEN = ["forbidden", "not_seated", "look_first"]


class ErrorCodes:
    """`ERRORS`, with the refusals of each game's own rules."""

    def __init__(self, catalog: Catalog) -> None:
        own = {code: about for game in catalog for code, about in game.refusals.items()}
        self.meanings = ERRORS | {409: own | ERRORS[409]}
        self.codes = list(dict.fromkeys(c for codes in self.meanings.values() for c in codes))
        self._usual = {403: _FORBIDDEN, 409: [*_COMMAND_REFUSED, *own]}

    def by_status(self, errors: list[int | str]) -> dict[int, list[str]]:
        """A status stands for its usual codes, and a code for itself, under its lowest status."""
        found: dict[int, list[str]] = {}
        for error in errors:
            if isinstance(error, int):
                status, codes = error, self._usual.get(error, list(ERRORS[error]))
            elif statuses := [status for status in ERRORS if error in ERRORS[status]]:
                status, codes = min(statuses), [error]
            else:
                raise ValueError(f"{error} must be listed in {__name__}")
            found[status] = list(dict.fromkeys(found.get(status, []) + codes))
        return dict(sorted(found.items()))
