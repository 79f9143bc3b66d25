// The ways to come by a token, and to find out that one has stopped working.

import { get, post, postOnce, Problem, randomText } from "./api.js";
import {
  addCredential,
  changeCredential,
  chooseCredential,
  forgetDrafts,
  forgetGame,
  liveCredentials,
  savedGame,
  saveGame,
  tokenFor,
} from "./saved.js";
import { isKey, newKey, publicKey } from "./signing.js";

// An id goes into a path, and a token into a header.
export const isGameId = (text) => /^[0-9a-f]{24}$/.test(text);
export const isToken = (text) => /^[!-~]+$/.test(text ?? "");

export async function createGame(asked) {
  const made = await postOnce("/v1/games", asked);
  addCredential(made.id, { role: "spectator", token: made.spectator_token });
  addCredential(made.id, { role: "host", token: made.host_token });
  saveGame(made.id, { invite: made.invite, ruleset: asked.ruleset, receipt: made.receipt });
  return made;
}

export const addBot = ({ id, host_token: token }) =>
  post(`/v1/games/${id}/commands`, { token, body: { type: "add_bot" } });

export async function takeSeat(id, invite, { name, signs }) {
  const key = (signs && (await newKey())) || undefined;
  const unrepeatable = { entropy: randomText(), public_key: key && publicKey(key) };
  const path = `/v1/games/${id}/seats`;
  keepSeat({ id, name, ...(await postOnce(path, { invite, name }, unrepeatable, { key })) });
}

/** The player keeps their name and key. Returns the new game's id. */
export async function takeRematchSeat(id, { token, name, key }) {
  const taken = await post(`/v1/games/${id}/rematch`, { token, body: { entropy: randomText() } });
  if (taken.host_token) addCredential(taken.id, { role: "host", token: taken.host_token });
  keepSeat({ ...taken, name, key });
  saveGame(taken.id, { isRematch: true });
  return taken.id;
}

function keepSeat({ id, token, player, name, key, receipt }) {
  addCredential(id, { role: "player", token, player, name, key });
  saveGame(id, { receipt });
  chooseCredential(id, token);
}

/** Asks the server what a token is, and keeps it if it is good. Returns its role. */
export async function presentToken(id, token, key) {
  if (!isGameId(id))
    throw new Problem(400, { field: "game", message: "A game's id is 24 letters and digits." });
  if (!isToken(token))
    throw new Problem(400, { field: "token", message: "That is not a token. Paste all of it." });
  const view = await get(`/v1/games/${id}`, token);
  const {
    player,
    name,
    public_key: seats,
  } = view.seats.find(({ seat }) => seat === view.you) ?? {};
  const fits = isKey(key) && publicKey(key) === seats;
  addCredential(id, { role: view.role, token, player, name, key: fits ? key : undefined });
  return view.role;
}

/** The fields of a link that makes another device this one's equal. */
export function deviceLink(game, { role, token, key }) {
  const host = role === "player" ? tokenFor(game, "host") : null;
  const tools = role !== "arbiter" && {
    invite: savedGame(game).invite,
    watch: tokenFor(game, "spectator"),
  };
  return { game, token, key, host, ...tools };
}

/** Takes in such a link, and returns the role of its own token. The rest may be out of date. */
export async function presentLink({ game, token, key, host, watch, invite }) {
  const role = await presentToken(game, token, key);
  for (const other of [host, watch]) if (other) await presentToken(game, other).catch(() => null);
  if (isToken(invite) && !(await isRefused(`/v1/games/${game}/invitation`, invite)))
    saveGame(game, { invite });
  return role;
}

const isRefused = (path, token) =>
  get(path, token).then(
    () => false,
    ({ status }) => status === 401 || status === 403,
  );

/** Asks after every token and invite held for a game, but for the one in use. */
export async function markTheDead(id, inUse) {
  const path = `/v1/games/${id}`;
  for (const { token } of liveCredentials(id))
    if (token !== inUse && (await isRefused(path, token)))
      changeCredential(id, token, { dead: true });
  const { invite, substitutes = {} } = savedGame(id);
  for (const asked of [invite, ...Object.values(substitutes)].filter(Boolean)) {
    if (!(await isRefused(`${path}/invitation`, asked))) continue;
    const now = savedGame(id); // which a reply may have changed meanwhile
    const live = Object.entries(now.substitutes ?? {}).filter(([, one]) => one !== asked);
    saveGame(id, {
      invite: now.invite === asked ? null : now.invite,
      substitutes: Object.fromEntries(live),
    });
  }
}

/** The token of a seat that was left can do this, and nothing else. */
export async function eraseAfterLeaving(id, { token }) {
  await post(`/v1/games/${id}/erasure`, { token });
  changeCredential(id, token, null);
  forgetOwnWords(id);
  if (savedGame(id).parts.every(({ role, dead }) => dead && role !== "player")) forgetGame(id);
}

/** What this browser keeps of them: drafts, and the name and set-up that it would offer again. */
export function forgetOwnWords(id) {
  for (const start of [id, "me", "new "]) forgetDrafts(start);
}
