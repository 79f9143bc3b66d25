// Turns the address's fragment into a page.

import { isGameId, presentToken } from "./client/admission.js";
import { delayAfter, describeFailure } from "./client/api.js";
import { readLink, replaceLink } from "./client/links.js";
import { choosePart, chosenPart } from "./client/saved.js";
import { Sitting } from "./client/sitting.js";
import { h, redraw, show } from "./dom.js";
import { doorPage } from "./foyer/door.js";
import { foyerPage } from "./foyer/foyer.js";
import { invitationPage } from "./foyer/invitation.js";
import { newGamePage } from "./foyer/new-game.js";
import { loadRulesets, rulesets } from "./games.js";
import { house } from "./props/house.js";
import { replayPage } from "./replay/replay.js";
import { tablePage } from "./table/table.js";

let sitting = null;

const waiting = (text) => house(null, {}, h("main.lone", h("p.hint", { role: "status" }, text)));

async function route() {
  const address = location.hash;
  const { token, ...place } = readLink(address);
  let failure = null;
  if (token) {
    try {
      // A link for watching doesn't take anyone out of their seat.
      if ((await presentToken(place.game, token)) !== "spectator") choosePart(place.game, token);
    } catch (error) {
      failure = describeFailure(error);
    }
    if (location.hash !== address) return;
    if (!failure) replaceLink(place);
  }
  const part = isGameId(place.game) && !place.invite && !failure ? chosenPart(place.game) : null;
  if (!part || sitting?.part.token !== part.token || sitting.shutOut) {
    sitting?.close();
    sitting = part ? new Sitting(place.game, part) : null;
  }
  if (sitting) {
    choosePart(place.game, part.token);
    show(seatedPage(sitting, place));
  } else if (place.invite) show(invitationPage(place));
  else if (place.game) show(doorPage(place, () => failure));
  else show(Object.hasOwn(rulesets, place.new) ? newGamePage(rulesets[place.new]) : foyerPage());
  scrollTo(0, 0);
}

function seatedPage(sitting, place) {
  const page = "at" in place ? replayPage(sitting, place) : tablePage(sitting);
  const door = doorPage(place, () => sitting.shutOut, sitting.part);
  return () => {
    if (sitting.shutOut) return door();
    if (sitting.view) return page();
    return waiting(
      sitting.connected ? "Finding your seat…" : "The server can't be reached. Still trying…",
    );
  };
}

async function open(failures = 0) {
  try {
    await loadRulesets();
  } catch (error) {
    show(() => waiting("The server can't be reached. Still trying…"));
    setTimeout(open, delayAfter(failures, error), failures + 1);
    return;
  }
  addEventListener("hashchange", route);
  addEventListener("online", () => sitting?.reconnect());
  document.addEventListener("visibilitychange", () => sitting?.reconnect());
  setInterval(() => sitting?.view?.prompt?.deadline && redraw(), 1000);
  route();
}

open();
