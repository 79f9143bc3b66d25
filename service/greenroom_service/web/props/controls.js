// Form controls, each bound to one field of a Draft.

import { h } from "../dom.js";
import { spoken } from "./words.js";

export const NAME_LENGTH = 200;
const NARRATION_LENGTH = 8_000;

function bound(draft, field, fallback) {
  return {
    value: draft.get(field, fallback),
    oninput: (event) => draft.set(field, event.target.value),
  };
}

export function textField(draft, field, label, { fallback, quiet, ...attributes } = {}) {
  const given = {
    type: "text",
    dir: "auto",
    autocomplete: "off",
    maxlength: NAME_LENGTH,
    ...attributes,
  };
  return h(
    "label.field",
    quiet ? spoken(label) : h("span.label", label),
    h("input", { ...given, ...bound(draft, field, fallback) }),
  );
}

/** It has no `maxlength`, which would cut a long paste short without a word. */
export function textBox(draft, field, label, attributes = {}) {
  const over = [...draft.get(field)].length - NARRATION_LENGTH;
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey))
      event.target.form.requestSubmit();
  };
  return [
    h(
      "label.field",
      h("span.label", label),
      h("textarea", { rows: 2, dir: "auto", onkeydown, ...attributes, ...bound(draft, field) }),
    ),
    over > 0 && warning(`That is too long by ${over}. The most is ${NARRATION_LENGTH} characters.`),
  ];
}

export function tickBox(draft, field, label, fallback) {
  const onchange = (event) => draft.set(field, event.target.checked);
  return h(
    "label.tick",
    h("input", { type: "checkbox", checked: draft.get(field, fallback), onchange }),
    label,
  );
}

/** Radio buttons that look like cards. `show(value)` gives each one's content. */
export function choice(draft, field, legend, values, chosen, show, kind = "chips") {
  return h(
    "fieldset.choice",
    { class: kind },
    h("legend.label", legend),
    h(
      "div",
      values.map((value) =>
        h(
          "label",
          { key: `${value}` },
          h("input", {
            type: "radio",
            name: field,
            required: true,
            checked: value === chosen,
            onchange: () => draft.set(field, value),
          }),
          h("span", show(value)),
        ),
      ),
    ),
  );
}

export function stepper(draft, field, label, value, min, max, beside) {
  const step = (by, sign, verb) => {
    const stuck = value + by < min || value + by > max;
    return h(
      "button",
      {
        type: "button",
        "aria-label": `${verb}: ${label}`,
        "aria-disabled": stuck,
        onclick: () => stuck || draft.set(field, value + by),
      },
      sign,
    );
  };
  return h(
    "div.stepper",
    { role: "group", "aria-label": label },
    h("span", label, beside),
    step(-1, "−", "Fewer"),
    h("output", value),
    step(1, "+", "More"),
  );
}

/** `disabled` would throw away the keyboard's focus, so a busy button only declines. */
export function button(label, { busy = false, onclick, ...attributes } = {}) {
  return h(
    "button",
    {
      type: onclick ? "button" : "submit",
      "aria-disabled": busy,
      ...attributes,
      onclick(event) {
        // The second half of a double click would land on whatever came next.
        if (busy || event.detail > 1) event.preventDefault();
        else onclick?.(event);
      },
    },
    label,
  );
}

export function form({ busy, submit, ...attributes }, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    if (!busy) submit();
  };
  return h("form", { onsubmit, ...attributes }, ...children);
}

export const warning = (text) => h("p.warning", { role: "alert" }, text);

export const hint = (...text) => h("p.hint", ...text);

export const drawer = (title, ...content) =>
  h("details.drawer", { key: title }, h("summary", title), h("div", ...content));

export function copyField(label, text) {
  async function copy({ currentTarget: pressed }) {
    pressed.previousSibling.select();
    // Over plain HTTP there is no clipboard object, and only the old way works.
    const copied = await (navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    ) ?? document.execCommand("copy"));
    pressed.dataset.said = copied ? "Copied" : "Selected";
    setTimeout(() => delete pressed.dataset.said, 2000);
  }
  return h(
    "div.field",
    h("span.label", { "aria-hidden": true }, label),
    h(
      "div.copy",
      h("input", {
        readonly: true,
        value: text,
        "aria-label": label,
        onfocus: (event) => event.target.select(),
      }),
      button("Copy", { onclick: copy, "aria-label": `Copy: ${label}` }),
    ),
  );
}
