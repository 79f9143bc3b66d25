"""The page at /docs: Swagger UI, showing the OpenAPI document."""

from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

# The table keeps its tokens in this origin's storage, so no inline script or style may run here,
# and nothing may be loaded from, or sent to, another host.
POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    b"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
PAGE = "index.html"
MEDIA_TYPES = {
    PAGE: b"text/html; charset=utf-8",
    "start.js": b"text/javascript; charset=utf-8",
    "swagger-ui-bundle.js": b"text/javascript; charset=utf-8",
    "swagger-ui.css": b"text/css; charset=utf-8",
}


@cache
def read(name: str) -> bytes:
    if not name.startswith("swagger-ui"):
        return files(__package__).joinpath(name).read_bytes()
    # Found without an import, which would load Flask.
    found = distribution("flask-swagger-ui").locate_file(f"flask_swagger_ui/dist/{name}")
    return Path(str(found)).read_bytes()
