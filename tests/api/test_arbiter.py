"""An arbiter is appointed by the operator, and does nothing that the table can't see."""

from tests.api.tables import appoint, assert_sound, bid, bidding, operator
from tests.support.client import events, ok, problem

WHY = "South says that the round closed early."


def test_the_command_prints_a_token_and_the_table_is_told(server):
    table = bidding(server)
    token = server.run("arbiter", table.id).stdout.strip()
    view = table.view(token)
    assert (view["role"], view["you"], view["hand"]) == ("arbiter", None, None)
    entry = table.log()[-1]
    assert (entry["by"]["role"], entry["events"][0]["type"]) == ("operator", "arbiter_appointed")
    assert appoint(server, table) == token


def test_the_command_says_when_there_is_no_such_game(server):
    done = operator(server, "arbiter", "0" * 24)
    assert (done.exit_code, done.stdout) == (1, "")
    assert "There is no game" in done.stderr


def test_secrets_stay_closed_until_the_arbiter_has_told_the_table(server, second_server):
    table = bidding(server)
    ok(table.post(1, bid(7)))
    appoint(server, table)
    other = table.via(second_server)
    for route in ("", "/log", "/log/8/explanation"):
        assert problem(other.get("arbiter", route, seat=1), 403) == "look_first"
    assert ok(other.get("arbiter", "/export"))["secrets_of"] == []
    table.send("arbiter", "look", reason=WHY)
    assert events(table.log(0), "arbiter_looked")[0]["reason"] == WHY
    assert other.view("arbiter", seat=1) == table.view(1)
    assert ok(other.get("arbiter", "/log", seat=1))["entries"] == table.log(1)
    assert ok(other.get("arbiter", "/log/8/explanation"))["command"] == "bid"
    export = ok(other.get("arbiter", "/export"))
    assert (export["secrets_of"], export["seed"]) == ([0, 1, 2], None)
    assert problem(other.get("host", seat=1), 403) == "forbidden"


def test_a_new_arbiter_revokes_the_last_and_must_announce_a_look_of_their_own(server):
    table = bidding(server)
    first = appoint(server, table)
    table.send(first, "look", reason=WHY)
    appoint(server, table, "--replace")
    assert problem(table.get(first), 401) == "token_revoked"
    assert problem(table.get("arbiter", seat=0), 403) == "look_first"


def test_each_act_needs_a_reason_and_is_an_entry_that_leaves_the_past_alone(server):
    table = bidding(server, timers={"bid": 600})
    appoint(server, table)
    past = table.log(0)
    acts = [
        {"type": "pause"},
        {"type": "extend", "seconds": 60},
        {"type": "resume"},
        {"type": "add_ruling", "position": 7},
        {"type": "erase_text", "text": 0},
        {"type": "void"},
    ]
    for act in acts:
        assert ok(table.post("arbiter", act), 400)["field"] == "reason"
        table.send("arbiter", **act, reason=WHY)
        entry = table.log()[-1]
        assert (entry["by"]["role"], entry["events"][0]["reason"]) == ("arbiter", WHY)
    assert [entry["hash"] for entry in table.log(0)[:8]] == [entry["hash"] for entry in past]
    assert table.view()["result"] == {"reason": "void", "winners": []}
    assert assert_sound(table).left == ()


def test_a_player_cannot_lift_an_arbiters_pause(server):
    table = bidding(server)
    table.send(appoint(server, table), "pause", reason=WHY)
    assert problem(table.post(0, {"type": "resume"}), 403) == "forbidden"
    assert table.send("host", "resume")["view"]["status"] == "playing"
