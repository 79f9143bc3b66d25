"""Freezes a Redis with games in it: `python -m tests.frozen.freeze_stores NAME`.

A frozen store stands for the ones that operators have, with the tokens that their players hold.
Add one whenever the way of storing changes. Never rewrite one that a release has shipped with.
"""

import json
import sys
import tempfile
from base64 import b64decode, b64encode
from pathlib import Path
from uuid import uuid4

from tests.api.tables import app_key, appoint, say
from tests.support.client import NAMES, Table, bearer, ok
from tests.support.redis import RedisServer
from tests.support.server import SECRET, Server

FOLDER = Path(__file__).parent / "stores"


def eventful(server, ruleset, key=None, **asked):
    """A started game with something of everything that is kept beside a log."""
    setup = {"title": "Zoë's 🎭"}
    table = Table(server, ruleset, 3, key=key, join=False, setup=setup, **asked)
    for seat in range(3):
        body = {"invite": table.invite, "name": NAMES[seat]}
        body |= {"user": f"user {seat}"} if key else {}
        taken = server.http.post(f"{table.path}/seats", json=body, headers=bearer(key))
        table.tokens[seat] = ok(taken, 201)["token"]
    table.revoked = table.tokens[1]
    table.tokens[1] = table.send(1, "rotate_token")["token"]
    appoint(server, table)
    say(table, 2, "Said in haste.")
    table.send(2, "erase_text", text=table.log()[-1]["texts"][0]["id"])
    assert table.post(0, {"type": "roll", "prompt": 1}).status_code == 409
    command = {"type": "narrate", "narration": "Said once."}
    key = str(uuid4())
    table.repeat = {"command": command, "key": key, "reply": ok(table.post(0, command, key))}
    for _ in range(20):  # so that there is a snapshot, however soon the game ends
        say(table, "host")
    return table


def games(server, key):
    quest = eventful(server, "quest", key, pace="untimed", preset="short")
    quest.play(lambda v: v["table"]["turn"] == 2 and len(v["prompt"]["waiting_on"]) == 1)
    yield "quest-under-way", quest

    # A timed game is frozen paused, so that it is the same whenever it is thawed.
    tragedy = eventful(server, "tragedy")
    tragedy.play(lambda view: view["table"]["turn"] == 2)
    tragedy.send(0, "pause")
    yield "tragedy-under-way", tragedy

    for ruleset, options in [("quest", {"max_turns": 3}), ("tragedy", {"dice_per_cause": 1})]:
        table = eventful(server, ruleset, options=options)
        table.play()
        yield f"{ruleset}-ended", table


def witnessed(table):
    """What a game's people hold, and what they last saw."""
    return {
        "id": table.id,
        "invite": table.invite,
        "revoked": table.revoked,
        "repeat": table.repeat,
        "people": [
            {"who": who, "token": token, "view": table.view(who)}
            for who, token in table.tokens.items()
        ],
        "log": table.log(0),
        "refusals": ok(table.get(0, "/refusals")),
    }


def dump(client):
    """The commands that would write each key again. DUMP's own format varies with the Redis."""
    for key in sorted(client.scan_iter("gr:*")):
        match client.type(key):
            case b"hash":
                yield [b"HSET", key, *_flat(client.hgetall(key).items())]
            case b"zset":
                members = client.zrange(key, 0, -1, withscores=True, score_cast_func=bytes)
                yield [b"ZADD", key, *_flat(map(reversed, members))]
            case b"stream":
                for id, fields in client.xrange(key):
                    yield [b"XADD", key, id, *_flat(fields.items())]
            case b"set":
                yield [b"SADD", key, *client.smembers(key)]
            case b"string":
                yield [b"SET", key, client.get(key)]
            case kind:
                raise AssertionError(f"{key} is a {kind}, which can't be frozen yet")


def thaw(frozen, client):
    with client.pipeline(transaction=False) as commands:
        for command in frozen["redis"]:
            commands.execute_command(*map(b64decode, command.split(" ")))
        commands.execute()


def _flat(pairs):
    return [item for pair in pairs for item in pair]


def main(name):
    file = FOLDER / f"{name}.json"
    if file.exists():
        sys.exit(f"{file} is frozen already.")
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(Path(folder) / "redis") as redis,
        Server(folder, redis.url, workers=0) as server,
    ):
        key, lobby = app_key(server), Table(server, "quest", 3, join=False)
        frozen = {
            "secret": SECRET,
            "app_key": key,
            "signing_keys": ok(server.http.get("/v1/signing-keys")),
            "lobby": lobby.made,
            "games": {name: witnessed(table) for name, table in games(server, key)},
        }
        commands = dump(redis.client)
        frozen["redis"] = [b" ".join(map(b64encode, command)).decode() for command in commands]
    FOLDER.mkdir(exist_ok=True)
    file.write_text(json.dumps(frozen, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
