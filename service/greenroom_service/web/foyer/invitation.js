// Where an invite link leads.

import { isGameId, isToken, presentToken, takeSeat } from "../client/admission.js";
import { describeFailure, get } from "../client/api.js";
import { go, link, replaceLink } from "../client/links.js";
import { saveGame, tokenFor } from "../client/saved.js";
import { h, redraw } from "../dom.js";
import { rulesets } from "../games.js";
import { actions, button, form, hint, warning } from "../ui/controls.js";
import { Attempt, contentNote, page, pageTitle } from "../ui/page.js";
import { count, gameTitle, isolate, list } from "../ui/words.js";
import { Guest } from "./guest.js";
import { PACES } from "./terms.js";

export function invitationPage({ game, invite, watch }) {
  const guest = new Guest();
  const attempt = new Attempt();
  let invitation = null;
  let failure = null;

  async function load() {
    try {
      invitation = await get(`/v1/games/${game}/invitation`, invite);
    } catch (error) {
      if (error.final || !invitation) [invitation, failure] = [null, describeFailure(error)];
    }
    redraw();
  }
  if (isGameId(game) && isToken(invite)) load();
  else failure = "This link is not whole. Ask the host to send it again.";

  /** The invite is kept, so that a watcher can still take a free seat, and a guest pass it on. */
  function enter() {
    if (invitation.seat === null) saveGame(game, { invite });
    replaceLink({ game });
    go({ game });
  }

  async function join() {
    try {
      await takeSeat(game, invite, guest);
    } catch (error) {
      await load(); // someone else may have had the seat
      if (invitation) throw error;
      return;
    }
    if (watch) await presentToken(game, watch).catch(() => null); // the seat is had either way
    enter();
  }

  async function spectate() {
    await presentToken(game, watch);
    enter();
  }

  function card() {
    const { busy } = attempt;
    const { title, summary } = rulesets[invitation.ruleset];
    const free = invitation.seat === null ? invitation.seat_count - invitation.names.length : 1;
    const open = free > 0 && invitation.status !== "ended";
    const seated =
      invitation.names.length > 0 && `At the table: ${list(invitation.names.map(isolate))}. `;
    return [
      h("p.label", `You are invited to ${title}`),
      pageTitle(gameTitle(invitation)),
      h("p.summary", summary),
      h("p", seated, open ? `${count(free, "seat is", "seats are")} free.` : "No seat is free."),
      hint(
        PACES[invitation.pace]?.join(": "),
        ".",
        invitation.sandbox && " This is a sandbox, with scripted dice.",
      ),
      contentNote(invitation.content_note),
      form(
        { busy, submit: () => attempt.run(join) },
        open && guest.nameField(),
        actions(
          open && button("Take a seat", { class: "primary", busy }),
          watch && button("Just watch", { busy, onclick: () => attempt.run(spectate) }),
        ),
        open && guest.signingDrawer(),
      ),
    ];
  }

  return () =>
    page(
      "Invitation",
      {},
      h(
        "main.lone",
        { key: "invitation" },
        invitation ? card() : pageTitle("Invitation"),
        failure && warning(failure),
        tokenFor(game, "player") &&
          hint(
            "This browser has a seat here already. ",
            h("a", { href: link({ game }) }, "Go back to it"),
            ".",
          ),
      ),
    );
}
