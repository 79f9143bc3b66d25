"""Nothing that was issued in a history which a restore undid works in the next."""

from uuid import uuid4

from tests.api.tables import appoint
from tests.support.client import Table, bearer, ok, problem


def issue_everything(server, table, key):
    """One of each credential, always at the same positions."""
    taken = table.join("North")["token"]
    ticket = ok(server.http.post(f"{table.path}/tickets", headers=bearer(taken)), 201)["ticket"]
    return {
        "seat": table.join("East")["token"],
        "ticket": ticket,
        "taken": taken,
        "rotated": ok(table.post(taken, {"type": "rotate_token"}, key))["token"],
        "invite": table.send("host", "replace_invite")["invite"],
        "host": table.send("host", "rotate_token")["token"],
        "arbiter": appoint(server, table),
    }


def test_no_credential_outlives_its_history(server, second_server, tmp_path):
    table, key = Table(server, "quest", 4, join=False, pace="untimed"), str(uuid4())
    kept = table.join("West")["token"]
    server.run("backup", tmp_path / "backup", check=False)
    undone = issue_everything(server, table, key)
    table.via(second_server).view(undone["seat"])
    server.run("restore", tmp_path / "backup", "--game", table.id, "--replace")
    anew = issue_everything(server, table, key)

    for there in (table, table.via(second_server)):
        assert there.view(kept)["you"] == 0
        for name in ("seat", "rotated", "host", "arbiter"):
            assert problem(there.get(undone[name]), 401) == "token_revoked", name
            assert there.view(anew[name])["position"] == 8
        assert problem(there.get(undone["invite"], "/invitation"), 403) == "invalid_invite"
        assert ok(there.get(anew["invite"], "/invitation"))["names"] == ["West", "North", "East"]
        assert problem(there.get(None, "/stream", ticket=undone["ticket"]), 401) == "token_revoked"
        # A replaced token may still collect its lost reply, but an undone one may not.
        rotation = {"type": "rotate_token"}
        assert ok(there.post(anew["taken"], rotation, key))["token"] == anew["rotated"]
        assert problem(there.post(undone["taken"], rotation, key), 401) == "token_revoked"
