"""Players who sign, at a server's table and offline."""

import json
import os
from hashlib import sha256

from greenroom_events.game import commands
from greenroom_events.log.chance import entropy_digest
from greenroom_events.log.entry import By
from greenroom_events.log.signing import HEADER, public_key, sign
from greenroom_events.log.values import Name
from greenroom_events.requests.signed import read_signed
from greenroom_projections.offline import OfflineGame, actor
from tests.support.client import Table, ok


def key_of(name):
    return sha256(name.encode()).digest()


class SigningTable(Table):
    """Everyone joins with the key of their name, and `post` signs for a seat."""

    def __init__(self, *args, **asked):
        self.keys = {}
        super().__init__(*args, **asked)

    def join(self, name, invite=None):
        key = key_of(name)
        body = {"invite": invite or self.invite, "name": name, "public_key": public_key(key)}
        taken = ok(self.http.post(f"{self.path}/seats", json=body), 201)
        self.tokens[taken["seat"]], self.keys[taken["seat"]] = taken["token"], key
        return taken

    def sign(self, seat, command):
        return sign(self.keys[seat], self.view(seat), command, os.urandom(16))

    def deliver(self, who, body, headers=None, key=None):
        """Send just this."""
        headers = self.headers(who) | (headers or {}) | ({"Idempotency-Key": key} if key else {})
        return self.http.post(f"{self.path}/commands", json=body, headers=headers)

    def post(self, who, command, key=None):
        signed = self.sign(who, command) if who in self.keys else (command, {})
        return self.deliver(who, *signed, key)


class SigningGame(OfflineGame):
    """Everyone joins with the key of their name, unless it is among the `unsigned`."""

    def __init__(self, *args, unsigned=(), **asked):
        self.keys, self.unsigned = {}, unsigned
        super().__init__(*args, **asked)

    def join(self, name, seat=None):
        key = None if name in self.unsigned else public_key(key_of(name))
        self.keys[key] = key_of(name)
        return self.join_with(name, key, seat)

    def join_with(self, name, key, seat=None):
        join = commands.Join(Name(len(self.state.authors)), entropy_digest(name), seat, key)
        return self.write(By("player"), join, [name])

    def post(self, who, body):
        by = actor(who)
        seat = self.state.game.seat(by.seat)
        if not (seat and seat.public_key) or body["type"] == "pause":
            return super().post(who, body)
        return self.post_signed(who, self.keys[seat.public_key], self.view(by), body)

    def post_signed(self, who, key, view, body):
        by = actor(who)
        body, headers = sign(key, view, body, sha256(self.state.hash).digest()[:16])
        sent = json.dumps(body).encode()
        return self.write_signed(by, *read_signed(self.ruleset, self.state, sent, headers[HEADER]))
