// The ways to come by a token: creating a game, taking a seat, or being given one.

import { get, post, postOnce, Problem, randomText } from "./api.js";
import { addPart, choosePart, saveGame } from "./saved.js";

export async function createGame(asked) {
  const made = await postOnce("/v1/games", asked);
  addPart(made.id, { role: "spectator", token: made.spectator_token });
  addPart(made.id, { role: "host", token: made.host_token });
  saveGame(made.id, { invite: made.invite, ruleset: asked.ruleset, receipt: made.receipt });
  return made;
}

export async function takeSeat(id, invite, name) {
  const taken = await postOnce(
    `/v1/games/${id}/seats`,
    { invite, name },
    { entropy: randomText() },
  );
  addPart(id, { role: "player", token: taken.token, player: taken.player, name });
  saveGame(id, { receipt: taken.receipt });
  choosePart(id, taken.token);
}

export const addBot = (made) =>
  post(`/v1/games/${made.id}/commands`, made.host_token, { type: "add_bot" }, randomText());

/** Asks the server what a token is, and keeps it if it is good. */
export async function presentToken(id, token) {
  if (!isGameId(id)) throw new Problem(400, { detail: "A game's id is 24 letters and digits." });
  if (!isToken(token))
    throw new Problem(400, { detail: "That is not a token. Paste the whole of it." });
  const view = await get(`/v1/games/${id}`, token);
  const seat = view.seats.find((seat) => seat.seat === view.you);
  addPart(id, { role: view.role, token, player: seat?.player, name: seat?.name });
  return view.role;
}

// An id goes into a path, and a token into a header.
export const isGameId = (text) => /^[0-9a-f]{24}$/.test(text);
export const isToken = (text) => /^[!-~]+$/.test(text ?? "");
