"""Reminders and inboxes go by the time that a player really has."""

import json

from tests.api.tables import outlast
from tests.support.client import events, seconds


def test_pausing_in_the_last_quarter_brings_no_second_reminder(app, store, receiver):
    app.hook(receiver.url, "deadline_near")
    table = app.game(timers={"objective": 3, "bid": None})
    reminders = receiver.wait_for("game.deadline_near", count=3)
    for _ in range(3):
        table.send("host", "pause")
        table.send("host", "resume")
    outboxes = store.client.keys(f"*:app:{app.id}:outbox")
    later = [name for outbox in outboxes for name in store.client.zrange(outbox, 0, -1)]
    first = {reminder.data["deadline"] for reminder in reminders}
    queued = [json.loads(name) for name in later if b"deadline_near" in name]
    assert {notice["deadline"] for notice in queued} <= {round(1000 * seconds(*first))}


def test_those_who_have_yet_to_move_hear_that_time_was_called(app, receiver):
    app.hook(receiver.url, "your_move")
    table = app.game(pace="untimed")
    app.move(table, "ann")
    deadline = app.send(table, "ann", "call_time")["view"]["prompt"]["deadline"]
    told = [one.data for one in receiver.wait_for("game.your_move", count=5)]
    hurried = sorted((one["user"], one["deadline"]) for one in told if one["deadline"])
    assert hurried == [("bo", deadline), ("cy", deadline)]


def test_an_inbox_is_ordered_by_what_is_left_of_the_users_own_reserve(app):
    spent = app.game(timers={"objective": 1, "bid": 600}, reserve=3600)
    app.move(spent, "bo")
    app.move(spent, "cy")
    fresh = app.game(timers={"objective": 600}, reserve=3600)
    outlast(spent, events(spent.log(), "prompt_opened")[0]["deadline"])
    app.move(spent, "ann")
    deadlines = [seat["deadline"] for seat in spent.view()["seats"]]
    assert deadlines[0] < deadlines[1]
    for seat, user in enumerate(("ann", "bo")):
        by_own = sorted((spent, fresh), key=lambda t: t.view()["seats"][seat]["deadline"])
        assert app.inbox(user) == [table.id for table in by_own]
