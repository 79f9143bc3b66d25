"""How the table's files are served."""

import re

import pytest

from tests.support.client import problem
from tests.support.waiting import eventually


def test_every_file_that_the_page_needs_is_served_under_the_policy(server):
    page = server.http.get("/")
    named = set(re.findall(r'(?:src|href)="(/web/[^"]+)"', page.text))
    named |= set(re.findall(r'url\("(.+?)"\)', server.http.get("/web/styles/base.css").text))
    assert {"/web/main.js", "/web/quest/board.js", "/web/fonts/alegreya.woff2"} <= named
    for reply in [page, *map(server.http.get, named)]:
        assert reply.status_code == 200, reply.url
        policy = reply.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert not re.search(r"unsafe|\*|https?:|data:", policy)
        assert reply.headers["x-content-type-options"] == "nosniff"


def test_a_file_that_has_not_changed_is_not_sent_again(server):
    tag = server.http.head("/web/main.js").headers["etag"]
    assert server.http.get("/web/main.js", headers={"If-None-Match": tag}).status_code == 304
    assert server.http.get("/web/dom.js", headers={"If-None-Match": tag}).status_code == 200


@pytest.mark.parametrize("path", ["nothing.js", "styles", "%2e%2e/settings.py", "..%2fpy.typed"])
def test_nothing_else_is_served(server, path):
    assert problem(server.http.get(f"/web/{path}"), 404) == "no_such_route"


def test_the_browser_would_refuse_markup_made_from_a_string(visitor):
    page = visitor().open()
    page.page.get_by_role("heading", name="Greenroom").wait_for()
    with pytest.raises(Exception, match="TrustedHTML"):
        page.page.evaluate("document.body.innerHTML = '<b>bold</b>'")
    # This also shows that the other tests would hear of a breach.
    eventually(lambda: page.page.title() and any("CSP:" in fault for fault in page.faults()))
    page.context.close()
    page.errors.clear()
