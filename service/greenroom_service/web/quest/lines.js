// Quest's events as stage directions.

import { h } from "../dom.js";
import { rolledDie } from "../props/dice.js";
import { isolate, list } from "../props/words.js";

export const keyName = (view, id) => isolate(view.table.keys[id].name);
export const abilityName = (view, id) => isolate(view.table.abilities[id].name);

export function outcome(view, { key, shift, value }) {
  return `${keyName(view, key)} ${shift > 0 ? "rises to" : shift < 0 ? "falls to" : "holds at"} ${value}.`;
}

export function lines(view, player) {
  const roll = (e) =>
    h(
      "p.direction.turning",
      { class: e.shift > 0 ? "good" : e.shift < 0 && "bad" },
      rolledDie(e.attack_die, e.attack_face, "attack"),
      " against ",
      rolledDie(e.hero_die, e.hero_face),
      " ",
      outcome(view, e),
    );
  return {
    turn_opened: (e) => h("h3", `Turn ${e.turn}`),
    bids_shown: (e) =>
      `The bids are opened: ${list(e.bids.map((bid) => `${player(bid.seat)} ${bid.total || "passes"}`))}.`,
    rebids_shown: (e) =>
      `Then ${list(e.bids.map((bid) => `${player(bid.seat)} ${bid.added ? "goes to" : "stands at"} ${bid.total}`))}.`,
    all_passed: () => "Nobody bids, and the turn has no scene.",
    scene_won: (e) =>
      `${player(e.winner)} wins the scene${e.by_lot ? " by lot" : ""}, with a D${e.die}.`,
    manoeuvre_made: (e) =>
      `${player(e.seat)} attacks ${keyName(view, e.key)}. ${player(e.hero)} plays the hero.`,
    vote_cast: (e) => `${player(e.seat)} votes for ${abilityName(view, e.ability)}.`,
    ability_chosen: (e) => `It is a test of ${abilityName(view, e.ability)}.`,
    attack_rolled: roll,
    secondary_rolled: (e) =>
      h("div", h("p.direction", `The runner-up attacks ${keyName(view, e.key)}.`), roll(e)),
    secondary_forgone: (e) => e.reason === "passed" && `${player(e.seat)} makes no second attack.`,
    fate_won: (e) => `${e.amount} Fate to ${list(e.seats.map(player))}.`,
    experience_gained: (e) =>
      `${abilityName(view, e.ability)} grows to a D${e.die}, and ${abilityName(view, e.lowered)} fades to a D${e.lowered_die}.`,
    fate_refilled: (e) => `Everyone's Fate is refilled to ${e.up_to}.`,
  };
}
