"""The table: the browser client in `web/`, served from memory."""

from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath
from typing import Any

from litestar import Request, route
from litestar.exceptions import NotFoundException
from litestar.types import ASGIApp

from greenroom_service.http.replies import Reply

# Trusted Types with no policy allowed: no script can turn a string into markup, even by mistake.
POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; "
    b"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    b"require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = (
    (b"content-security-policy", POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-cache"),  # so that an upgrade never mixes old modules with new
)
_MEDIA_TYPES = {
    ".css": b"text/css; charset=utf-8",
    ".html": b"text/html; charset=utf-8",
    ".js": b"text/javascript; charset=utf-8",
    ".svg": b"image/svg+xml",
    ".txt": b"text/plain; charset=utf-8",
    ".woff2": b"font/woff2",
}


@route(["/", "/web/{file:path}"], http_method=["GET", "HEAD"], name="get_table")
async def get_table(request: Request[Any, Any, Any]) -> ASGIApp:
    file = request.path_params.get("file", "/index.html")
    if file not in _files():
        raise NotFoundException
    body, media_type, tag = _files()[file]
    headers = (*_HEADERS, (b"etag", tag.encode()))
    if tag in request.headers.get("if-none-match", ""):
        return Reply(b"", 304, headers=headers)
    return Reply(body, 200, media_type, headers)


@cache
def _files() -> dict[str, tuple[bytes, bytes, str]]:
    """Each file's content, media type and ETag. No request's path ever reaches the disk."""
    found = dict(_walk(files("greenroom_service") / "web", ""))
    # Named up front, modules load side by side, and not one import after another.
    modules = [f'<link rel="modulepreload" href="/web{n}">' for n in found if n.endswith(".js")]
    page = found["/index.html"]
    found["/index.html"] = page.replace(b"<!-- modules -->", "\n    ".join(modules).encode())
    return {
        name: (body, media_type, f'"{blake2b(body, digest_size=16).hexdigest()}"')
        for name, body in found.items()
        if (media_type := _MEDIA_TYPES.get(PurePosixPath(name).suffix))
    }


def _walk(folder: Traversable, path: str) -> Iterator[tuple[str, bytes]]:
    for item in sorted(folder.iterdir(), key=lambda item: item.name):
        if item.is_dir():
            yield from _walk(item, f"{path}/{item.name}")
        else:
            yield f"{path}/{item.name}", item.read_bytes()
