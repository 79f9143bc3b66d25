// The set-up form, for creating a game and for amending it. Its choices come from /v1/rulesets.

import { h } from "../dom.js";
import { GAMES } from "../games.js";
import { choice, drawer, hint, textField, tickBox } from "../props/controls.js";
import { capital } from "../props/words.js";

export const PACES = {
  live: ["Live", "minutes for each move"],
  daily: ["Daily", "a day for each move"],
  untimed: ["Untimed", "no clock"],
};

/** `view` is the game being amended, if there is one. Returns the fields, and what they ask for. */
export function termsForm(draft, ruleset, seats, view) {
  const game = GAMES[ruleset.id];
  const presets = Object.keys(ruleset.presets);
  const paces = Object.keys(ruleset.paces);
  const preset = draft.among("preset", presets, view?.preset);
  const pace = draft.among("pace", paces, view?.pace);
  const usual = preset === view?.preset ? view.options : ruleset.presets[preset];
  const options = Object.entries(ruleset.options).map(([name, schema]) => ({
    name,
    ...optionField(draft, `${preset} ${name}`, capital(name), schema, usual[name]),
  }));
  const setup = game.setupForm?.(draft, seats, view?.table);
  const title = draft.get("title", view?.title ?? "").trim();
  const card = ([name, detail]) => [h("strong", name), h("small", detail)];
  const showPreset = (id) => card([capital(id), game.describeOptions(ruleset.presets[id])]);
  return {
    fields: [
      textField(draft, "title", "Title", {
        fallback: view?.title ?? "",
        placeholder: `A game of ${ruleset.title}`,
      }),
      choice(draft, "pace", "Pace", paces, pace, (id) => card(PACES[id] ?? [capital(id)]), "cards"),
      presets.length > 1 && choice(draft, "preset", "Preset", presets, preset, showPreset, "cards"),
      setup?.fields,
      drawer(
        "Change the numbers",
        options.map((option) => option.field),
      ),
    ],
    asked: {
      preset,
      pace,
      options: Object.fromEntries(options.map((option) => [option.name, option.value])),
      setup: { ...(title && { title }), ...setup?.asked },
    },
  };
}

function optionField(draft, field, label, schema, usual) {
  const { type, minimum, maximum, description } = schema.anyOf?.[0] ?? schema;
  const note = hint(description.replace("null", "blank"));
  if (type === "boolean") {
    return {
      field: h("div", tickBox(draft, field, label, usual), note),
      value: draft.get(field, usual),
    };
  }
  const fallback = [usual ?? []].flat().join(", ");
  const typed = draft.get(field, fallback);
  if (type === "array") {
    const value = (typed.match(/\d+/g) ?? []).map(Number);
    return { field: h("div", textField(draft, field, label, { fallback }), note), value };
  }
  const limits = { type: "number", min: minimum, max: maximum, maxlength: null, fallback };
  const blank = schema.anyOf ? null : usual;
  return {
    field: h("div", textField(draft, field, label, limits), note),
    value: typed ? Number(typed) : blank,
  };
}
