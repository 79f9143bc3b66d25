"""The fault test notices when a safeguard is off, and each of its checks can say no."""

import json
from copy import deepcopy
from dataclasses import replace

import pytest

from tests.faults.audit import audit
from tests.faults.bots import Diary, Sent
from tests.faults.trial import Plan, run
from tests.support.client import Table
from tests.support.waiting import eventually

BRIEF = Plan(games=10, faults=0, commands=0)


def test_without_idempotency_keys_a_lost_reply_doubles_a_command(tmp_path):
    report = run(replace(BRIEF, without="idempotency", kinds=("drop_replies",)), tmp_path)
    assert any("no acknowledged command accounts for" in problem for problem in report.problems)


def test_without_durability_a_crash_loses_games(tmp_path):
    report = run(replace(BRIEF, without="durability", kinds=("kill_all_redis",)), tmp_path)
    assert any("it is lost" in problem for problem in report.problems)


@pytest.fixture(scope="module")
def played(server):
    """An honest diary and export, of a game with one timeout."""
    table = Table(server, "quest", 3, join=False, pace="untimed", timers={"objective": 1})
    replies = [table.made, *(table.join(name) for name in "ABC")]
    sent = [Sent(None, [reply["receipt"]]) for reply in replies]
    eventually(lambda: table.view()["prompt"]["phase"] == "bid")
    for line in ("One", "Two"):
        sent.append(Sent(line, [table.send(0, "narrate", narration=line)["receipt"]]))
    sent.append(Sent(None, [table.send("host", "abandon")["receipt"]]))
    diary = Diary(table.id, table.tokens["spectator"], sent, {1: table.log()[0]["hash"]})
    return diary, table.get("spectator", "/export").json()


def events(export, position):
    return export["entries"][position - 1]["public"]["events"]


LIES = {
    "is in the log 2 times": lambda diary, export: export["texts"][-1].update(text="One"),
    "1 times, not 0": lambda diary, export: diary.sent[4].receipts.clear(),
    "different receipts": lambda diary, _: diary.sent[4].receipts.extend(diary.sent[5].receipts),
    "is not there": lambda diary, export: export["entries"].pop(),
    "accounts for positions [2]": lambda diary, export: diary.sent.pop(1),
    "was shown": lambda diary, export: diary.shown.update({1: "00"}),
    "does not verify": lambda diary, export: diary.sent[1].receipts[0].update(hash="00" * 32),
    "closed twice": lambda diary, export: events(export, 6).append(events(export, 5)[0]),
    "out of turn": lambda diary, export: events(export, 6).append(events(export, 4)[-1]),
    "timed out early": lambda diary, export: events(export, 5)[0].update(deadline=2**50),
    "ended twice": lambda diary, export: events(export, 8).extend(events(export, 8)),
    "stuck": lambda diary, export: events(export, 8).clear(),
}


@pytest.mark.parametrize("complaint", LIES)
def test_each_check_objects_to_what_it_is_for(played, complaint):
    diary, export = deepcopy(played)
    assert list(audit(diary, json.dumps(export).encode())) == []
    LIES[complaint](diary, export)
    assert any(complaint in problem for problem in audit(diary, json.dumps(export).encode()))
