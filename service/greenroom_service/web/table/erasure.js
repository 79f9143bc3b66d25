// Whose words are whose, and erasing one's own.

import { forgetOwnWords } from "../client/admission.js";
import { button } from "../ui/controls.js";
import { ERASED } from "../ui/words.js";

/** A substitute has the seat of whoever wrote before they sat down, but not their words. */
export function wroteEntry({ log, seat }, { position, by }) {
  const joins = (event) => event.type === "player_joined" && event.player === seat?.player;
  const joined = log.find(({ events }) => events.some(joins))?.position;
  return position === joined || (position > joined && by?.seat === seat.seat);
}

export function eraseMyWords(session) {
  const { view, log } = session;
  const asPlayer = view.role === "player" && session.ownMay("erase_player");
  const asHost = session.hostMay("erase_text");
  // The title and the set-up are the host's words, even if the host also plays.
  const hosted = log
    .filter(({ by }) => asHost && by?.role === "host" && !by.via)
    .flatMap(({ texts }) => texts)
    .filter(({ text }) => text !== ERASED);

  async function onclick() {
    if (!confirm("Erase your name and all that you wrote here, for good?")) return;
    for (const { id } of hosted)
      if (!(await session.send({ type: "erase_text", text: id }, [], asHost.token))) return;
    if (asPlayer && !(await session.send({ type: "erase_player" }, [], asPlayer.token))) return;
    session.draft.clear();
    forgetOwnWords(session.id);
  }

  return (
    (asPlayer || hosted.length > 0) &&
    button("Erase my words", { class: "grave", busy: session.busy, onclick })
  );
}
