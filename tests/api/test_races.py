"""Requests that arrive together, through two API processes, are settled as if one came first."""

from collections import Counter
from functools import partial
from itertools import cycle

from tests.api.tables import assert_sound, bid, bidding, rolling, say
from tests.support.client import Table, at_once, events, ok, problem


def outcomes(replies):
    return Counter(reply.json().get("code", "accepted") for reply in replies)


def sides(table, *servers):
    return cycle([table.via(server) for server in servers])


def test_five_bids_at_once_all_land(server, second_server):
    for _ in range(5):
        table = bidding(server, 5)
        side = sides(table, server, second_server)
        replies = at_once(partial(next(side).post, seat, bid(seat + 1)) for seat in range(5))
        assert sorted(ok(reply)["position"] for reply in replies) == [12, 13, 14, 15, 16]
        (shown,) = events(table.log(), "bids_shown")
        assert shown["bids"] == [{"seat": seat, "total": seat + 1} for seat in range(5)]
    assert_sound(table)


def test_a_late_first_round_bid_never_counts_in_the_rebid(server, second_server):
    table = bidding(server)
    behind = table.via(second_server)
    behind.view()
    for seat in range(3):
        ok(table.post(seat, bid(2)))
    assert problem(behind.post(0, bid(5)), 409) == "stale_prompt"
    view = behind.view(0)
    assert (view["prompt"]["phase"], view["hand"]["bid"]) == ("rebid", None)
    assert view["prompt"]["waiting_on"] == [0, 1, 2]


def test_of_one_seats_bids_from_several_devices_one_counts(server, second_server):
    table = bidding(server)
    side = sides(table, server, second_server)
    replies = at_once(partial(next(side).post, 0, bid(amount)) for amount in range(8))
    assert outcomes(replies) == {"accepted": 1, "not_awaited": 7}
    assert replies[table.view(0)["hand"]["bid"]].status_code == 200


def test_a_roll_tapped_many_times_with_no_key_rolls_once(server, second_server):
    table = rolling(server)
    roll = {"type": "roll", "prompt": table.view()["prompt"]["id"]}
    side = sides(table, server, second_server)
    replies = at_once(partial(next(side).post, 0, roll) for _ in range(8))
    assert outcomes(replies) == {"accepted": 1, "stale_prompt": 7}
    assert len(events(table.log(), "attack_rolled")) == 1


def joining(table, servers, names):
    path = f"{table.path}/seats"
    return at_once(
        partial(server.http.post, path, json={"invite": table.invite, "name": name})
        for server, name in zip(cycle(servers), names)
    )


def test_of_twenty_joins_for_the_last_seat_one_gets_it(server, second_server):
    table = Table(server, "tragedy", 2, join=False)
    table.join("North")
    replies = joining(table, (server, second_server), [f"Guest {n}" for n in range(20)])
    assert outcomes(replies) == {"accepted": 1, "game_full": 19}
    ((number, winner),) = [(n, r.json()) for n, r in enumerate(replies) if r.status_code == 201]
    view = table.view(winner["token"])
    assert (view["you"], view["seats"][1]["name"]) == (1, f"Guest {number}")


def test_guests_who_join_together_each_get_the_token_of_their_own_seat(server, second_server):
    table = Table(server, "quest", 6, join=False)
    names = [f"Guest {n}" for n in range(6)]
    for name, reply in zip(names, joining(table, (server, second_server), names), strict=True):
        view = table.view(ok(reply, 201)["token"])
        assert view["seats"][view["you"]]["name"] == name


def test_of_guests_racing_for_one_name_one_gets_it(server, second_server):
    table = Table(server, "quest", 6, join=False)
    replies = joining(table, (server, second_server), ["Zoë", "ZOË", "zoë", "Zoe\u0308"])
    assert outcomes(replies) == {"accepted": 1, "name_taken": 3}


def test_a_flurry_of_narration_leaves_no_gap_and_keeps_each_text_with_its_entry(
    server, second_server
):
    table = bidding(server)
    side = sides(table, server, second_server)
    replies = at_once(partial(say, next(side), n % 3, f"Line {n}") for n in range(40))
    log = table.log()
    assert log == table.via(second_server).log()
    assert [entry["position"] for entry in log] == list(range(1, 48))
    for n, reply in enumerate(replies):
        entry = log[reply["position"] - 1]
        assert (entry["events"][0]["narration"], entry["by"]["seat"]) == (f"Line {n}", n % 3)
        assert entry["hash"] == reply["receipt"]["hash"]
    assert_sound(table)


def test_a_process_never_answers_from_what_it_last_saw(server, second_server):
    table = bidding(server)
    other = table.via(second_server)
    other.send(0, "pause")
    table.send(1, "resume")
    ok(other.post(0, bid(1)))  # it last saw a pause
    table.send(1, "pause")
    assert problem(other.post(2, bid(1)), 409) == "paused"
    fresh = table.send(2, "rotate_token")["token"]
    assert problem(other.post(2, {"type": "resume"}), 401) == "token_revoked"
    fresher = table.send(fresh, "rotate_token")["token"]
    other.send(fresher, "resume")
    assert table.view(0) == other.view(0)


def test_games_that_push_each_other_out_of_the_cache_lose_nothing(strict):
    tables = [bidding(strict) for _ in range(3)]
    replies = at_once(partial(t.post, seat, bid(seat)) for t in tables for seat in range(3))
    assert outcomes(replies) == {"accepted": 9}
    for table in tables:
        assert [b["total"] for b in table.view()["table"]["bids"]] == [0, 1, 2]
