"""Every screen: that axe-core finds nothing serious in it, and that a move fits on a phone."""

import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import screens
from tests.browser.visitor import DESKTOP, PHONE
from tests.support.client import Table

SERIOUS = """async (options) =>
  (await axe.run({ ...options, resultTypes: ["violations"] })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => [id, node.html, node.failureSummary]))"""
BROKEN_WORDS = """() => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
  while (texts.nextNode())
    for (const { 0: word, index } of texts.currentNode.data.matchAll(/[A-Za-z]{2,}/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + word.length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) broken.push(word);
    }
  return broken;
}"""


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    for file in Path(__file__).parent.glob("package*.json"):
        shutil.copy(file, folder)
    install = ["npm", "ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(install, cwd=folder, check=True, capture_output=True)
    source = (folder / "node_modules/axe-core/axe.min.js").read_text()

    def findings(visitor):
        """Only contrast depends on the colour scheme."""
        page = visitor.page
        if not page.evaluate("'axe' in window"):
            page.evaluate(f"() => {{ {source}\n }}")
        page.emulate_media(color_scheme="light")
        found = page.evaluate(SERIOUS, {"preload": False})
        page.emulate_media(color_scheme="dark")
        return found + page.evaluate(SERIOUS, {"preload": False, "runOnly": ["color-contrast"]})

    return findings


def unfold_all(visitor):
    visitor.page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")


@pytest.mark.parametrize("game", [screens.quest, screens.tragedy], ids=lambda game: game.__name__)
def test_every_phase_fits_a_phone_and_is_accessible(visitor, server, audit, game):
    player = visitor(viewport=PHONE)
    page, found = player.page, []
    for name, table, seat in game(server):
        player.sit(table, seat).show("Now" if name == "ended" else "Move")
        assert page.evaluate("document.documentElement.scrollHeight") == PHONE["height"], name
        expect(player.recent.locator(".direction").last).to_be_in_viewport()
        if name != "ended":
            expect(player.move).to_be_in_viewport(ratio=1)
            expect(page.get_by_role("timer")).to_be_in_viewport(ratio=1)
        if name in ("bid", "discard"):  # the player's own roll, though much has happened since
            expect(player.recent.locator(".pinned")).to_be_in_viewport(ratio=0.99)
        if name == "discard":
            expect(player.cue).to_contain_text("your move · you owe 2 scenes")
        found += audit(player)
        assert page.evaluate(BROKEN_WORDS) == [], name
        player.show("Stage")
        assert page.evaluate(BROKEN_WORDS) == [], name
        assert not player.overflows(), name
        if name in ("rebid", "vote", "aid", "ended"):  # between them, all that a stage can show
            found += audit(player)
        if name in ("secondary", "redistribute"):
            page.set_viewport_size(DESKTOP)
            unfold_all(player)
            found += audit(player)
            page.set_viewport_size(PHONE)

    player.open(f"#game={table.id}&at=8").page.locator("[data-step]").wait_for()
    found += audit(player)
    assert not found, found


def test_every_other_screen_is_accessible(visitor, example_server, audit):
    guest = visitor(failures=True)
    guest.url = example_server.url
    lobby, pearls = (
        Table(example_server, "quest", 3, join=False),
        Table(example_server, "pearls", 2),
    )
    lobby.join("North")
    arbiter = example_server.run("arbiter", pearls.id).stdout.strip()
    for link, sign in (
        ("#new=quest", "Open the table"),
        (f"#game={lobby.id}&invite={lobby.invite}", "Take a seat"),
        (f"#game={lobby.id}&token={lobby.tokens['host']}", "Make an invite link"),
        (f"#game={pearls.id}&token={pearls.tokens[0]}", "How deep do you dive?"),
        (f"#game={pearls.id}&token={arbiter}", "Void the game"),
        (f"#game={pearls.id}&token=wrong", "Stage door"),
        ("#", "Your move"),
    ):
        guest.open(link).page.get_by_text(sign).first.wait_for()
        unfold_all(guest)
        assert not (found := audit(guest)), (sign, found)

    guest.page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert [finding[0] for finding in audit(guest)] == ["button-name"]  # so the audit can fail
