"""Bots that play timed games over HTTP, and write down all that the server tells them."""

import asyncio
from dataclasses import dataclass, field

from tests.faults.wire import Surprise
from tests.support.client import NAMES
from tests.support.moves import any_move

SEATS = 3
TIMER_SECONDS = 2
THINK_SECONDS = 0.12  # at most, before a move
DAWDLE = 0.02  # the share of moves that are left for a worker to time out
CHAT = 0.1
GAMES = {
    "quest": (
        {"max_turns": 10},
        ("objective", "bid", "rebid", "manoeuvre", "vote", "roll", "secondary"),
    ),
    "tragedy": (
        {"dice_per_cause": 2},
        ("character", "sacrifice", "aid", "discard", "redistribute"),
    ),
}


@dataclass
class Sent:
    """One command. Every reply to it that was seen and said yes left its receipt here."""

    narration: str | None
    receipts: list[dict]


@dataclass
class Diary:
    """What one game's players know."""

    id: str
    token: str
    sent: list[Sent] = field(default_factory=list)
    shown: dict[int, str] = field(default_factory=dict)  # hashes from long polls, by position


class Troupe:
    """Each table plays one game after another, until it is closing time."""

    def __init__(self):
        self.diaries = []
        self.surprises = []
        self.acknowledged = 0
        self.dawdle = DAWDLE
        self.closing = False

    async def play(self, client):
        try:
            while not self.closing:
                try:
                    await _Table(self, client).play()
                except Surprise as surprise:
                    self.surprises.append(str(surprise))
                    await asyncio.sleep(0.1)
        finally:
            client.close()


class _Table:
    def __init__(self, troupe, client):
        self.troupe, self.client, self.whim = troupe, client, client.whim
        self.tokens = {}

    async def play(self):
        await self._sit_down()
        view, skipped = await self._view(0), None
        while view["status"] != "ended":
            prompt = view["prompt"]
            seats = [seat for seat in prompt["waiting_on"] if seat in self.tokens]
            if view["status"] == "paused":
                view = await self._command("host", {"type": "resume"})
            elif prompt["id"] == skipped or not seats:
                view = await self._await_news(view)
            elif view["you"] != seats[0]:
                view = await self._view(seats[0])
            elif not self.troupe.closing and self.whim.random() < self.troupe.dawdle:
                skipped = prompt["id"]
            else:
                if not self.troupe.closing:
                    await asyncio.sleep(self.whim.uniform(0, THINK_SECONDS))
                chat = self.whim.random() < CHAT
                move = {"type": "narrate"} if chat else any_move(view, self.whim)
                line = f"Line {len(self.diary.sent)}"
                view = await self._command(seats[0], move | {"narration": line})

    async def _sit_down(self):
        ruleset = self.whim.choice(list(GAMES))
        options, phases = GAMES[ruleset]
        timers = dict.fromkeys(phases, TIMER_SECONDS)
        asked = {"ruleset": ruleset, "seats": SEATS, "options": options, "timers": timers}
        _, made, lost = await self.client.ask("/v1/games", body=asked)
        self.path, self.tokens["host"] = f"/v1/games/{made['id']}", made["host_token"]
        self.diary = Diary(made["id"], made["spectator_token"])
        self.troupe.diaries.append(self.diary)
        self._note(asked, made, lost)
        with_bot = self.whim.random() < 1 / 3  # one of the server's own, which workers play
        for name in NAMES[: SEATS - with_bot]:
            joining = {"invite": made["invite"], "name": name}
            status, taken, lost = await self.client.ask(f"{self.path}/seats", body=joining)
            self._note(joining, taken, lost)
            if status != 201:
                raise Surprise(f"joining {made['id']} was refused: {taken['code']}")
            self.tokens[taken["seat"]] = taken["token"]
        if with_bot:
            await self._command("host", {"type": "add_bot", "policy": "random"})

    async def _command(self, who, command):
        status, reply, lost = await self.client.ask(
            f"{self.path}/commands", self.tokens[who], command
        )
        self._note(command, reply, lost)
        return reply["view"] if status == 200 else await self._view(who)

    def _note(self, command, reply, lost):
        receipts = [each["receipt"] for each in (*lost, reply) if "receipt" in each]
        self.diary.sent.append(Sent(command.get("narration"), receipts))
        self.troupe.acknowledged += bool(receipts)
        if receipts and "receipt" not in reply:
            raise Surprise(f"a command in {self.diary.id} was accepted, and its repeat refused")

    async def _view(self, who):
        return (await self.client.ask(self.path, self.tokens[who]))[1]

    async def _await_news(self, view):
        """Reading closes no prompt, so only a worker can end this wait."""
        path = f"{self.path}/log?after={view['position']}&wait=5"
        status, page, _ = await self.client.ask(path, self.diary.token, wait=5)
        if status != 200:
            raise Surprise(f"{self.diary.id} has lost position {view['position']}")
        self.diary.shown |= {entry["position"]: entry["hash"] for entry in page["entries"]}
        return await self._view(0)
