// Adding to the story: freely, or with a scene that you owe.

import { h } from "../dom.js";
import { GAMES } from "../games.js";
import { button, form, textBox } from "../props/controls.js";
import { panel } from "./frame.js";

function tellingForm(sitting, field, label, verb, { scene, ...attributes }) {
  const { busy, draft } = sitting;
  const submit = () => {
    const narration = draft.get(field).trim();
    if (narration) sitting.send({ type: "narrate", narration, scene }, [field]);
  };
  return form(
    { busy, submit, class: "telling" },
    textBox(draft, field, label, { required: true, ...attributes }),
    h("div.actions", button(verb, { busy })),
  );
}

export function narrationForm(sitting) {
  return (
    sitting.may("narrate") &&
    tellingForm(sitting, "narration", "Narration", "Narrate", {
      placeholder: "Say what happens, at any time",
    })
  );
}

export function scenesOwed(sitting) {
  const { view } = sitting;
  const owed = sitting.may("narrate")?.scenes ?? [];
  const scenes = view.table.scenes.filter((scene) => owed.includes(scene.id));
  return (
    scenes.length > 0 &&
    panel(
      "owed",
      "Scenes that you owe",
      {},
      scenes.map((scene, index) => {
        const [title, prompt] = GAMES[view.ruleset].scene(view, scene);
        return h(
          "details.drawer",
          { key: `scene ${scene.id}`, open: index === 0 },
          h("summary", title),
          h(
            "div",
            tellingForm(sitting, `scene ${scene.id}`, prompt, "Tell the scene", {
              scene: scene.id,
            }),
          ),
        );
      }),
    )
  );
}
