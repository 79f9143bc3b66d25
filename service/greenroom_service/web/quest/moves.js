// Quest's controls. What they offer all comes from `legal`.

import { h } from "../dom.js";
import { choice, hint } from "../props/controls.js";
import { sizedDie } from "../props/dice.js";
import { playerName } from "../props/words.js";
import { moveForm } from "../table/move.js";
import { objectiveMark } from "./board.js";
import { abilityName, keyName } from "./lines.js";

export function moves(sitting) {
  const forms = {
    choose_objective: objectiveForm,
    bid: bidForm,
    manoeuvre: manoeuvreForm,
    vote: voteForm,
    roll: rollForm,
    secondary: secondaryForm,
  };
  const type = Object.keys(forms).find((type) => sitting.may(type));
  if (type) return forms[type](sitting, sitting.may(type));
  const sealed = sitting.view.hand?.bid;
  return (
    sitting.view.status === "playing" &&
    hint(
      sealed == null
        ? "Nothing is asked of you just now."
        : `You have sealed ${sealed}. Nobody sees it until the round closes.`,
    )
  );
}

function pickKey({ view, picks }, legend, keys) {
  const key = picks.among("key", keys, null);
  const show = (id) => [
    h(
      "span",
      { class: id % 2 && "second" },
      keyName(view, id),
      id === view.hand.objective && objectiveMark(),
    ),
    h("b", view.table.keys[id].value),
  ];
  return [key, choice(picks, "key", legend, keys, key, show, "rows paired")];
}

function pickAbility({ view, picks }, legend, abilities, fallback) {
  const ability = picks.among("ability", abilities, fallback);
  const show = (id) => [sizedDie(view.table.abilities[id].die), abilityName(view, id)];
  return [ability, choice(picks, "ability", legend, abilities, ability, show)];
}

function objectiveForm(sitting, legal) {
  const [key, control] = pickKey(sitting, "Which should prevail?", legal.keys);
  return moveForm(
    sitting,
    { command: { type: "choose_objective", key }, verb: "Keep it secret" },
    control,
    hint(`You win when it reaches ${sitting.view.options.target}. Nobody else knows your pair.`),
  );
}

function bidForm(sitting, { min, max, total, buys }) {
  const { picks } = sitting;
  const amount = picks.within("amount", min, max);
  const bought = buys.findLast((price) => price.amount <= amount);
  const effect = bought
    ? `${total ? `${total + amount} in all` : `${amount} Fate`} buys a D${bought.die}`
    : "A pass";
  const verb = amount
    ? `Seal ${total ? "a raise" : "a bid"} of ${amount}`
    : total
      ? `Stand at ${total}`
      : "Seal a pass";
  const price = ({ amount, die }) =>
    h(
      "button",
      {
        type: "button",
        tabindex: -1,
        class: die === bought?.die && "bought",
        "aria-label": `${amount} for a D${die}`,
        onclick: () => picks.set("amount", amount),
      },
      sizedDie(die),
      h("small", total ? `+${amount}` : amount),
    );
  return moveForm(
    sitting,
    { command: { type: "bid", amount }, verb },
    h(
      "div.wager",
      h("b.coin", { "aria-hidden": true }, total ? `+${amount}` : amount),
      h(
        "p",
        h("strong", effect),
        h("small", bought ? "Only the top two bids pay." : "It costs nothing, and wins nothing."),
      ),
      bought && sizedDie(bought.die),
    ),
    h("input", {
      type: "range",
      min,
      max,
      value: amount,
      "aria-label": total ? "Fate to add" : "Fate to bid",
      "aria-valuetext": effect,
      oninput: (event) => picks.set("amount", event.target.valueAsNumber),
    }),
    h("div.prices", buys.map(price)),
  );
}

function manoeuvreForm(sitting, legal) {
  const { view, picks } = sitting;
  const [key, keyControl] = pickKey(
    sitting,
    `Attack a Key with your D${view.table.scene.die}`,
    legal.keys,
  );
  const [ability, abilityControl] = pickAbility(sitting, "It is a test of", legal.abilities);
  const hero = picks.among("hero", legal.heroes, legal.default_hero);
  return moveForm(
    sitting,
    {
      command: { type: "manoeuvre", key, ability, hero },
      verb: "Set the challenge",
      tell: "Tell the challenge",
    },
    keyControl,
    stakes(view, key),
    abilityControl,
    legal.heroes.length > 1 &&
      choice(picks, "hero", "The hero is played by", legal.heroes, hero, (seat) =>
        playerName(view, seat),
      ),
  );
}

const stakes = (view, key) =>
  key !== null &&
  hint(
    `If you roll higher, ${keyName(view, key)} falls and ${keyName(view, key ^ 1)} rises. If lower, the reverse.`,
  );

/** The winner's words, which on a phone are a long way down the page. */
function challenge({ log, view }) {
  const ofThisTurn = log.findLast(({ events }) =>
    events.some(({ type }) => ["manoeuvre_made", "turn_opened"].includes(type)),
  );
  const told = ofThisTurn?.events.find(
    ({ type, seat }) => type === "narrated" && seat === view.table.scene.winner,
  );
  return told && h("p.quoted", { dir: "auto" }, told.narration);
}

function voteForm(sitting, legal) {
  const { view } = sitting;
  const { winner, key, ability: proposed } = view.table.scene;
  const [ability, control] = pickAbility(sitting, "It is a test of", legal.abilities, proposed);
  return moveForm(
    sitting,
    { command: { type: "vote", ability }, verb: "Vote" },
    challenge(sitting),
    hint(
      `${playerName(view, winner)} attacks ${keyName(view, key)}, and proposes ${abilityName(view, proposed)}. A larger die defends it better.`,
    ),
    control,
  );
}

function rollForm(sitting) {
  const { view } = sitting;
  const { key, ability } = view.table.scene;
  return moveForm(
    sitting,
    { command: { type: "roll" }, verb: "Roll the dice", tell: "How does the hero meet it?" },
    challenge(sitting),
    hint(`You defend ${keyName(view, key)} with ${abilityName(view, ability)}.`),
  );
}

function secondaryForm(sitting, legal) {
  const { picks, view } = sitting;
  const [key, control] = pickKey(sitting, "Attack a Key of another pair", legal.keys);
  const die = picks.among("die", legal.dice, legal.default_die);
  return moveForm(
    sitting,
    {
      command: { type: "secondary", key, die },
      verb: "Attack",
      tell: "Tell the attack",
      mayPass: true,
    },
    control,
    stakes(view, key),
    choice(picks, "die", "With", legal.dice, die, sizedDie),
  );
}
