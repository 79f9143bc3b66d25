// Before the game starts: inviting people, seating bots and agreeing the terms.

import { takeSeat } from "../client/admission.js";
import { Draft } from "../client/draft.js";
import { fullLink, go } from "../client/links.js";
import { savedGame, tokenFor } from "../client/saved.js";
import { h } from "../dom.js";
import { PACES, termsForm } from "../foyer/terms.js";
import { GAMES, rulesets } from "../games.js";
import { button, copyField, drawer, form, hint, textField } from "../props/controls.js";
import { contentNote, Errand } from "../props/house.js";
import { capital } from "../props/words.js";

const LOCAL = /^(localhost|127\..*|\[::1])$/;

export function lobby(sitting) {
  const { id } = sitting;
  const me = new Draft("me");
  const amendments = new Draft();
  const errand = new Errand();
  const offer = (label, command, attributes) =>
    sitting.may(command.type) &&
    button(label, { busy: sitting.busy, onclick: () => sitting.send(command), ...attributes });

  async function fillWithBots() {
    for (const seat of sitting.may("add_bot").seats) {
      if (!(await sitting.send({ type: "add_bot", seat }))) return;
    }
  }

  function seatForm(invite) {
    const sit = async () => {
      await takeSeat(id, invite, me.get("name").trim());
      go({ game: id });
    };
    return form(
      { busy: errand.busy, submit: () => errand.run(sit) },
      textField(me, "name", "Your name", { required: true }),
      errand.notice(),
      h("div.actions", button("Take a seat", { busy: errand.busy })),
    );
  }

  function amendForm(view) {
    const terms = termsForm(amendments, rulesets[view.ruleset], view.seat_count, view);
    return drawer(
      "Change the set-up",
      form(
        { busy: sitting.busy, submit: () => sitting.send({ type: "amend", ...terms.asked }) },
        terms.fields,
        h("div.actions", button("Save the set-up", { busy: sitting.busy })),
      ),
    );
  }

  function controls() {
    const { view } = sitting;
    const invite = view.seats.length < view.seat_count && savedGame(id).invite;
    return [
      invite &&
        h(
          "div.card",
          copyField(
            "Invite link",
            fullLink({ game: id, invite, watch: tokenFor(id, "spectator") }),
          ),
          hint(
            "Anyone who has it can take a seat, or watch.",
            LOCAL.test(location.hostname) &&
              " This address works only on this computer: for friends, open the table at one that they can reach.",
          ),
          h(
            "div.actions",
            sitting.may("add_bot") &&
              button("Fill the seats with bots", {
                class: "primary",
                busy: sitting.busy,
                onclick: fillWithBots,
              }),
            offer("Replace the link", { type: "replace_invite" }, { class: "quiet" }),
          ),
        ),
      invite && view.you === null && seatForm(invite),
      offer("Raise the curtain", { type: "start" }, { class: "primary" }),
      h(
        "p",
        `${capital(view.preset)} rules: ${GAMES[view.ruleset].describeOptions(view.options)}. `,
        PACES[view.pace] && `${PACES[view.pace].join(": ")}.`,
      ),
      contentNote(rulesets[view.ruleset].content_note),
      sitting.may("amend") && amendForm(view),
    ];
  }

  function seatControl(seat, taken) {
    if (!taken)
      return offer(
        "Add a bot",
        { type: "add_bot", seat },
        { "aria-label": `Add a bot in seat ${seat}` },
      );
    const attributes = { class: "quiet", "aria-label": `Remove ${taken.name}` };
    return (
      seat !== sitting.view.you && offer("Remove", { type: "remove_player", seat }, attributes)
    );
  }

  return { controls, seatControl };
}
