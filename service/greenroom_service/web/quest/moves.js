// Quest's controls. What they offer all comes from `legal`.

import { has } from "../client/feed.js";
import { h } from "../dom.js";
import { choice, hint, menu, onPhone } from "../ui/controls.js";
import { sizedDie } from "../ui/dice.js";
import { list, playerName, spoken } from "../ui/words.js";
import { objectiveMark, standings } from "./board.js";
import { abilityName, keyName } from "./names.js";

const MOST_CARDS = 6; // of Keys, that fit on a phone with the rest of a move

export function move(session) {
  const forms = {
    choose_objective: objectiveForm,
    bid: bidForm,
    manoeuvre: manoeuvreForm,
    vote: voteForm,
    roll: rollForm,
    secondary: secondaryForm,
  };
  const type = Object.keys(forms).find((type) => session.offered(type));
  return type && forms[type](session, session.offered(type));
}

export function pickKey({ view, picks }, legend, keys) {
  const key = picks.among("key", keys, null);
  if (onPhone() && keys.length > MOST_CARDS) {
    const say = (id) => `${keyName(view, id)}${id === view.hand.objective ? " ★" : ""}`;
    return [key, [standings(view), menu(picks, "key", legend, keys, key, say)]];
  }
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

export function pickAbility({ view, picks }, legend, abilities, { fallback, tight } = {}) {
  const ability = picks.among("ability", abilities, fallback);
  const say = (id) => `${abilityName(view, id)}, D${view.table.abilities[id].die}`;
  if (tight) return [ability, menu(picks, "ability", legend, abilities, ability, say)];
  const show = (id) => [sizedDie(view.table.abilities[id].die), abilityName(view, id)];
  return [ability, choice(picks, "ability", legend, abilities, ability, show)];
}

function objectiveForm(session, legal) {
  const [key, control] = pickKey(session, "Which should prevail?", legal.keys);
  return {
    command: { type: "choose_objective", key },
    verb: "Keep it secret",
    fields: [
      control,
      hint(`You win when it reaches ${session.view.options.target}. Nobody else knows your pair.`),
    ],
  };
}

function bidForm(session, { min, max, total, buys }) {
  const { picks, view } = session;
  const rivals = view.table.bids.filter((bid) => bid.seat !== view.you && bid.total);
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
        onclick: () => picks.set("amount", amount),
      },
      h("small", total ? `+${amount}` : amount),
      spoken(" for a "),
      sizedDie(die),
    );
  return {
    command: { type: "bid", amount },
    verb,
    fields: [
      total > 0
        ? h(
            "p.rivals",
            `You have bid ${total}, against `,
            list(rivals.map((bid) => `${playerName(view, bid.seat, 16)} ${bid.total}`)),
            ".",
          )
        : standings(view),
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
    ],
  };
}

function manoeuvreForm(session, legal) {
  const { view, picks } = session;
  const [key, keyControl] = pickKey(
    session,
    `Attack a Key with your D${view.table.scene.die}`,
    legal.keys,
  );
  const tight = onPhone() && legal.heroes.length > 1;
  const [ability, abilityControl] = pickAbility(session, "It is a test of", legal.abilities, {
    tight,
  });
  const hero = picks.among("hero", legal.heroes, legal.default_hero);
  const heroControl =
    legal.heroes.length > 1 &&
    (tight ? menu : choice)(picks, "hero", "The hero is played by", legal.heroes, hero, (seat) =>
      playerName(view, seat, 16),
    );
  return {
    command: { type: "manoeuvre", key, ability, hero },
    verb: "Set the challenge",
    tell: "Tell the challenge",
    fields: [
      keyControl,
      stakes(view, key),
      h("div.fields", { class: tight && "pairs" }, abilityControl, heroControl),
    ],
  };
}

const stakes = (view, key) =>
  key !== null &&
  hint(
    `If you roll higher, ${keyName(view, key)} falls and ${keyName(view, key ^ 1)} rises. If lower, the reverse.`,
  );

/** The winner's words, which may be some way up the story. */
function challenge({ log, view }) {
  const ofThisTurn = log.findLast((entry) => has(entry, "manoeuvre_made", "turn_opened"));
  const told = ofThisTurn?.events.find(
    ({ type, seat }) => type === "narrated" && seat === view.table.scene.winner,
  );
  return told && h("p.quoted", { dir: "auto", tabindex: 0 }, told.narration);
}

function voteForm(session, legal) {
  const { view } = session;
  const { winner, key, ability: proposed } = view.table.scene;
  const [ability, control] = pickAbility(session, "It is a test of", legal.abilities, {
    fallback: proposed,
  });
  return {
    command: { type: "vote", ability },
    verb: "Vote",
    fields: [
      challenge(session),
      hint(
        `${playerName(view, winner)} attacks ${keyName(view, key)} with a D${view.table.scene.die}, and proposes ${abilityName(view, proposed)}. A larger die defends it better.`,
      ),
      control,
    ],
  };
}

function rollForm(session) {
  const { view } = session;
  const { key, ability, die } = view.table.scene;
  return {
    command: { type: "roll" },
    verb: "Roll the dice",
    tell: "How does the hero meet it?",
    fields: [
      challenge(session),
      hint(
        `You defend ${keyName(view, key)} with ${abilityName(view, ability)}, a D${view.table.abilities[ability].die}, against a D${die}.`,
      ),
    ],
  };
}

function secondaryForm(session, legal) {
  const { picks, view } = session;
  const [key, control] = pickKey(session, "Attack a Key of another pair", legal.keys);
  const die = picks.among("die", legal.dice, legal.default_die);
  return {
    command: { type: "secondary", key, die },
    verb: "Attack",
    tell: "Tell the attack",
    mayPass: true,
    fields: [control, stakes(view, key), choice(picks, "die", "With", legal.dice, die, sizedDie)],
  };
}
