// Tragedy's events as stage directions.

import { h } from "../dom.js";
import { faces, rollLine } from "../props/dice.js";
import { count, isolate, list } from "../props/words.js";

export const character = (view, seat) => view.table.characters.find((sheet) => sheet.seat === seat);
export const characterName = (view, seat) => isolate(character(view, seat).name);
export const causeTitle = (view, seat, cause) => isolate(character(view, seat).causes[cause].title);
export const dice = (number) => count(number, "die", "dice");

export function lines(view, player) {
  const who = (e) => characterName(view, e.seat);
  const cause = (e, id = e.cause) => `“${causeTitle(view, e.seat, id)}”`;
  const shares = (e, parts, word) =>
    list(parts.map((part) => `${dice(part.dice)} ${word} ${cause(e, part.cause)}`));
  const turning = (kind, text) => h("p.direction.turning", { class: kind }, text);
  return {
    character_made: (e) => `${player(e.seat)} plays ${who(e)}.`,
    turn_began: (e) => h("h3", `Turn ${e.turn} · ${who(e)}`),
    turn_skipped: (e) => `${who(e)} has nothing left to roll.`,
    dice_sacrificed: (e) =>
      `${who(e)} takes ${dice(e.dice)} from ${cause(e, e.from_cause)} for ${cause(e, e.to_cause)}.`,
    life_spent: (e) => `${who(e)} spends Life on ${cause(e)}.`,
    memory_used: (e) => `${who(e)} remembers the dead, for the sake of ${cause(e)}.`,
    causes_rolled: (e) =>
      h(
        "div.direction",
        e.rolls.map((roll) =>
          rollLine(causeTitle(view, e.seat, roll.cause), roll.faces, roll.memory_faces),
        ),
      ),
    aid_rolled: (e) => [`${who(e)} gives ${shares(e, e.take, "from")}. `, faces(e.faces)],
    consolation_won: (e) => turning("good", `${cause(e)} wins a Consolation, with ${e.sum}.`),
    cause_revived: (e) => turning("good", `${cause(e)} is open again.`),
    happiness_reached: (e) => turning("good", `${cause(e)} is happy for ever.`),
    ones_discarded: (e) => `The ones take ${shares(e, e.lost, "from")}.`,
    die_discarded: (e) => `${cause(e)} loses a die.`,
    dice_redistributed: (e) => e.to.length > 0 && `${who(e)} passes ${shares(e, e.to, "to")}.`,
    tragedy_struck: (e) => turning("bad", `Tragedy strikes ${cause(e)}.`),
    cause_invalidated: (e) => turning("bad", `${cause(e)} has become impossible.`),
    character_died: (e) => turning("bad", `${who(e)} dies for ${cause(e)}.`),
  };
}
