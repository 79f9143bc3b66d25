import { h } from "../dom.js";
import { button, form, textBox, warning } from "../props/controls.js";

/**
 * The form for one move. `tell` labels a box for narration to go with it. `danger` is a warning,
 * and the words that it adds to the button. `mayPass` offers a pass if that is legal.
 */
export function moveForm(
  sitting,
  { command, verb, tell, danger, texts = [], ready = true, mayPass },
  ...fields
) {
  const busy = sitting.busy || !ready;
  const submit = () => sitting.move(command, tell ? [...texts, "telling"] : texts);
  const pass = () => sitting.move({ type: "pass" });
  // Keyed by phase, so that a key press meant for one move can't land on another.
  return form(
    { key: sitting.view.prompt.phase, class: "card move", "aria-label": "Your move", busy, submit },
    fields,
    tell &&
      textBox(sitting.draft, "telling", tell, { placeholder: "Optional, and everyone reads it" }),
    danger && warning(danger[0]),
    h(
      "div.actions",
      button(danger ? `${verb}, ${danger[1]}` : verb, {
        class: danger ? "primary grave" : "primary",
        busy,
      }),
      mayPass && sitting.may("pass") && button("Pass", { busy: sitting.busy, onclick: pass }),
    ),
  );
}
