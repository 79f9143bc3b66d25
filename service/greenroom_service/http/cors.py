"""Which other origins' pages may call the API."""

from litestar.config.cors import CORSConfig
from litestar.constants import DEFAULT_ALLOWED_CORS_HEADERS

from greenroom_events.refusals import Forbidden
from greenroom_service.http.call import Call
from greenroom_service.settings import Settings


def configure(settings: Settings) -> CORSConfig | None:
    if not settings.cors_origins:
        return None
    return CORSConfig(
        allow_origins=list(settings.cors_origins),
        allow_methods=["GET", "HEAD", "POST", "PUT", "DELETE"],
        allow_headers=[
            "Authorization",
            "Greenroom-Signature",
            "Idempotency-Key",
            "If-None-Match",
            "Last-Event-ID",
            "Prefer",
            "X-Request-Id",
        ],
        expose_headers=["ETag", "Preference-Applied", "Retry-After", "Server-Time", "X-Request-Id"],
    )


def preflight_refusal(config: CORSConfig, call: Call) -> Forbidden | None:
    """Litestar would refuse the same preflights, but in plain text and with no advice."""
    origin = call.header(b"origin")
    if call.scope["method"] != "OPTIONS" or not origin:
        return None
    method = call.header(b"access-control-request-method")
    asked = (call.header(b"access-control-request-headers") or "").lower().split(",")
    allowed = {name.lower() for name in (*config.allow_headers, *DEFAULT_ALLOWED_CORS_HEADERS)}
    if not config.is_origin_allowed(origin):
        detail = "That origin is not among this server's `--cors-origins`."
    elif method and method not in config.allow_methods:
        detail = f"A page may use only {', '.join(config.allow_methods)}."
    elif {name.strip() for name in asked} - {"", *allowed}:
        detail = f"A page may send only these headers: {', '.join(sorted(allowed))}."
    else:
        return None
    return Forbidden(detail, "cors_refused")
