from tests.operations.stored import verdict
from tests.support.client import Table, ok
from tests.support.server import Server

NARRATION = {"type": "narrate", "narration": "Signed."}


def test_a_new_signing_key_spoils_no_old_receipt_even_after_a_restore(spare, run, tmp_path):
    with Server(tmp_path, spare.url, workers=0) as server:
        table = Table(server, "quest", 3)
        old = ok(table.post(0, NARRATION, key="old"))["receipt"]
        said = run("rotate-key", on=spare)
        new = ok(table.post(0, NARRATION, key="new"))["receipt"]
        assert new["key_id"] in said and new["key_id"] != old["key_id"]

        def both_stand():
            listed = ok(server.http.get("/v1/signing-keys"))["keys"]
            assert [key["key_id"] for key in listed] == [old["key_id"], new["key_id"]]
            assert ok(table.post(0, NARRATION, key="old"))["receipt"] == old
            assert ok(table.post(0, NARRATION, key="new"))["receipt"] == new
            assert verdict(table, [old, new]) == "sound"

        both_stand()
        run("backup", "all.gz", on=spare)
        server.stop()
        spare.client.flushall()
        run("restore", "all.gz", on=spare)
        server.start()
        both_stand()
