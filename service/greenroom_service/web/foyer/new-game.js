// Setting up a table.

import { createGame, takeSeat } from "../client/admission.js";
import { Draft } from "../client/draft.js";
import { go } from "../client/links.js";
import { h } from "../dom.js";
import { button, choice, form, textField, tickBox } from "../props/controls.js";
import { contentNote, Errand, house, pageTitle } from "../props/house.js";
import { range } from "../props/words.js";
import { termsForm } from "./terms.js";

export function newGamePage(ruleset) {
  const me = new Draft("me");
  const draft = new Draft(`new ${ruleset.id}`);
  const errand = new Errand();
  const sizes = range(ruleset.seats.max + 1).slice(ruleset.seats.min);

  return () => {
    const seats = draft.among("seats", sizes, 3);
    const plays = draft.get("plays", true);
    const terms = termsForm(draft, ruleset, seats);

    async function create() {
      const start = draft.get("when full", true) ? "when_full" : "by_host";
      const made = await createGame({ ruleset: ruleset.id, seats, start, ...terms.asked });
      // If the name is refused the game still stands, and its lobby offers a seat.
      if (plays) await takeSeat(made.id, made.invite, me.get("name").trim()).catch(() => null);
      go({ game: made.id });
    }

    return house(
      `A table for ${ruleset.title}`,
      {},
      h(
        "main.lone",
        pageTitle(`A table for ${ruleset.title}`),
        contentNote(ruleset.content_note),
        form(
          { busy: errand.busy, submit: () => errand.run(create) },
          plays && textField(me, "name", "Your name", { required: true }),
          choice(draft, "seats", "Seats", sizes, seats, String),
          terms.fields,
          tickBox(draft, "plays", "I will play, as well as host", true),
          tickBox(draft, "when full", "Start as soon as every seat is taken", true),
          errand.notice(),
          h("div.actions", button("Open the table", { class: "primary", busy: errand.busy })),
        ),
      ),
    );
  };
}
