// What the live table and the replay have in common.

import { link } from "../client/links.js";
import { h, redraw } from "../dom.js";
import { GAMES } from "../games.js";
import { button } from "../props/controls.js";
import { house } from "../props/house.js";
import { capital, gameTitle, isolate, partName, range } from "../props/words.js";

export function frame(sitting, alert, replaying, ...content) {
  const { view, id } = sitting;
  const tab = (label, current, place) =>
    h("a", { href: link(place), "aria-current": current && "page" }, label);
  const you = view.seats.find((seat) => seat.seat === view.you);
  const heading = h(
    "div.billed",
    h("h1", { dir: "auto" }, gameTitle(view)),
    h(
      "small",
      `as ${partName({ ...sitting.part, name: you?.name })}`,
      view.sandbox && " · sandbox, with scripted dice",
    ),
  );
  const links = h(
    "nav",
    { "aria-label": "This game" },
    tab("Table", !replaying, { game: id }),
    tab("Replay", replaying, { game: id, at: view.position }),
  );
  return house(
    [alert, isolate(gameTitle(view))].filter(Boolean).join(" · "),
    { heading, links },
    h(
      "main.table",
      {
        key: replaying ? "replay" : "table",
        "data-phase": view.status === "playing" ? view.prompt.phase : view.status,
        "data-position": view.position,
      },
      ...content,
    ),
    notices(sitting),
  );
}

function notices(sitting) {
  const dismiss = () => {
    sitting.notice = null;
    redraw();
  };
  const trouble = sitting.retrying
    ? "No answer yet. Still sending, and it will count only once."
    : !sitting.connected && "The connection is lost. Reconnecting…";
  return h(
    "div.notices",
    { role: "alert" },
    trouble &&
      h(
        "p",
        h("span", trouble),
        sitting.retrying && button("Stop", { class: "quiet", onclick: () => sitting.stopTrying() }),
      ),
    sitting.notice &&
      h("p", h("span", sitting.notice), button("Dismiss", { class: "quiet", onclick: dismiss })),
  );
}

export function panel(name, heading, attributes, ...content) {
  return h(
    `section.${name}`,
    { "aria-label": heading },
    h("h2.rubric", attributes, heading),
    ...content,
  );
}

/** Draws any view, past or present. `seatControl` adds the host's buttons in the lobby. */
export function stage(view, log, seatControl) {
  const game = GAMES[view.ruleset];
  const events = log.slice(0, view.position).flatMap((entry) => entry.events);
  return h(
    "section.stage",
    { "aria-label": "The stage", class: view.status },
    view.status === "lobby" ? company(view, seatControl) : null,
    view.result && h("div.finale", h("p.label", "Curtain"), h("h2", ending(view))),
    game.stage(view, events),
  );
}

function company(view, seatControl) {
  return h(
    "section",
    h("h2.rubric", "The company"),
    h(
      "ol.company",
      range(view.seat_count).map((number) => {
        const seat = view.seats.find((taken) => taken.seat === number);
        return h(
          "li",
          { class: !seat && "empty" },
          h(
            "span",
            h("bdi", seat?.name ?? "An empty seat"),
            number === view.you && h("small.tag", "you"),
          ),
          seatControl ? seatControl(number, seat) : null,
        );
      }),
    ),
  );
}

export function ending(view, result = view.result) {
  const shared = {
    abandoned: "The game is abandoned.",
    void: "The game is void, and nobody wins.",
  };
  return (
    shared[result.reason] ??
    GAMES[view.ruleset].ending(view, result) ??
    `${capital(result.reason)}.`
  );
}
