// The log as a script: speeches, with the mechanics between them as stage directions.

import { h, redraw } from "../dom.js";
import { GAMES } from "../games.js";
import { button, hint } from "../props/controls.js";
import { clock, isolate, list } from "../props/words.js";
import { ending } from "./frame.js";

const PAGE = 300; // entries
const written = new WeakMap(); // by entry, so that each is put into words once
const shown = new WeakMap(); // by sitting

export function story(sitting, until) {
  const { view, log } = sitting;
  const end = Math.min(until, log.length);
  const start = Math.max(0, end - (shown.get(sitting) ?? PAGE));
  const names = [];
  const scenes = [];
  const passages = [];
  for (const entry of log.slice(0, end)) {
    for (const event of entry.events) {
      if (event.type === "player_joined") names[event.seat] = event.name;
      if (event.type === "scene_owed") scenes[event.scene] = event;
    }
    if (entry.position <= start) continue;
    if (!written.has(entry)) written.set(entry, passage(view, entry, names, scenes));
    if (written.get(entry)) passages.push(written.get(entry));
  }
  const earlier = () => {
    shown.set(sitting, end - start + PAGE);
    redraw();
  };
  return h(
    "div.script",
    { role: "log", "aria-label": "The story so far", tabindex: 0 },
    h(
      "div",
      start > 0 && button("Show earlier", { class: "quiet", onclick: earlier }),
      passages.length ? passages : hint("Nothing has happened yet."),
    ),
  );
}

function passage(view, entry, names, scenes) {
  const game = GAMES[view.ruleset];
  const name = (seat) => isolate(names[seat]);
  const directions = { ...sharedLines(view, name), ...game.lines(view, name) };
  const lines = entry.events.map((event) => {
    if (event.type === "narrated") {
      const speaker = names[event.seat] ?? (entry.by ? `The ${entry.by.role}` : "Someone");
      return h(
        "blockquote",
        h(
          "p.speaker",
          h("bdi", speaker),
          scenes[event.scene] && h("small", game.scene(view, scenes[event.scene])[0]),
        ),
        h("p", { dir: "auto" }, event.narration),
      );
    }
    const line = directions[event.type]?.(event); // a later server may have events that we don't know
    return line && (line.tag ? line : h("p.direction", line));
  });
  return lines.some(Boolean) && h("div", { key: `entry ${entry.position}` }, lines);
}

function sharedLines(view, name) {
  const why = ({ reason }) => (reason ? ` “${isolate(reason)}”` : "");
  return {
    player_joined: (e) => `Enter ${name(e.seat)}.`,
    player_left: (e) => `Exit ${name(e.seat)}.`,
    seat_opened: (e) => `The seat of ${name(e.seat)} is offered to a substitute.`,
    game_started: () => h("h3", "The curtain rises"),
    timed_out: (e) => `Time runs out for ${list(e.seats.map(name))}.`,
    paused: (e) => `The game is paused.${why(e)}`,
    resumed: (e) => `Play resumes.${why(e)}`,
    text_erased: (e) => `Some words are erased.${why(e)}`,
    arbiter_appointed: () => "An arbiter is appointed.",
    arbiter_looked: (e) => `The arbiter looks at the table's secrets.${why(e)}`,
    deadline_extended: (e) => `The arbiter adds ${clock(1000 * e.seconds)} to the clock.${why(e)}`,
    ruling_added: (e) => `The arbiter rules${e.position ? ` on step ${e.position}` : ""}:${why(e)}`,
    game_voided: (e) => `The arbiter voids the game.${why(e)}`,
    abandon_voted: (e) =>
      `${name(e.seat)} votes to abandon the game: ${e.votes} of the ${e.needed} needed.`,
    game_ended: (e) => h("div", h("h3", "Curtain"), h("p.direction", ending(view, e))),
  };
}
