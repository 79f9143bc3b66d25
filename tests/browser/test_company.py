"""Getting a game together, and looking after it."""

from playwright.sync_api import expect

from tests.browser.visitor import PHONE, saying
from tests.support.client import Table

HOSTILE = '<img src=x onerror="alert(1)"></p><script>alert(2)</script> **&amp;** \u202e'


def test_one_press_starts_a_game_with_bots_and_the_front_page_remembers_it(visitor):
    player = visitor(viewport=PHONE).open()
    player.page.get_by_role("article", name="Quest").get_by_text("Play with bots").click()
    expect(player.cue).to_contain_text("Choose your secret objective.")
    expect(player.page.locator(".bids li", has_text=saying("(bot)sealed"))).to_have_count(2)

    player.new_tab().open().page.get_by_role("link", name="A game of Quest").click()
    expect(player.cue).to_contain_text("Choose your secret objective.")
    player.page.get_by_role("link", name="Greenroom").click()
    player.press("Forget A game of Quest")
    expect(player.page.get_by_text("Your games")).to_have_count(0)
    assert "gr_" not in player.page.evaluate("JSON.stringify(localStorage)")


def test_a_game_can_be_started_and_played_by_keyboard_alone(visitor):
    player = visitor().open()
    page, keys = player.page, player.page.keyboard

    def tab_to(target):
        target.wait_for()
        for _ in range(6):
            keys.press("Tab")
            if target.evaluate("(element) => element === document.activeElement"):
                return
        raise AssertionError(f"Six tabs did not reach {target}")

    tab_to(player.field("Your name"))
    keys.type("North")
    tab_to(page.get_by_role("article", name="Quest").get_by_role("button"))
    keys.press("Enter")
    tab_to(page.get_by_role("radio").first)
    keys.press("ArrowDown")
    tab_to(player.button("Keep it secret"))
    keys.press("Enter")
    page.get_by_role("slider").wait_for()
    keys.press("Tab")  # the focus was not lost with the form that had it
    for _ in range(4):
        keys.press("ArrowRight")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "4 Fate buys a D6")
    tab_to(player.button("Seal a bid of 4"))
    expect(player.button("Seal a bid of 4")).to_be_enabled()
    keys.press("Enter")
    expect(player.story).to_contain_text("The bids are shown: North bid 4,")
    unnamed = ("- button", "- textbox", "- radio", "- slider", "- link", "- img")
    lines = page.locator("body").aria_snapshot().splitlines()
    assert [line for line in lines if line.strip().rstrip(":") in unnamed] == []


def test_a_host_comes_in_by_token_seats_a_bot_for_a_leaver_and_abandons(visitor, server):
    table = Table(server, "tragedy", 2, pace="untimed")
    table.send(1, "leave")
    host = visitor(permissions=["clipboard-read", "clipboard-write"]).open()
    host.unfold("Enter with a token")
    host.field("Game id or link").fill(f" {table.id.upper()} ")
    host.field("Token").fill(f"Bearer {table.tokens['host']}")
    host.press("Enter")
    host.press("Seat a bot")
    expect(host.stage).to_contain_text(saying("played by Snug (bot)"))

    host.unfold("Links and tokens")
    host.press("Copy: Link for your other device")
    assert host.page.evaluate("navigator.clipboard.readText()").endswith(table.tokens["host"])
    host.unfold("Leaving")
    host.press("Abandon the game")
    expect(host.cue).to_contain_text("The game is abandoned.")
    host.page.get_by_role("link", name="Replay").click()
    expect(host.stage).to_contain_text(saying("North has no character."))


def test_hostile_and_very_long_text_stays_text_until_it_is_erased(visitor, server):
    names = [f"{n}{HOSTILE}{'W' * 120}".replace("\u202e", "") for n in range(9)]
    setup = {"pairs": [names[0:2], names[2:4], names[4:6]], "abilities": names[6:]}
    quest = Table(server, "quest", 3, join=False, setup=setup | {"title": names[0]})
    tragedy = Table(server, "tragedy", 3, join=False, setup={"title": names[0]})
    reader = visitor(viewport=PHONE)

    def assert_harmless():
        expect(reader.page.locator("main")).to_contain_text("<script>alert(2)</script>")
        assert reader.page.locator("#page :is(img, script)").count() == 0
        assert not reader.overflows()

    for table in (quest, tragedy):
        for name in names[:3]:
            table.join(name)
        reader.open(f"#game={table.id}&invite={table.invite}")
        assert_harmless()
        for seat in range(3) if table is tragedy else ():
            table.move(seat, "create_character", name=names[seat], causes=names[3:6])
        view = table.play(lambda view: view["prompt"]["phase"] in ("vote", "aid"))
        said = table.send(1, "narrate", narration=HOSTILE + "W" * 7000)["position"]
        reader.sit(table, view["prompt"]["waiting_on"][0]).move.wait_for()
        assert_harmless()
        reader.open(f"#game={table.id}&at={said}").page.locator("[data-step]").wait_for()
        assert_harmless()

    reader.open().page.get_by_text("Your games").wait_for()
    assert_harmless()
    reader.sit(tragedy, 1).open().sit(tragedy, 0)  # so the browser has saved that name too
    expect(reader.story).to_contain_text(names[1])
    tragedy.send(1, "erase_player")
    expect(reader.story).to_contain_text("The name and words of the player in seat 1 are erased.")
    expect(reader.page.locator("main")).not_to_contain_text(names[1])
    expect(reader.story).not_to_contain_text("W" * 7000)
