"""A game played straight on the pure packages, with no server."""

import json
from hashlib import sha256

from greenroom_events.game import commands, lobby
from greenroom_events.log import records
from greenroom_events.log.chance import entropy_digest
from greenroom_events.log.entry import HOST, TIMER, By
from greenroom_events.log.values import Name
from greenroom_events.refusals import Refused
from greenroom_events.requests.forms import forms
from greenroom_events.requests.reading import Reader
from greenroom_projections.game import entries, texts
from greenroom_projections.game.view import view

NAMES = ["North", "East", "South", "West", "Above", "Below"]


def actor(who):
    return By("player", who) if isinstance(who, int) else By(who) if isinstance(who, str) else who


class OfflineGame:
    """`OfflineGame(QUEST, 3, dice=[5, 2], options={...})`. With `dice` it is a sandbox."""

    def __init__(self, presenter, seats, *, dice=None, seed=0, join=True, **asked):
        self.presenter, self.ruleset = presenter, presenter.ruleset
        self.seed = sha256(f"seed {seed}".encode()).digest()
        self.now = 1_800_000_000_000
        self.records, self.states = [], []
        self.texts = {}  # id -> Words, as kept beside the log
        self.words = texts.stock_words(self.ruleset)
        asked = {"ruleset": self.ruleset.name, "seats": seats, **asked}
        if dice is not None:
            asked["sandbox"] = {"dice": dice}
        self.forms = forms(self.ruleset)
        request, words = Reader(self.forms.new_game).read(json.dumps(asked).encode())
        create = self.forms.creation(request, words, f"game{seed}", "nonce", self.seed, None)
        self.state = records.blank(self.ruleset, lobby.announcement(create))
        self.write(HOST, create, words)
        for name in NAMES[: seats if join else 0]:
            self.join(name)

    def write(self, by, command, words=()):
        """Append a typed command, and return its events as its sender sees them."""
        first = len(self.state.authors)
        kept = [
            records.Words(sha256(b"%d" % (first + n)).digest()[:16], text)
            for n, text in enumerate(words)
        ]
        self.now += 1
        record, self.state = records.write(
            self.ruleset, self.state, by, command, kept, self.now, self.seed
        )
        self.records.append(record)
        self.states.append(self.state)
        self.texts.update(enumerate(kept, first))
        self.words.update(enumerate(words, first))
        for event in record.entry.events:
            for text in event.texts if type(event).__name__ == "TextErased" else ():
                del self.texts[text]
                self.words[text] = texts.ERASED_TEXT
        return self.shown(entries.narrow(record, entries.own_seat(by), self.seed).events)

    def join(self, name, seat=None):
        join = commands.Join(Name(len(self.state.authors)), entropy_digest(name), seat)
        return self.write(By("player"), join, [name])

    def send(self, who, type, **fields):
        """Send a command as a client would. By default a move answers the open prompt."""
        kinds = {kind.__struct_config__.tag: kind for kind in self.forms.commands}
        if type in kinds and "prompt" in kinds[type].__struct_fields__:
            fields.setdefault("prompt", self.state.game.prompt.id if self.state.game.prompt else 0)
        body = json.dumps({"type": type, **fields}).encode()
        return self.write(actor(who), *self.forms.read_command(body, self.state))

    def refusal(self, who, type, **fields):
        """The `Refused` that a command must meet."""
        try:
            self.send(who, type, **fields)
        except Refused as refused:
            return refused
        raise AssertionError(f"{type} was accepted")

    def time_out(self):
        self.now = self.state.game.deadline
        return self.write(TIMER, commands.TimeOut(self.state.game.prompt.id))

    def view(self, who="spectator"):
        """The view as JSON data, as the API would show it."""
        return self.shown(view(self.presenter, self.state, actor(who)))

    def shown(self, value):
        return json.loads(texts.render(value, self.words))
