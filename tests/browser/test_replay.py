"""Looking back over a game, as a player and as an arbiter."""

from playwright.sync_api import expect

from tests.browser.visitor import PHONE, saying
from tests.support.client import Table


def seek(visitor, position):
    visitor.field("Timeline").fill(str(position))
    visitor.page.locator(f"[data-step='{position}']").wait_for()


def legend(visitor):
    return visitor.page.locator(".legend b")


def positions_of(table, type):
    return [e["position"] for e in table.log() if any(v["type"] == type for v in e["events"])]


def test_the_timeline_eyes_chart_and_link_of_a_finished_quest(visitor, server):
    table = Table(server, "quest", 3, options={"max_turns": 5})
    table.play(lambda view: view["table"]["turn"] == 2)
    north = visitor().sit(table, 0)
    north.page.get_by_role("link", name="Replay").click()
    north.page.locator("[data-step]").wait_for()
    expect(north.page.get_by_role("radio")).to_have_count(1)

    north.reach(table.play()["position"])
    north.pick("Through whose eyes", "South")
    for position in (1, *positions_of(table, "attack_rolled")):
        seek(north, position)
        past = table.view(2, at=position)
        expect(legend(north)).to_have_text([str(k["value"]) for k in past["table"]["keys"][::2]])
        expect(north.page.locator(".hand .coin")).to_have_text(str(past["hand"]["fate"]))
    objective = past["table"]["keys"][past["hand"]["objective"]]["name"]
    steps = table.get(2, f"/log/{position}/explanation").json()["steps"]
    (roll,) = [step["text"] for step in steps if step["event"] == "attack_rolled"]

    link = north.field("Link to this step").input_value()
    assert link == f"{server.url}/#game={table.id}&at={position}&seat=2"
    expect(north.page).to_have_url(link)
    watcher = visitor(viewport=PHONE).sit(table, "spectator").open(link)
    expect(watcher.page.locator(".explanation")).to_contain_text(roll)
    expect(watcher.page.locator(".hand")).to_contain_text(objective)
    watcher.press("Previous turn")
    began = max(p + 1 for p in positions_of(table, "turn_opened") if p + 1 < position)
    expect(watcher.field("Timeline")).to_have_value(str(began))


def test_the_chart_of_dice_agrees_with_the_server_at_every_step(visitor, server):
    table = Table(server, "tragedy", 3, options={"happiness_at": 2, "consolation_at": 10})
    last = table.play()["position"]
    watcher = visitor().sit(table, "spectator").open(f"#game={table.id}&at=1")
    watcher.page.locator("[data-step]").wait_for()
    charted = watcher.page.evaluate(
        """async (last) => {
          const timeline = document.querySelector("[aria-label=Timeline]"), seen = [];
          for (let at = 7; at <= last; at++) {
            timeline.value = at;
            timeline.dispatchEvent(new Event("input"));
            await null;
            seen.push([...document.querySelectorAll(".legend b")].map((b) => +b.textContent));
          }
          return seen;
        }""",
        last,
    )
    sheets = [table.view(at=at)["table"]["characters"] for at in range(7, last + 1)]
    assert charted == [[sum(c["dice"] for c in s["causes"]) for s in step] for step in sheets]
    watcher.page.locator(f"[data-step='{last}']").wait_for()


def test_an_arbiter_follows_a_link_pastes_a_token_and_rules_on_a_refused_bid(visitor, server):
    table = Table(server, "quest", 3, dice=[])
    view = table.play(lambda view: view["prompt"]["phase"] == "bid")
    table.post(1, {"type": "bid", "prompt": view["prompt"]["id"], "amount": 11})
    disputed = table.move(1, "bid", amount=7)["position"]
    token = server.run("arbiter", table.id).stdout

    arbiter = visitor(failures=True).open(f"#game={table.id}&at={disputed}")
    arbiter.field("Token").fill(token[:-5])
    arbiter.press("Enter")
    expect(arbiter.page.locator("form [role=alert]")).to_contain_text("doesn't open this game")
    arbiter.field("Token").fill(f" {token.strip()} ")
    arbiter.press("Enter")
    explanation = arbiter.page.locator(".explanation")
    expect(explanation).to_contain_text("East, the player in seat 1, made a secret move")

    def use(power, reason, fill_in=lambda form: None):
        arbiter.unfold(power)
        form = arbiter.page.get_by_role("form", name=power)
        fill_in(form)
        form.get_by_label("Reason").fill(reason)
        arbiter.press(power)

    use("Look at the secrets", "East says a bid went missing.")
    expect(explanation).to_contain_text("sent “bid”")
    refused = arbiter.page.get_by_role("region", name="Refused commands")
    expect(refused).to_contain_text(saying("East sent “bid”"))
    expect(refused).to_contain_text("amount 11")
    arbiter.pick("Through whose eyes", "East")
    expect(arbiter.stage).to_contain_text(saying("Eastsealed: 7"))

    use("Add a ruling", "The bid of 7 stands.")
    expect(arbiter.page.locator(".ruling")).to_contain_text("The bid of 7 stands.")
    arbiter.page.get_by_role("link", name="Table").click()
    expect(arbiter.story).to_contain_text(saying(f"on entry {disputed}: “The bid of 7 stands.”"))
    use(
        "Extend the deadline",
        "For the delay.",
        lambda form: form.get_by_label("Seconds").fill("60"),
    )
    expect(arbiter.story).to_contain_text("adds 1 minute")
    use("Erase a player's words", "On request.", lambda form: form.get_by_label("South").check())
    expect(arbiter.stage).to_contain_text("[erased] in seat 2")
    use("Void the game", "By agreement.")
    expect(arbiter.cue).to_contain_text("The game is void")


def test_a_player_erases_their_own_words_and_nobody_elses(visitor, server):
    table = Table(server, "tragedy", 2)
    table.send(1, "narrate", narration="Mine to keep.")
    regretted = table.send(0, "narrate", narration="I regret this.")["position"]
    north = visitor().sit(table, 0).open(f"#game={table.id}&at={regretted}")
    north.unfold("Erase words")
    north.press("Erase")
    expect(north.page.locator(".explanation")).to_contain_text("[erased]")
    expect(north.page.locator("main")).not_to_contain_text("I regret this.")
    north.press("Previous step")
    expect(north.page.locator(".explanation")).to_contain_text("Mine to keep.")
    expect(north.page.get_by_text("Erase words from")).to_have_count(0)

    table.send(1, "leave")
    table.join("Understudy", table.send("host", "open_seat", seat=1)["invite"])
    north.sit(table, 1).open(f"#game={table.id}&at={regretted - 1}")
    expect(north.page.locator(".explanation")).to_contain_text("Mine to keep.")
    expect(north.page.get_by_text("Erase words from")).to_have_count(0)
    seek(north, table.view()["position"])
    expect(north.page.get_by_text("Erase words from")).to_have_count(1)
