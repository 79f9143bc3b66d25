"""The Litestar application."""

from litestar import Litestar
from litestar.config.cors import CORSConfig

from greenroom_service.http import problems
from greenroom_service.http.operations import options_routes
from greenroom_service.http.pages import get_table
from greenroom_service.http.routes import OPERATIONS
from greenroom_service.monitoring.route import get_metrics
from greenroom_service.settings import Settings


def create_app(settings: Settings) -> Litestar:
    return Litestar(
        [
            get_table,
            get_metrics,
            *options_routes(OPERATIONS),
            *(operation.route() for operation in OPERATIONS),
        ],
        exception_handlers={Exception: problems.respond},
        cors_config=_cors(settings),
        openapi_config=None,  # its schemas lose discriminators and nested constraints
        logging_config=None,
    )


def _cors(settings: Settings) -> CORSConfig | None:
    if not settings.cors_origins:
        return None
    return CORSConfig(
        allow_origins=[origin.rstrip("/") for origin in settings.cors_origins],
        allow_methods=["GET", "POST", "PUT", "DELETE"],
        allow_headers=[
            "Authorization",
            "Idempotency-Key",
            "If-None-Match",
            "Last-Event-ID",
            "X-Request-Id",
        ],
        expose_headers=["ETag", "Retry-After", "Server-Time", "X-Request-Id"],
    )
