"""/openapi.json and /docs, as they are served."""

import re

import pytest

from greenroom_service.http.routes.reference import schema_json
from greenroom_service.http.schema.markup import prose, sample
from tests.browser.visitor import chromium
from tests.schema.published import OPERATIONS, SCHEMAS


def test_the_server_gives_the_document_to_anyone(server):
    reply = server.http.get("/openapi.json")
    assert (reply.headers["content-type"], reply.content) == ("application/json", schema_json())


@pytest.mark.parametrize("path", ["/openapi.json", "/docs"])
def test_an_unchanged_copy_is_not_sent_again(server, path):
    tag = server.http.get(path).headers["etag"]
    assert server.http.get(path, headers={"If-None-Match": tag}).status_code == 304


def test_the_page_has_every_operation_type_and_code_and_no_dead_link(server):
    page = server.http.get("/docs").text
    anchors = re.findall(r' id="([^"]+)"', page)
    assert len(anchors) == len(set(anchors))
    assert set(anchors) >= {*OPERATIONS, *SCHEMAS}
    assert set(re.findall(r' href="#([^"]+)"', page)) <= set(anchors)
    for code in SCHEMAS["ErrorCode"]["x-extensible-enum"]:
        assert f"<th><code>{code}</code></th>" in page


def test_text_in_the_document_stays_text():
    for html in (prose("<img src=x>"), sample("<img src=x>"), sample({"<img>": "<img src=x>"})):
        assert "<img" not in html
        assert "&lt;img src=x&gt;" in html


def test_a_browser_loads_nothing_else_and_can_follow_a_type_on_any_screen(server):
    with chromium() as browser:
        page, requests, complaints = browser.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(f"{server.url}/docs")
        page.click("nav a[href='#send_command']")
        page.click("#send_command a[href='#BidCommand']")
        assert "0 to 1,000,000" in page.inner_text(":target")
        for width in (360, 800, 1400):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (requests, complaints) == ([f"{server.url}/docs"], [])
