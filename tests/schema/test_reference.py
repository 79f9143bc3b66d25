"""/openapi.json and /docs, as they are served."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PATIENCE, Visitor, chromium
from tests.schema.published import FILE, FLAT_FILE, OPERATIONS
from tests.support.client import ok, problem


def test_the_server_gives_the_document_to_anyone(server):
    reply = server.http.get("/openapi.json")
    assert (reply.headers["content-type"], reply.content) == ("application/json", FILE.read_bytes())
    assert server.http.get("/openapi.json?flat=true").content == FLAT_FILE.read_bytes()
    assert server.http.get("/openapi.json?flat=false").content == FILE.read_bytes()
    assert problem(server.http.get("/openapi.json?flat=maybe"), 400) == "invalid_request"


@pytest.mark.parametrize("path", ["/openapi.json", "/docs", "/docs?file=swagger-ui-bundle.js"])
def test_an_unchanged_copy_is_not_sent_again(server, path):
    tag = server.http.get(path).headers["etag"]
    assert server.http.get(path, headers={"If-None-Match": tag}).status_code == 304


@pytest.mark.parametrize("name", ["", "__init__.py", "swagger-ui.js", "../overview.md"])
def test_the_page_has_no_other_files(server, name):
    assert problem(server.http.get("/docs", params={"file": name}), 404) == "no_such_route"


def test_the_policy_allows_nothing_inline_and_no_other_host(server):
    policy = server.http.get("/docs").headers["content-security-policy"]
    sources = {name: rest for name, *rest in map(str.split, policy.split(";"))}
    assert sources.pop("img-src") == ["'self'", "data:"]
    assert sources["default-src"] == sources["frame-ancestors"] == ["'none'"]
    assert {source for rest in sources.values() for source in rest} == {"'self'", "'none'"}


def test_every_sample_of_a_new_game_is_accepted(server):
    (media,) = OPERATIONS["create_game"]["requestBody"]["content"].values()
    for sample in media["examples"].values():
        ok(server.http.post("/v1/games", json=sample["value"]), 201)


class Reader(Visitor):
    """Someone at /docs, who takes each route and sample from the words of its first steps."""

    def step(self, number, sample=None, game=None, invite=None):
        words = self.page.locator(".info ol > li").nth(number - 1).locator("code").all_inner_texts()
        method, path = words[0].split()
        route = self.page.locator(
            f".opblock-{method.lower()}", has=self.page.locator(f'[data-path="{path}"]')
        )
        if "is-open" not in route.get_attribute("class"):
            route.locator(".opblock-summary-control").click()
        if game:
            route.get_by_placeholder("id", exact=True).fill(game)
        if sample:
            assert sample in words
            route.locator(".opblock-section-request-body .examples-select select").select_option(
                sample
            )
        if invite:
            body = route.locator("textarea")
            expect(body).to_have_value(re.compile("THE-INVITE"))
            body.fill(body.input_value().replace("THE-INVITE", invite))
        with self.page.expect_response(lambda reply: "/v1/" in reply.url) as sent:
            route.get_by_role("button", name="Execute").click()
        assert sent.value.ok, sent.value.text()
        shown = route.locator(".live-responses-table .highlight-code pre")
        expect(shown).to_contain_text(re.findall("[0-9a-f]{24,}", sent.value.text())[-1])
        return json.loads(shown.inner_text())

    def authorize(self, token):
        self.page.locator(".auth-wrapper .authorize").click()
        form = self.page.locator(".auth-container", has=self.page.get_by_text("token", exact=True))
        if form.get_by_text("Logout").count():
            form.get_by_text("Logout").click()
        form.get_by_role("textbox").fill(token)
        form.get_by_text("Authorize", exact=True).click()
        form.get_by_text("Close").click()

    def make_a_first_move(self, game, bots, move):
        made = self.step(1, game)
        seat = self.step(2, "with_an_invite", made["id"], made["invite"])
        self.authorize(made["host_token"])
        for _ in range(bots):
            self.step(3, "add_bot", made["id"])
        self.authorize(seat["token"])
        view = self.step(4, game=made["id"])
        assert (view["ruleset"], view["legal"][0]["type"]) == (game, move)
        moved = self.step(5, move, made["id"])
        assert moved["view"]["you"] == seat["seat"]
        assert move not in [offer["type"] for offer in moved["view"]["legal"]]


def test_the_first_steps_make_a_first_move_in_either_game(server):
    with chromium() as browser:
        reader = Reader(browser, server.url).open("docs")
        reader.context.set_default_timeout(4 * PATIENCE)  # to open a route is seconds of work
        expect(reader.page.locator(".opblock")).to_have_count(len(OPERATIONS))
        reader.make_a_first_move("quest", 2, "choose_objective")
        reader.make_a_first_move("tragedy", 1, "create_character")
        assert reader.faults() == []  # no breach of the policy, and no other host
        assert reader.page.evaluate("localStorage.length + sessionStorage.length") == 0
