// The line that says what is expected now, with the countdown and the pause button.

import { serverNow } from "../client/api.js";
import { h } from "../dom.js";
import { GAMES } from "../games.js";
import { button } from "../props/controls.js";
import { clock, count, players, spoken } from "../props/words.js";
import { ending } from "./frame.js";

const URGENT_MS = 15_000;
const PAUSES = {
  table: "Someone has paused the game.",
  arbiter: "The arbiter has paused the game.",
  idle: "The game has paused itself, since nobody was playing.",
};

export const isAwaited = (view) =>
  view.status === "playing" && view.prompt.waiting_on.includes(view.you);

export function cue(sitting) {
  const { view } = sitting;
  const [label, text] = words(view);
  // An arbiter has to give a reason, and does so backstage.
  const offer = (type) => view.role !== "arbiter" && sitting.may(type);
  const send = (type) => () => sitting.send({ type });
  const sending = (type) => sitting.outbox.some((order) => order.command.type === type);
  return h(
    "div.cue",
    { class: isAwaited(view) && "yours" },
    h("p", { role: "status" }, h("span.label", label), spoken(": "), h("strong", text)),
    countdown(view),
    offer("resume")
      ? button("Resume", { class: "primary", busy: sending("resume"), onclick: send("resume") })
      : offer("pause") &&
          button("Pause", {
            busy: sending("pause"),
            onclick: send("pause"),
            title: "Nobody learns who asked",
          }),
  );
}

function words(view) {
  if (view.status === "lobby") {
    const empty = view.seat_count - view.seats.length;
    return [
      "Gathering",
      empty ? `Waiting for ${count(empty, "more player")}.` : "Waiting for the host to start.",
    ];
  }
  const owed = view.table.scenes.filter((scene) => scene.seat === view.you).length;
  const debt = owed ? ` · you owe ${count(owed, "scene")}` : "";
  if (view.status === "ended") return [`The end${debt}`, ending(view)];
  if (view.pause) return ["Paused", PAUSES[view.pause.kind] ?? "The game is paused."];
  const { phase, waiting_on: awaited } = view.prompt;
  const [yours, theirs] = GAMES[view.ruleset].cues(view)[phase] ?? ["Make your move.", "to move"];
  const turn = view.table.turn ? `Turn ${view.table.turn}` : "Prologue";
  if (isAwaited(view)) return [`${turn} · your move`, yours];
  return [turn + debt, `Waiting for ${players(view, awaited)} ${theirs}.`];
}

function countdown(view) {
  const deadline = view.prompt?.deadline;
  const left = deadline ? Date.parse(deadline) - serverNow() : view.pause?.milliseconds_left;
  return (
    left != null &&
    h(
      "span.countdown",
      { role: "timer", "aria-label": "Time left", class: deadline && left < URGENT_MS && "urgent" },
      clock(left),
    )
  );
}
