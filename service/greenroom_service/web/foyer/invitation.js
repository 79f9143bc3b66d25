// Where an invite link leads.

import { isGameId, isToken, presentToken, takeSeat } from "../client/admission.js";
import { get, Problem } from "../client/api.js";
import { Draft } from "../client/draft.js";
import { go, link, replaceLink } from "../client/links.js";
import { saveGame, tokenFor } from "../client/saved.js";
import { h } from "../dom.js";
import { rulesets } from "../games.js";
import { button, form, hint, textField } from "../props/controls.js";
import { contentNote, Errand, house, pageTitle } from "../props/house.js";
import { count, gameTitle, isolate, list } from "../props/words.js";
import { PACES } from "./terms.js";

export function invitationPage({ game, invite, watch }) {
  const me = new Draft("me");
  const errand = new Errand();
  let invitation = null;

  errand.run(async () => {
    if (!isGameId(game) || !isToken(invite)) {
      throw new Problem(400, { detail: "This link is not whole. Ask the host to send it again." });
    }
    invitation = await get(`/v1/games/${game}/invitation`, invite);
  });

  function enter() {
    replaceLink({ game });
    go({ game });
  }

  async function join() {
    await takeSeat(game, invite, me.get("name").trim());
    if (invitation.seat === null) saveGame(game, { invite });
    if (watch) await presentToken(game, watch).catch(() => null); // the seat is had either way
    enter();
  }

  async function spectate() {
    await presentToken(game, watch);
    enter();
  }

  function card() {
    const { busy } = errand;
    const free = invitation.seat === null ? invitation.seat_count - invitation.names.length : 1;
    const open = free > 0 && invitation.status !== "ended";
    const seated = invitation.names.length
      ? `At the table: ${list(invitation.names.map(isolate))}. `
      : "";
    return [
      h("p.label", `You are invited to ${rulesets[invitation.ruleset].title}`),
      pageTitle(gameTitle(invitation)),
      h("p.summary", rulesets[invitation.ruleset].summary),
      h("p", seated, open ? `${count(free, "seat is", "seats are")} free.` : "No seat is free."),
      hint(
        PACES[invitation.pace]?.join(": "),
        ".",
        invitation.sandbox && " This is a sandbox, with scripted dice.",
      ),
      contentNote(invitation.content_note),
      form(
        { busy, submit: () => errand.run(join) },
        open && textField(me, "name", "Your name", { required: true }),
        h(
          "div.actions",
          open && button("Take a seat", { class: "primary", busy }),
          watch && button("Just watch", { busy, onclick: () => errand.run(spectate) }),
        ),
      ),
    ];
  }

  return () =>
    house(
      "Invitation",
      {},
      h(
        "main.lone",
        invitation ? card() : pageTitle("Invitation"),
        errand.notice(),
        tokenFor(game, "player") &&
          hint(
            "This browser has a seat here already. ",
            h("a", { href: link({ game }) }, "Go back to it"),
            ".",
          ),
      ),
    );
}
