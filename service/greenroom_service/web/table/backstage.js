// Whatever isn't play: downloads, links, absent players, leaving, and the arbiter's powers.

import { describeFailure, request } from "../client/api.js";
import { fullLink, go } from "../client/links.js";
import { savedGame, tokenFor } from "../client/saved.js";
import { h, redraw } from "../dom.js";
import { otherParts, tokenForm } from "../foyer/door.js";
import { button, copyField, drawer, hint } from "../props/controls.js";
import { count, playerName } from "../props/words.js";
import { arbiterDrawers } from "./arbiter.js";

export function backstage(sitting) {
  const { id } = sitting;
  const paste = tokenForm({ game: id });

  function save(name, blob) {
    const anchor = document.createElement("a");
    Object.assign(anchor, { href: URL.createObjectURL(blob), download: `greenroom-${id}${name}` });
    anchor.click();
    setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
  }

  async function download(route, name) {
    try {
      save(name, await (await request(`${sitting.path}/${route}`, sitting.part.token)).blob());
    } catch (error) {
      sitting.notice = describeFailure(error);
      redraw();
    }
  }

  function keepsakes() {
    const { receipt } = savedGame(id);
    return h(
      "div.keepsakes",
      h(
        "div.actions",
        button("Transcript", { onclick: () => download("transcript", ".md") }),
        button("Export", { onclick: () => download("export", ".json") }),
        receipt &&
          button("Receipt", {
            onclick: () => save("-receipt.json", new Blob([JSON.stringify(receipt)])),
          }),
      ),
      hint(
        "The transcript is the story. Give the export to ",
        h("code", "greenroom verify"),
        " to check every roll.",
      ),
    );
  }

  /** A command that can't be taken back asks first. */
  function grave(label, type, question, legal = sitting.may(type)) {
    async function onclick() {
      const done = confirm(question) && (await sitting.send({ type }, [], legal.token));
      if (done && type === "leave") go({});
    }
    return legal && button(label, { class: "grave", busy: sitting.busy, onclick });
  }

  function absentee(seat) {
    const { view, busy, draft } = sitting;
    const { left, missed, bot } = view.seats[seat];
    const invite = draft.get(`invite ${seat}`);
    const send = (type) => () => sitting.send({ type, seat });
    const state = bot
      ? "is standing in"
      : left
        ? "has left"
        : `has missed ${count(missed, "prompt")}`;
    return h(
      "div.card",
      { key: `absent ${seat}` },
      h("p", `${playerName(view, seat)} ${state}.`),
      h(
        "div.actions",
        !bot && sitting.may("add_bot") && button("Seat a bot", { busy, onclick: send("add_bot") }),
        button("Invite a substitute", { busy, onclick: send("open_seat") }),
      ),
      invite && copyField("Substitute's link", fullLink({ game: id, invite })),
    );
  }

  function drawers() {
    const { view, part } = sitting;
    const watch = tokenFor(id, "spectator");
    const host = sitting.hostMay("abandon");
    const abandon = host || view.you === null ? "Abandon the game" : "Vote to abandon";
    const exits = [
      grave("Leave my seat", "leave", "Give up your seat for good?"),
      grave(abandon, "abandon", "End the game for everyone?", host ?? sitting.may("abandon")),
      view.you !== null &&
        sitting.may("erase_player")?.token === part.token &&
        grave(
          "Erase my words",
          "erase_player",
          "Erase your name and all that you wrote here, for good?",
        ),
    ];
    return [
      sitting.may("open_seat")?.seats.map(absentee),
      view.role === "arbiter" && arbiterDrawers(sitting),
      view.status !== "ended" && drawer("Downloads", keepsakes()),
      drawer(
        "Links and tokens",
        watch && copyField("Link for watching", fullLink({ game: id, token: watch })),
        part.role !== "spectator" && [
          copyField("Link for your other device", fullLink({ game: id, token: part.token })),
          hint("Keep it to yourself: whoever has it can act as you, and see your secrets."),
          grave(
            "Cancel that link",
            "rotate_token",
            "Shut out every other device that has your token?",
          ),
        ],
        otherParts({ game: id }, part),
        paste(),
      ),
      exits.some(Boolean) && drawer("Leaving", h("div.actions", exits)),
    ];
  }

  return { keepsakes, drawers };
}
