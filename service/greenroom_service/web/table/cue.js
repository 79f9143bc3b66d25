// The line that says what is expected now, with the countdown and the pause button.

import { serverNow } from "../client/api.js";
import { awaits } from "../client/notifications.js";
import { h } from "../dom.js";
import { gameOf } from "../games.js";
import { button } from "../ui/controls.js";
import { clock, count, list, playerName, spoken } from "../ui/words.js";
import { ending } from "./frame.js";

const URGENT_MS = 15_000;
const LONGEST_NAME = 16;
const PAUSES = {
  table: "Someone has paused the game.",
  arbiter: "The arbiter has paused the game.",
  idle: "The game has paused itself, since nobody was playing.",
};

export const isAwaited = (view) => awaits(view, [view.you]);

export function cue(session, owed, showOwed) {
  const { view, outbox } = session;
  const [label, text] = words(session);
  // An arbiter has to give a reason, and does so backstage.
  const mayPause = view.role !== "arbiter" && session.may("pause");
  const debt =
    owed > 0 && button(`you owe ${count(owed, "scene")}`, { class: "debt", onclick: showOwed });
  return h(
    "div.cue",
    { class: isAwaited(view) && "yours" },
    h(
      "p",
      { role: "status" },
      h("span.label", label, debt && " · ", debt),
      spoken(": "),
      h("strong", text),
    ),
    countdown(session),
    // It never turns into Resume, or a second press would undo the first.
    (mayPause || view.pause) &&
      button(view.pause ? "Paused" : "Pause", {
        busy: Boolean(view.pause) || outbox.holds("pause"),
        onclick: () => session.send({ type: "pause" }),
        title: "Nobody learns who asked",
      }),
  );
}

function words({ view, log, forms }) {
  if (view.status === "lobby") {
    const empty = view.seat_count - view.seats.length;
    return [
      "Gathering",
      empty ? `Waiting for ${count(empty, "more player")}.` : "Waiting for the host to start.",
    ];
  }
  if (view.status === "ended") return ["The end", ending(log)];
  if (view.pause) return ["Paused", PAUSES[view.pause.kind] ?? "The game is paused."];
  const { phase, waiting_on: awaited } = view.prompt;
  const [yours, theirs] = gameOf(view.ruleset).cues(view)[phase] ?? [
    forms?.question ?? "Make your move.",
    "to move",
  ];
  const turn = view.table?.turn
    ? `Turn ${view.table.turn}`
    : view.table?.turn === 0
      ? "Prologue"
      : "In play";
  if (isAwaited(view)) return [[h("span.when", `${turn} · `), "your move"], yours];
  const names = awaited.map((seat) => playerName(view, seat, LONGEST_NAME));
  return [
    turn,
    `Waiting for ${names.length > 2 ? count(names.length, "player") : list(names) || "the rules"} ${theirs}.`,
  ];
}

/** A player who is awaited sees their own time: the prompt's, and then their reserve. */
function countdown({ view, seat }) {
  const own = isAwaited(view) && seat.deadline;
  const deadline = own || (view.pause?.until ?? view.prompt?.deadline ?? view.starts_at);
  let left = deadline ? Date.parse(deadline) - serverNow() : view.pause?.milliseconds_left;
  if (left == null) return null;
  const urgent = deadline && !view.pause && left < URGENT_MS;
  const reserve = own ? 1000 * seat.reserve : 0;
  let note = view.pause?.until && "to resume";
  if (reserve && left > reserve) [left, note] = [left - reserve, `+ ${clock(reserve)} reserve`];
  else if (reserve) note = "of your reserve";
  return h(
    "span.countdown",
    { role: "timer", "aria-label": "Time left", class: urgent && "urgent" },
    clock(left),
    note && h("small", note),
  );
}
