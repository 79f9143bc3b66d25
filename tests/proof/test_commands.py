"""`greenroom verify` and `greenroom replay`."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from greenroom_events.log.chance import seed_commitment
from greenroom_projections.game.entries import narrow
from greenroom_projections.offline import OfflineGame
from greenroom_projections.story.replay import Replay
from greenroom_service.cli.main import main
from tests.proof.forgery import Forgery
from tests.proof.games import TRAGEDY, bidding, finished, one_scene
from tests.support.exports import SERVER, exported

GAME = one_scene(ended=True)


@pytest.fixture
def save(tmp_path):
    def save(content):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return str(path)

    return save


def run(*arguments, exits=0, input=None):
    result = CliRunner().invoke(main, arguments, input, catch_exceptions=False, color=True)
    assert result.exit_code == exits, result.output
    return result.output


def wrong_outcome():
    lie = Forgery(GAME)
    lie.first("attack_rolled")[1]["value"] = 20
    return lie.signed()


def test_a_sound_game_exits_0_and_says_that_the_key_came_from_the_file(save):
    output = run("verify", save(exported(GAME)))
    assert output.startswith("Sound: quest game game0, 16 entries.")
    assert "came only from the file" in output
    assert "partial" not in output and "sandbox" not in output


def test_a_sandbox_under_way_says_both():
    output = run("verify", "-", input=exported(one_scene(dice=[])))
    assert "partial check" in output and "Left to check" in output and "sandbox game" in output


def test_a_bad_game_exits_1_and_names_the_entry(save):
    assert "The first bad entry is 14." in run("verify", save(wrong_outcome()), exits=1)
    verdict = json.loads(run("verify", save(wrong_outcome()), "--json", exits=1))
    assert (verdict["outcome"], verdict["position"]) == ("unsound", 14)


def test_a_bad_game_is_laid_at_the_servers_door_only_if_it_signed_it(save):
    key, edited = ("--key", SERVER.public.key_id), json.loads(exported(GAME))
    edited["entries"][7]["public"]["at"] += 1
    assert "the key that you gave" in run("verify", save(wrong_outcome()), *key, exits=1)
    assert "only from the file" in run("verify", save(wrong_outcome()), exits=1)
    assert "anyone could have made them" in run("verify", save(edited), *key, exits=1)


@pytest.mark.parametrize("command", ["verify", "replay"])
def test_a_file_that_cannot_be_read_exits_2(command, save, tmp_path):
    assert "cut short" in run(command, save(exported(GAME)[:900]), exits=2)
    assert "No such file" in run(command, str(tmp_path / "absent.json"), exits=2)
    assert "directory" in run(command, str(tmp_path), exits=2)


def test_the_key_can_be_hex_an_id_or_the_servers_reply(save):
    file, key = save(exported(GAME)), SERVER.public
    for given in (key.public_key, f" {key.key_id}\n", save(GAME.shown({"keys": [key]}))):
        assert "the key that you gave" in run("verify", file, "--key", given)
    assert "not the key you gave" in run("verify", file, "--key", "ab" * 32, exits=1)
    assert "64 hex digits" in run("verify", file, "--key", "abc", exits=2)


def test_a_receipt_can_be_alone_in_a_list_or_in_a_reply(save):
    receipt = GAME.shown(SERVER.receipt(GAME, 8))
    secrets = GAME.shown(narrow(GAME.records[7], (0,), GAME.seed).secrets)
    reply = {"position": 8, "view": {}, "receipt": receipt, "secrets": secrets}
    honest, rewritten = save(exported(GAME)), save(exported(one_scene(bids=(1, 0, 0))))
    for kept in (receipt, [receipt, reply], reply, json.dumps(reply, indent=2).encode("utf-16")):
        assert "agrees with your" in run("verify", honest, "--receipt", save(kept))
        assert "rewritten" in run("verify", rewritten, "--receipt", save(kept), exits=1)
    assert "not a receipt" in run("verify", honest, "--receipt", honest, exits=2)
    assert "no receipt" in run("verify", honest, "--receipt", save([]), exits=2)


def test_replies_can_be_appended_to_one_file_with_refusals_among_them(save):
    first, second = ({"receipt": GAME.shown(SERVER.receipt(GAME, n))} for n in (4, 8))
    refusal = {"code": "stale_prompt", "detail": "Too late."}
    honest, rewritten = save(exported(GAME)), save(exported(one_scene(bids=(1, 0, 0))))
    for between in ("", "\r\n"):
        kept = between.join(map(json.dumps, (first, refusal, second))).encode()
        assert "your 2 receipts" in run("verify", honest, "--receipt", save(kept))
        assert "rewritten" in run("verify", rewritten, "--receipt", save(kept), exits=1)
        assert "cut short" in run("verify", honest, "--receipt", save(kept[:-9]), exits=2)
    assert "error stale_prompt" in run("verify", honest, "--receipt", save(refusal), exits=2)


def test_an_export_cannot_vouch_for_its_own_key(save):
    file = save(exported(GAME))
    assert "It is an export" in run("verify", file, "--key", file, exits=2)


def test_a_file_saved_with_its_headers_is_named_as_such(save):
    assert "HTTP headers" in run("verify", save(b"HTTP/1.1 200 OK\r\n\r\n{}"), exits=2)


def test_replay_asks_for_a_seat_by_number(save):
    for seat in ("North", "7"):
        assert "from 0 to 2" in run("replay", save(exported(GAME)), "--seat", seat, exits=2)


def test_an_invite_and_entropy_are_checked(save):
    file, invite = save(exported(GAME)), f"{seed_commitment(GAME.seed)}.token"
    run("verify", file, "--invite", invite, "--entropy", "North")
    assert "another seed" in run("verify", file, "--invite", "0" * 64 + ".token", exits=1)
    assert "not in its dice" in run("verify", file, "--entropy", "Nobody", exits=1)
    assert "token" not in run("verify", file, "--invite", "token", exits=2)


def test_neither_command_loads_redis_or_http_code():
    script = (
        "import sys; import greenroom_service.cli.main, greenroom_service.cli.replay;"
        "print(sorted({'redis', 'rq', 'httpx', 'litestar', 'uvicorn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_replay_shows_a_position_as_the_chosen_seat_saw_it(save):
    file = save(exported(GAME))
    own, rival = (run("replay", file, "--position", "8", "--seat", seat) for seat in "01")
    assert "North seals a bid of 4" in own and "hand of North" in own
    assert "North, the player in seat 0, made a secret move" in rival
    assert "bid of 4" not in rival and "hand of North" not in rival and "hand of East" in rival
    assert "hand of" not in run("replay", file, "--position", "8", "--seat", "none")


def positions(output):
    return [int(line.split()[1]) for line in output.splitlines() if line.startswith("Position ")]


def test_replay_prints_a_turn_or_the_whole_game(save):
    file = save(exported(GAME))
    assert positions(run("replay", file, "--turn", "1")) == list(range(7, 15))
    assert positions(run("replay", file, "--turn", "0")) == list(range(1, 8))
    assert positions(run("replay", file)) == list(range(1, 17))


def test_replay_steps_interactively(save):
    keys = ["", "13", "b", "t", "s 2", "t 0", "what", "99", "16", "", "t", "q", ""]
    output = run("replay", save(exported(GAME)), "-i", input="\n".join(keys))
    assert positions(output) == [1, 2, 13, 12, 13, 14, 14, *range(1, 8), 16]
    assert "not one of the keys" in output and "Positions run from 1 to 16" in output
    assert positions(run("replay", save(exported(GAME)), "-i", input="\n")) == [1, 2]


def test_replay_refuses_what_the_file_does_not_hold(save):
    file = save(exported(one_scene(), 1))
    assert "replayed as all, none, 1" in run("replay", file, "--seat", "0", exits=2)
    assert "from 0 to 3" in run("replay", file, "--turn", "9", exits=2)
    assert "from 1 to 15" in run("replay", file, "--position", "0", exits=2)
    tragedy = save(exported(OfflineGame(TRAGEDY, 2)))
    assert positions(run("replay", tragedy, "--seat", "1")) == [1, 2, 3]


def test_replay_stops_before_the_first_bad_entry(save):
    output = run("replay", save(wrong_outcome()))
    assert output.startswith("NOT SOUND") and positions(output) == list(range(1, 14))


def test_any_position_can_be_reached_in_any_order():
    game = finished("quest")
    replay = Replay(game.presenter, game.records, game.words)
    for position in (150, 3, 64, 65, 63, 128, game.state.position, 1):
        assert replay.state(position) == game.states[position - 1]


def test_text_in_a_file_cannot_command_the_terminal(save):
    escapes = "\x1b]0;title\x07\x1b[2J\x9b2J\r\u202e[bold]x[/bold]\nPosition 99"
    game = OfflineGame(TRAGEDY, 2, join=False)
    game.join(escapes)
    lie = Forgery(bidding())
    lie.document["game"] = escapes
    quest = OfflineGame(bidding().presenter, 3, join=False)
    quest.join(escapes)
    outputs = [
        run("replay", save(exported(game))),
        run("replay", save(exported(quest, 0))),
        run("verify", save(lie.signed()), exits=1),
        run("replay", save(lie.signed()), exits=1),
        run("verify", save({"code": escapes, "detail": ""}), exits=2),
    ]
    for output in outputs:
        assert "[bold]x[/bold]" in output
        assert not set(output) & set("\x1b\x07\x9b\r\u202e") and 99 not in positions(output)
