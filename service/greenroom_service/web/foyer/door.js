// Getting in with a token.

import { presentToken } from "../client/admission.js";
import { Draft } from "../client/draft.js";
import { go, readLink } from "../client/links.js";
import { choosePart, savedGame } from "../client/saved.js";
import { h } from "../dom.js";
import { button, form, hint, textField, warning } from "../props/controls.js";
import { Errand, house, pageTitle } from "../props/house.js";
import { partName } from "../props/words.js";

/** It leads to `place`, so that a link to a disputed turn still does once a token is given. */
export function tokenForm(place) {
  const draft = new Draft();
  const errand = new Errand();

  async function enter() {
    const typed = draft.get("game").trim();
    const linked = typed.includes("#") ? readLink(typed) : { game: typed.toLowerCase() };
    const { game, at, seat } = place.game ? place : linked;
    const token = draft
      .get("token")
      .trim()
      .replace(/^Bearer\s+/i, "");
    await presentToken(game, token);
    choosePart(game, token);
    draft.set("token", "");
    go({ game, at, seat });
  }

  const verbatim = { required: true, maxlength: null, spellcheck: "false", autocapitalize: "off" };
  return () =>
    form(
      { busy: errand.busy, submit: () => errand.run(enter) },
      !place.game && textField(draft, "game", "Game id or link", verbatim),
      textField(draft, "token", "Token", verbatim),
      errand.notice(),
      h("div.actions", button("Enter", { class: "primary", busy: errand.busy })),
    );
}

/** Buttons for the other tokens that this browser holds. */
export function otherParts(place, current) {
  const { game } = place;
  const others = savedGame(game).parts.filter((part) => part.token !== current?.token);
  const enter = (part) => () => {
    choosePart(game, part.token);
    go(place);
  };
  return (
    others.length > 0 &&
    h(
      "div.actions",
      others.map((part) => button(`Enter as ${partName(part)}`, { onclick: enter(part) })),
    )
  );
}

export function doorPage(place, reason, refusedPart) {
  const paste = tokenForm(place);
  return () =>
    house(
      "Stage door",
      {},
      h(
        "main.lone",
        pageTitle("Stage door"),
        reason() ? warning(reason()) : h("p", "This browser has no part in that game."),
        otherParts(place, refusedPart),
        hint(
          "Ask the host for a link, or paste a token. An operator makes an arbiter's with ",
          h("code", "greenroom arbiter"),
          ".",
        ),
        paste(),
      ),
    );
}
