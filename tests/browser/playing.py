"""Playing whole games through the page."""

from tests.support.waiting import eventually


def host_a_table(host, game, name, fill_in=lambda: None):
    """Returns the invite link."""
    host.open().page.get_by_role("article", name=game).get_by_text("Set up a table").click()
    host.button("Open the table").wait_for()
    host.field("Your name").fill(name)
    fill_in()
    host.press("Open the table")
    return host.field("Invite link").input_value()


def play_to_the_end(visitors, move):
    """Calls `move(visitor, phase)` for whoever the page says is awaited. Returns those phases."""
    phases = set()

    def over():
        ended = []
        for visitor in visitors:
            phase, awaited = visitor.glance()
            ended.append(phase == "ended")
            if awaited:
                assert not visitor.overflows(), phase
                phases.add(phase)
                with visitor.page.expect_response("**/commands") as reply:
                    move(visitor, phase)
                assert reply.value.ok, reply.value.text()
                visitor.reach(reply.value.json()["position"])
        return all(ended)

    eventually(over, 240)
    return phases


def submit(visitor):
    visitor.move.locator("[type=submit]").click()


def pick_first(visitor):
    visitor.move.get_by_role("radio").first.check()
