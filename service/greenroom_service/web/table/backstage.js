// Whatever isn't play: the rules, downloads, links, leaving, and the arbiter's powers.

import { deviceLink } from "../client/admission.js";
import { request } from "../client/api.js";
import { fullLink, go } from "../client/links.js";
import { notificationButton } from "../client/notifications.js";
import { savedGame, tokenFor } from "../client/saved.js";
import { h } from "../dom.js";
import { otherRoles } from "../foyer/door.js";
import { gameOf, rulesets } from "../games.js";
import { actions, button, copyField, drawer, hint } from "../ui/controls.js";
import { contentNote } from "../ui/page.js";
import { report } from "../ui/problem.js";
import { schemaDrawer } from "../ui/schema-form.js";
import { commandButton, playersDrawer } from "./company.js";
import { eraseMyWords } from "./erasure.js";
import { panel } from "./frame.js";

// Each needs a reason, which the whole table reads.
const POWERS = {
  look: { about: "The table is told. You then see every hand, and every refused command." },
  pause: { about: "Only you or the host can resume it." },
  resume: { about: "Play goes on with the time that was left." },
  extend: { about: "It applies to the move that is awaited." },
  add_ruling: { about: "It goes on record, and changes nothing in the game." },
  mute: { about: "The player still moves, but can't write." },
  unmute: {},
  eject: { about: "The seat is freed for a substitute.", grave: true },
  erase_player: { about: "Their name and all that they wrote go for good.", grave: true },
  abandon: { about: "The game ends with no winner.", grave: true },
  void: { about: "The game ends with no winner. This can't be undone.", grave: true },
};

export const arbiterPower = (session, type, fixed) =>
  session.view.role === "arbiter" && schemaDrawer(session, type, { ...POWERS[type], fixed });

/** `paste` draws the form for another token. */
export function backstage(session, paste) {
  const { view } = session;
  const { summary, content_note: note } = rulesets[view.ruleset];
  const rules = gameOf(view.ruleset).rules(view.options).filter(Boolean);
  return panel(
    "backstage",
    "Backstage",
    {},
    drawer(
      "How to play",
      rules.length
        ? h(
            "ol.rules",
            rules.map((rule) => h("li", rule)),
          )
        : h("p", summary),
      contentNote(note),
    ),
    playersDrawer(session),
    Object.keys(POWERS).map((type) => arbiterPower(session, type)),
    view.status !== "ended" && drawer("Downloads", downloads(session)),
    drawer(
      "Links and tokens",
      links(session),
      otherRoles({ game: session.id }, session.token),
      paste(),
    ),
    exits(session),
    view.you !== null && view.status !== "ended" && notificationButton(),
  );
}

export function downloads({ id, path, token }) {
  function save(name, blob) {
    const anchor = document.createElement("a");
    Object.assign(anchor, { href: URL.createObjectURL(blob), download: `greenroom-${id}${name}` });
    anchor.click();
    setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
  }
  const download = (route, name) => () =>
    request(`${path}/${route}`, token)
      .then(async (reply) => save(name, await reply.blob()))
      .catch(report);
  const { receipt } = savedGame(id);
  return h(
    "div.downloads",
    actions(
      button("Transcript", { onclick: download("transcript", ".md") }),
      button("Export", { onclick: download("export", ".json") }),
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

function links(session) {
  const { id, credential } = session;
  const watch = tokenFor(id, "spectator");
  const hosts = credential.role === "player" && session.hostMay("rotate_token");
  return [
    watch && copyField("Link for watching", fullLink({ game: id, token: watch })),
    actions(
      commandButton(session, session.may("replace_spectator_token"), "New link for watching", {
        question: "Shut out everyone who is watching by the old link?",
      }),
    ),
    credential.role !== "spectator" && [
      copyField("Link for your other device", fullLink(deviceLink(id, credential))),
      hint(
        "Keep it to yourself: whoever has it can act as you",
        hosts && " and as the host",
        ", and see your secrets.",
      ),
      actions(
        commandButton(session, session.ownMay("rotate_token"), "Cancel that link", {
          class: "grave",
          question: "Shut out every other device that has your link?",
          then: () => hosts && session.send({ type: "rotate_token" }, [], hosts.token),
        }),
      ),
    ],
  ];
}

function exits(session) {
  const grave = (legal, label, question, then) =>
    commandButton(session, legal, label, { class: "grave", question, then });
  const asHost = session.hostMay("abandon");
  const buttons = session.view.role !== "arbiter" && [
    grave(
      session.ownMay("resign"),
      "Resign",
      "You will stop playing, and can no longer win. Resign?",
    ),
    grave(session.ownMay("leave"), "Leave my seat", "Give up your seat for good?", () => go({})),
    asHost
      ? grave(asHost, "Abandon the game", "End the game for everyone?")
      : grave(session.ownMay("abandon"), "Vote to abandon", "Vote to end the game for everyone?"),
    eraseMyWords(session),
  ];
  return buttons && buttons.some(Boolean) && drawer("Leaving", actions(buttons));
}
