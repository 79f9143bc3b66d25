"""A whole game in Firefox, by WebDriver, since Playwright drives only a Firefox of its own."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress

import httpx
import pytest

from tests.support.client import Table, events
from tests.support.waiting import eventually, free_port

QUIET = {  # nothing but the page under test
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
}
MOVE = "//form[@aria-label='Your move']"


class Firefox:
    def __init__(self, http):
        options = {"binary": shutil.which("firefox"), "args": ["-headless"], "prefs": QUIET}
        wanted = {"moz:firefoxOptions": options, "timeouts": {"implicit": 60_000}}
        self.http, self.path = http, "/session"
        self.path += "/" + self.send("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def send(self, route, **body):
        reply = self.http.post(self.path + route, json=body)
        assert reply.is_success, reply.text
        return reply.json()["value"]

    def run(self, script):
        return self.send("/execute/sync", script=script, args=[])

    def _element(self, xpath):
        (id,) = self.send("/element", using="xpath", value=xpath).values()
        return f"/element/{id}"

    def click(self, xpath):
        self.send(f"{self._element(xpath)}/click")

    def type(self, xpath, text):
        self.send(f"{self._element(xpath)}/value", text=text)


@pytest.fixture
def firefox(tmp_path):
    for program in ("firefox", "geckodriver"):
        assert shutil.which(program), f"This needs `{program}` on PATH. `./run test` sees to that."
    port = free_port()
    driver = subprocess.Popen(
        ["geckodriver", "--port", str(port), "--websocket-port", str(free_port())],
        env=os.environ | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)},
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )

    def listening():
        with suppress(httpx.TransportError):
            return http.get("/status").is_success

    try:
        with httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False
        ) as http:
            eventually(listening)
            yield Firefox(http)
    finally:
        os.killpg(driver.pid, signal.SIGKILL)
        driver.wait()


def test_a_signed_player_plays_a_whole_quest_with_bots(firefox, server):
    table = Table(server, "quest", 3, join=False, pace="untimed", options={"max_turns": 2})
    firefox.send("/url", url=f"{server.url}/#game={table.id}&invite={table.invite}")
    firefox.run("""window.faults = [];
      for (const type of ["error", "unhandledrejection", "securitypolicyviolation"])
        addEventListener(type, (e) => faults.push(`${type} ${e.message ?? e.reason}`));""")
    firefox.type("//input[@name='name']", "North")
    firefox.click("//summary[.='Signed moves']")
    firefox.click("//label[.='Sign my moves']")
    firefox.click("//button[.='Take a seat']")
    firefox.type("//textarea[@name='narration']", "Once upon a time.")
    firefox.click("//button[.='Narrate']")
    for _ in range(2):
        table.send("host", "add_bot")
    eventually(lambda: events(table.log(), "narrated"))

    def phase_to_play():
        return firefox.run("""const { phase } = document.querySelector("main").dataset;
          const ready = document.querySelector(".move [type=submit][aria-disabled=false]");
          return (ready || phase === "ended") && phase;""")

    def own_entries():
        return sum((entry["by"] or {}).get("seat") == 0 for entry in table.log())

    played = set()
    while (phase := eventually(phase_to_play, 90)) != "ended":
        played.add(phase)
        before = own_entries()
        if phase == "bid":
            firefox.click(f"({MOVE}//div[@class='prices']/button)[last()]")
        elif phase in ("objective", "manoeuvre", "secondary"):
            firefox.click(f"{MOVE}//input[@type='radio']")
        firefox.click(f"{MOVE}//button[@type='submit']")
        eventually(lambda before=before: own_entries() > before)

    assert played >= {"objective", "bid"}
    assert events(table.log(), "attack_rolled")
    assert table.view()["seats"][0]["public_key"]
    story = "return document.querySelector('[role=log]').textContent"
    eventually(lambda: "That was the last turn" in firefox.run(story))
    assert "Once upon a time." in firefox.run(story)
    assert firefox.run("return faults") == []
