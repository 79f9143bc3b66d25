// The games that this table can show. Each supplies its stage, its moves and its story's lines.

import { get } from "./client/api.js";
import { quest } from "./quest/game.js";
import { tragedy } from "./tragedy/game.js";

export const GAMES = { tragedy, quest };

/** What the server says of each game, by id. */
export const rulesets = {};

export async function loadRulesets() {
  for (const ruleset of (await get("/v1/rulesets")).rulesets) {
    if (ruleset.id in GAMES) rulesets[ruleset.id] = ruleset;
  }
}
