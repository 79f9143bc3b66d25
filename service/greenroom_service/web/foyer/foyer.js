// The front page: the two games, and those that this browser has a part in.

import { addBot, createGame, takeSeat } from "../client/admission.js";
import { Draft } from "../client/draft.js";
import { go, link } from "../client/links.js";
import { forgetGame, savedGames } from "../client/saved.js";
import { h, redraw } from "../dom.js";
import { GAMES, rulesets } from "../games.js";
import { button, drawer, hint, textField } from "../props/controls.js";
import { contentNote, Errand, house, pageTitle } from "../props/house.js";
import { capital, gameTitle, isolate, partName } from "../props/words.js";
import { tokenForm } from "./door.js";

const STATUSES = { lobby: "gathering", playing: "under way" };

export function foyerPage() {
  const me = new Draft("me");
  const errand = new Errand();
  const paste = tokenForm({});

  async function playWithBots(ruleset) {
    const asked = {
      ruleset: ruleset.id,
      seats: 3,
      pace: "untimed",
      preset: GAMES[ruleset.id].firstPreset,
    };
    const made = await createGame(asked);
    await takeSeat(made.id, made.invite, me.get("name").trim() || "Player");
    for (let seat = 1; seat < asked.seats; seat++) await addBot(made);
    go({ game: made.id });
  }

  const playbill = (ruleset) =>
    h(
      "article.playbill",
      { "aria-label": ruleset.title },
      h("div.emblem", { "aria-hidden": true }, GAMES[ruleset.id].emblem()),
      h("h2", ruleset.title),
      h("p.label", `For ${ruleset.seats.min} to ${ruleset.seats.max} players`),
      h("p.summary", ruleset.summary),
      contentNote(ruleset.content_note),
      h(
        "div.actions",
        button("Play with bots", {
          class: "primary",
          busy: errand.busy,
          onclick: () => errand.run(() => playWithBots(ruleset)),
        }),
        h("a.button", { href: link({ new: ruleset.id }) }, "Set up a table"),
      ),
    );

  return () => {
    const heading = [
      pageTitle("Greenroom"),
      h("p", "Two story games, and dice that you can check"),
    ];
    const games = savedGames();
    return house(
      null,
      { tall: true, heading },
      h(
        "main.foyer",
        games.length > 0 &&
          h("section.stubs", h("h2.rubric", "Your games"), h("ul", games.map(stub))),
        h("div.billing", textField(me, "name", "Your name", { placeholder: "Player" })),
        errand.notice(),
        h("div.playbills", Object.values(rulesets).map(playbill)),
        h(
          "footer",
          drawer("Enter with a token", hint("For an arbiter, or a seat taken elsewhere."), paste()),
          hint(
            "This table uses only the public API. ",
            h("a", { href: "/docs" }, "Read its reference"),
            ".",
          ),
        ),
      ),
    );
  };
}

function stub(game) {
  const title = gameTitle(game);
  const part = game.parts.find((part) => part.role === "player") ?? game.parts[0];
  const facts = [
    game.ruleset && capital(game.ruleset),
    STATUSES[game.status] ?? game.status,
    `as ${partName(part)}`,
  ];
  function forget() {
    if (!confirm(`Forget ${isolate(title)}? This browser will lose its way back in.`)) return;
    forgetGame(game.id);
    redraw();
  }
  return h(
    "li",
    { key: game.id },
    h(
      "a",
      { href: link({ game: game.id }) },
      h("strong", title),
      h("small", facts.filter(Boolean).join(" · ")),
    ),
    button("Forget", { class: "quiet", onclick: forget, "aria-label": `Forget ${title}` }),
  );
}
