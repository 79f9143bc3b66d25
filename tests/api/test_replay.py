"""The past, as each seat saw it: views, explanations, refused commands, exports and the story."""

import json
import random

import pytest

from greenroom_projections.proof.verify import verify
from tests.api.tables import appoint, bid, bidding, operator, rolling, say
from tests.support.client import Table, events, ok, problem
from tests.support.moves import any_move


def test_any_position_is_replayed_just_as_each_seat_saw_it(server, second_server):
    table, whim, seen = Table(server, "quest", 3, options={"max_turns": 5}), random.Random(0), {}
    while (views := [table.view(who) for who in (0, 1, 2, "spectator")])[0]["prompt"]:
        seen[views[0]["position"]] = views
        seat = views[0]["prompt"]["waiting_on"][0]
        if views[0]["position"] == 20:
            log_then = [table.log(who) for who in (0, "spectator")]
            assert table.view(0, at=10) == table.view(0, at=10, seat=0) == seen[10][0]
            for who in (1, "host", "spectator"):
                assert problem(table.get(who, at=10, seat=0), 403) == "forbidden"
        ok(table.post(seat, any_move(views[seat], whim)))
    other = table.via(second_server)
    for position, views in seen.items():
        assert [other.view("host", at=position, seat=seat) for seat in range(3)] == views[:3]
        assert [other.view(who, at=position) for who in (0, "spectator")] == views[::3]
    assert [other.log(who)[:20] for who in (0, "spectator")] == log_then
    assert ok(other.get("spectator", "/log", seat=0, limit=20))["entries"] == log_then[0]


def test_a_long_game_is_replayed_and_repeated_by_a_process_that_never_saw_it(server, second_server):
    table, replies = bidding(server), {}
    for position in range(8, 560):
        command = {"type": "pause" if position % 2 == 0 else "resume"}
        replies[position] = command, table.post("host", command, str(position))
    other = table.via(second_server)
    for position in (8, 31, 32, 33, 256, 257, 511, 512, 513, 544, 559):
        command, reply = replies[position]
        assert other.view("host", at=position) == ok(reply)["view"]
        assert other.post("host", command, str(position)).content == reply.content
    assert other.log(0) == table.log(0)


def test_a_position_or_seat_that_there_never_was_is_not_found(server):
    table = bidding(server)
    for position in (0, 8, 10**30):
        assert problem(table.get(0, at=position), 404) == "no_such_position"
        assert problem(table.get(0, f"/log/{position}/explanation"), 404) == "no_such_position"
    assert problem(table.get(0, seat=3), 404) == "no_such_seat"
    assert table.view(2, at=1)["seats"] == []


def test_an_explanation_says_who_rolled_what_against_which_deadline_under_which_rule(server):
    table = rolling(server, dice=[4, 1], timers={"roll": 600})
    deadline = table.view()["prompt"]["deadline"]
    position = table.move(0, "roll")["position"]
    why = ok(table.get("spectator", f"/log/{position}/explanation"))
    assert (why["by"], why["deadline"]) == ({"role": "player", "seat": 0}, deadline)
    assert [die["face"] for die in why["dice"]] == [4, 1]
    assert "Q15" in why["rules"]
    assert "Hope falls from 10 to 8" in " ".join(why["sentences"])
    assert why["changes"]


def test_an_explanation_keeps_a_bid_from_rivals_until_the_end(server):
    table = bidding(server)
    ok(table.post(1, bid(7)))

    def told(who):
        return ok(table.get(who, "/log/8/explanation"))

    own = told(1)
    assert (own["command"], told(0)["command"], told("host")["command"]) == ("bid", None, None)
    table.send("host", "abandon")
    assert told(0) == told("spectator") == own


def test_every_entry_of_both_games_can_be_explained(server):
    for ruleset, options in [("quest", {"max_turns": 3}), ("tragedy", {"dice_per_cause": 1})]:
        table = Table(server, ruleset, 3, options=options, setup={"title": "A Play"})
        say(table, "host")
        table.play()
        for entry in table.log():
            why = ok(table.get(0, f"/log/{entry['position']}/explanation"))
            assert (why["hash"], why["by"], why["at"]) == (entry["hash"], entry["by"], entry["at"])
            assert len(why["sentences"]) > 1


def test_refused_commands_are_kept_for_their_sender_and_nobody_can_crowd_out_anothers(server):
    table = bidding(server)
    assert table.post(1, bid(11) | {"narration": "Private words."}).status_code == 409
    assert table.post(1, {"type": "Private words."}).status_code == 400
    for amount in range(11, 116):
        table.post(0, bid(amount))

    def kept(who):
        return ok(table.get(who, "/refusals"))["refusals"]

    assert [(r["code"], r["rule"], r["position"]) for r in kept(1)] == [
        ("not_enough_fate", "Q6", 7),
        ("invalid_request", None, 7),
    ]
    assert "Private" not in str(kept(1))
    assert [refusal["fields"]["amount"] for refusal in kept(0)] == list(range(16, 116))
    assert kept(2) == kept("host") == []
    appoint(server, table)
    assert problem(table.get("arbiter", "/refusals"), 403) == "look_first"
    table.send("arbiter", "look", reason="A complaint.")
    assert kept("arbiter") == kept(1) + kept(0)


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        (b'{"type": "bid", "amount": "two", "narration": "She pauses."}', True),
        (b'{"type": "bid", "amount": , "narration": "She pauses."}', True),
        (b'{"type": "narrate", "narration": "pause", "pause": true}', True),
        (b'{"type": "pause", "reason": ""}', False),
        (b'{"type": "\\u0070ause", "reason": ""}', False),
        (b'{"type": "Pause"}', False),
        (b'{"type": "pause", "reason": "Too dark', False),
        (b'{"command": "pause"}', False),
    ],
)
def test_a_malformed_command_is_kept_unless_it_was_meant_as_a_pause(server, body, kept):
    table = bidding(server)
    problem(table.http.post(f"{table.path}/commands", content=body, headers=table.headers(1)), 400)
    assert len(ok(table.get(1, "/refusals"))["refusals"]) == kept


def test_an_export_holds_what_its_caller_may_know_and_agrees_with_their_receipts(server, tmp_path):
    table = Table(server, "quest", 3, options={"max_turns": 2})
    kept = table.send(0, "choose_objective", prompt=1, key=2 * table.view(0)["hand"]["pair"])
    for who, seats in [(0, [0]), ("host", []), ("spectator", [])]:
        reply = table.get(who, "/export")
        verdict = verify(reply.content)
        assert (ok(reply)["secrets_of"], ok(reply)["seed"]) == (seats, None)
        assert verdict.sound and verdict.left
    table.play()
    files = {
        "game": table.get("spectator", "/export").text,
        "keys": server.http.get("/v1/signing-keys").text,
        "receipts": json.dumps([table.made["receipt"], kept["receipt"]]),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    game, keys, receipts = (str(tmp_path / name) for name in files)
    flags = ["--key", keys, "--receipt", receipts, "--invite", table.invite, "--json"]
    verdict = json.loads(operator(server, "verify", game, *flags).stdout)
    assert (verdict["outcome"], verdict["left"]) == ("sound", [])
    assert (verdict["key_confirmed"], verdict["receipts"]) == (True, 2)


def test_the_transcript_is_markdown_in_which_players_text_stays_text(server):
    table = bidding(server, setup={"title": "The <b>Grail</b>"})
    say(table, words="# Not a heading\n<script>x</script> [a link](http://example.com)")
    reply = table.get("spectator", "/transcript")
    assert reply.headers["content-type"] == "text/markdown; charset=utf-8"
    assert reply.headers["x-content-type-options"] == "nosniff"
    assert all(words in reply.text for words in ("Grail", "North", "Not a heading"))
    assert not any(markup in reply.text for markup in ("<b>", "<script>", "\n# Not", "[a link]("))
    assert events(table.log(), "narrated")[0]["narration"].startswith("# Not a heading\n<script>")
