import { sizedDie } from "../props/dice.js";
import { count, players } from "../props/words.js";
import { board, hand } from "./board.js";
import { keyName, lines } from "./lines.js";
import { moves } from "./moves.js";
import { setupForm } from "./setup.js";

export const quest = {
  firstPreset: "short",
  emblem: () => [sizedDie(4), sizedDie(20), sizedDie(8)],
  stage: board,
  hand,
  moves,
  lines,
  setupForm,
  scene: () => ["The closing scene", "You have won. Tell how the quest ends"],

  describeOptions: (options) =>
    [
      `first to ${options.target}`,
      options.max_turns ? `${count(options.max_turns, "turn")} at most` : "no last turn",
      options.income && `${options.income} Fate a turn`,
    ]
      .filter(Boolean)
      .join(", "),

  ending(view, { reason, winners }) {
    const objective = view.table.revealed?.[winners[0]]?.objective;
    const won = `${players(view, winners)} ${winners.length === 1 ? "wins" : "share the win"}.`;
    return {
      key: `${objective == null ? "A Key" : keyName(view, objective)} prevails. ${won}`,
      clock: `The last turn is over. ${won}`,
      dry: `Fate has run dry. ${won}`,
    }[reason];
  },

  /** By phase: what you are to do, and what others are awaited for. */
  cues: () => ({
    objective: ["Choose your secret objective.", "to choose an objective"],
    bid: ["Seal a bid for the next scene.", "to bid"],
    rebid: ["Add to your bid, or stand.", "to bid again"],
    manoeuvre: ["The scene is yours. Set the heroes a challenge.", "to set a challenge"],
    vote: ["Vote on the Ability that this tests.", "to vote"],
    roll: ["You play the hero. Roll.", "to roll for the hero"],
    secondary: ["Make a second attack, or pass.", "to make a second attack"],
  }),

  rules: (options) => [
    `Each pair of Keys is a tug of war. You secretly back one Key, and win when it reaches ${options.target}.`,
    "Everyone seals a bid of Fate, and the leaders bid again. The top two pay. The higher total wins the scene, and buys a die.",
    "The winner attacks a Key with a challenge, and the table votes on the Ability that it tests.",
    "If the attack rolls higher than the hero, the Key falls. If lower, it rises. So you can attack your own Key, meaning to lose.",
    "The runner-up may then attack another pair, with a die bought by half their bid.",
  ],

  /** One line for each pair: its first Key, since the other is that line upside down. */
  chart(view, log) {
    const { keys } = view.table;
    const now = [];
    const series = keys
      .filter((key) => key.id % 2 === 0)
      .map((key) => ({ ...key, against: keys[key.id + 1].name, values: [] }));
    const top = keys[0].value + keys[1].value;
    for (const entry of log) {
      for (const { type, key, value } of entry.events) {
        if (type === "attack_rolled" || type === "secondary_rolled")
          now[keys[key].pair] = key % 2 ? top - value : value;
      }
      for (const { pair, values } of series) values.push(now[pair] ?? top / 2);
    }
    return { title: "The Keys", top, series };
  },
};
