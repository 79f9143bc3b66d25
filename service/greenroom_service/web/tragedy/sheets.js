// Tragedy's stage: a sheet for each character, and the memories of the dead.

import { h } from "../dom.js";
import { cube, faces } from "../ui/dice.js";
import { count, playerName, range, spoken } from "../ui/words.js";
import { causeTitle, character, characterName, dice, memoryTitle } from "./names.js";

const MOST_DRAWN = 12;

export function sheets(view) {
  if (view.status === "lobby") return null;
  const { memories } = view.table;
  return [
    h("h2.rubric", "Dramatis personae"),
    h(
      "div.sheets",
      view.seats.map(({ seat }) =>
        character(view, seat)
          ? sheet(view, character(view, seat))
          : h(
              "article.sheet.unwritten",
              h(
                "p",
                `${playerName(view, seat)} ${view.result ? "has no character" : "is still writing"}.`,
              ),
            ),
      ),
    ),
    memories.length > 0 && [
      h("h2.rubric", "Memories of the dead"),
      h(
        "ul.memories",
        memories.map((memory) =>
          h(
            "li",
            { class: memory.used && "used" },
            h("strong", memoryTitle(view, memory)),
            memory.used && h("small.tag", "used"),
            memory.narration && h("p", { dir: "auto", tabindex: 0 }, memory.narration),
          ),
        ),
      ),
    ],
  ];
}

function sheet(view, { seat, name, alive, life, dies_for: diesFor, causes }) {
  const active = view.table.active === seat;
  const unplaced = view.table.unplaced.find((gift) => gift.seat === seat);
  const fate =
    diesFor !== null && `${alive ? "Will die" : "Died"} for “${causeTitle(view, seat, diesFor)}”`;
  const rolling = active && ["aid", "discard"].includes(view.prompt.phase);
  return h(
    "article.sheet",
    { class: [active && "active", !alive && "dead"], "aria-label": name },
    h(
      "header",
      h("h3", characterName(view, seat), !alive && " †"),
      h(
        "small",
        seat === view.you ? "played by you" : `played by ${playerName(view, seat)}`,
        view.seats[seat].resigned
          ? ", who has resigned"
          : view.seats[seat].left && ", whose seat is empty",
      ),
      alive && marks("life", life, view.options.life, `${life} Life`),
    ),
    fate && h("p.fate", fate),
    h(
      "ul",
      causes.map((cause) => causeRow(view, seat, cause, alive, rolling)),
    ),
    unplaced && h("p.fate", "Giving ", faces(unplaced.faces)),
  );
}

function marks(kind, filled, all, label) {
  return h(
    "span.marks",
    { class: kind, role: "img", "aria-label": label, title: label },
    range(all).map((index) => h("i", { class: index < filled && "filled" })),
  );
}

/** While a roll is being settled its faces are the dice. Afterwards they are a footnote. */
function causeRow(view, seat, cause, alive, rolling) {
  const { happiness_at: needed, consolation_at: enough } = view.options;
  const roll = cause.sum > 0 &&
    alive && [
      faces(cause.faces, cause.memory_faces),
      h("b.sum", { class: cause.sum >= enough && "enough" }, spoken("sum "), cause.sum),
    ];
  return h(
    "li.cause",
    { class: cause.status },
    marks(
      "consolations",
      cause.consolations,
      needed,
      `${count(cause.consolations, "Consolation")} of ${needed}`,
    ),
    h(
      "span.title",
      h("bdi", causeTitle(view, seat, cause.id)),
      cause.status !== "open" && h("small.tag", cause.status),
    ),
    roll && h("span.roll", { key: `${rolling}`, class: rolling ? "fresh" : "past" }, roll),
    !(rolling && roll) && held(cause),
  );
}

export function held({ dice: own, life_dice: sixes, memory_dice: lent }) {
  const label = [dice(own), sixes && `${sixes} from Life`, lent && `and ${lent} from memory`];
  const blank = own - sixes;
  return h(
    "span.dice.held",
    { role: "img", "aria-label": label.filter(Boolean).join(", ") },
    blank > MOST_DRAWN ? [h("b", `${blank} ×`), cube()] : range(blank).map(() => cube()),
    range(sixes).map(() => cube(6, "vital")),
    range(lent).map(() => cube(null, "remembered")),
  );
}
