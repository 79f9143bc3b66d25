// An arbiter's commands. Each needs a reason, which the whole table reads.

import { h } from "../dom.js";
import { button, drawer, form, hint, textBox, textField } from "../props/controls.js";

const POWERS = {
  look: [
    "Look at the secrets",
    "The table is told. You then see every hand, and every refused command.",
  ],
  pause: ["Pause the game", "Only you or the host can resume it."],
  resume: ["Resume the game", "Play goes on with the time that was left."],
  extend: ["Extend the deadline", "It applies to the open prompt."],
  add_ruling: ["Add a ruling", "It goes on record, and changes nothing in the game."],
  void: ["Void the game", "The game ends with no winner. This can't be undone."],
};

/** `fields` are added to the command. */
export function power(sitting, type, fields = {}) {
  const { busy, draft } = sitting;
  const legal = sitting.may(type);
  if (!legal) return null;
  const [title, effect] = POWERS[type];
  const reason = `reason ${type}`;
  const seconds = type === "extend" ? { seconds: Number(draft.get("seconds", "60")) } : {};
  const submit = () =>
    sitting.send({ type, reason: draft.get(reason), ...seconds, ...fields }, [reason]);
  const limits = {
    type: "number",
    required: true,
    min: legal.min,
    max: legal.max,
    maxlength: null,
    fallback: "60",
  };
  return drawer(
    title,
    form(
      { busy, submit, "aria-label": title },
      hint(effect),
      type === "extend" && textField(draft, "seconds", "Seconds", limits),
      textBox(draft, reason, "Reason", { required: true }),
      h("div.actions", button(title, { busy, class: type === "void" && "grave" })),
    ),
  );
}

export const arbiterDrawers = (sitting) => Object.keys(POWERS).map((type) => power(sitting, type));
