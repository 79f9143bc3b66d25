// The table for a game that has none of its own: its state as a list, and its moves as forms.

import { h } from "../dom.js";
import { cube } from "../ui/dice.js";
import { schemaDrawer, schemaFields } from "../ui/schema-form.js";
import { choice } from "../ui/controls.js";
import { capital, playerName } from "../ui/words.js";

// Every game has these, and the table offers them in places of their own.
const SHARED = new Set(
  `narrate pause resume rotate_token leave abandon erase_text erase_player call_time come_back
  resign eject set_orders`.split(/\s+/),
);

const answersPrompt = ({ schema }) => "prompt" in schema.properties;

export const plain = {
  emblem: () => [cube(3), cube(), cube(4)],
  stage: (view) => view.status !== "lobby" && facts(view, view.table),
  hand: (view, whose = "Your") =>
    h("div.hand.plain", h("p.label", `${whose} secrets`), facts(view, view.hand)),
  scene: (view, { kind }) => [`${capital(kind)} scene`, "Tell the scene"],
  describeOptions: (options) =>
    Object.entries(options)
      .map(([name, value]) => `${name.replaceAll("_", " ")}: ${value}`)
      .join(", "),
  rules: () => [],

  /** By phase: what you are to do, and what others are awaited for. */
  cues: () => ({}),

  /** By type of event: how its line in the story is set off. */
  tone: () => null,

  /** The player's own roll, to be pinned in place of its line. */
  briefRoll: () => null,

  /** What `table/move.js` needs to draw the player's move, if they have one. */
  move(session) {
    const { forms, draft, picks, view } = session;
    const current = (move) => move.schema.properties.prompt.const === view.prompt?.id;
    const moves = forms?.moves.filter(
      (move) => answersPrompt(move) && current(move) && session.offered(move.type),
    );
    if (!moves?.length) return null;
    const byType = Object.fromEntries(moves.map((move) => [move.type, move]));
    const type = picks.among("move", Object.keys(byType));
    const { title, schema } = byType[type];
    const { command, controls, texts } = schemaFields(
      schema,
      draft,
      picks,
      session.moveField(type),
    );
    return {
      command,
      texts,
      verb: title,
      tell: schema.properties.narration && !schema.required.includes("narration") && "Tell it",
      fields: [
        moves.length > 1 &&
          choice(
            picks,
            "move",
            "What will you do?",
            Object.keys(byType),
            type,
            (one) => byType[one].title,
          ),
        h("div.stack", { key: type }, controls),
      ],
    };
  },

  /** Commands that can be sent at any time. */
  otherMoves: (session) =>
    session.view.role === "player" &&
    session.forms?.moves
      .filter((move) => !answersPrompt(move) && !SHARED.has(move.type))
      .map(({ type }) => schemaDrawer(session, type)),

  orders: (session) => schemaDrawer(session, "set_orders"),
};

/** A list with one item for each seat is taken to be by seat. */
function facts(view, value) {
  if (value === null || value?.length === 0) return "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object") return h("bdi", String(value));
  const isList = Array.isArray(value);
  if (isList && value.length !== view.seat_count)
    return h(
      "ul.values",
      value.map((item) => h("li", facts(view, item))),
    );
  return h(
    "dl.values",
    Object.entries(value).map(([name, inner]) =>
      h(
        "div",
        h("dt", isList ? playerName(view, Number(name)) : capital(name)),
        h("dd", facts(view, inner)),
      ),
    ),
  );
}
