// The games that this browser holds tokens for. A credential is one token, with its `role`, and
// for a player their `player` number, `name` and signing `key`. It is `dead` once refused.

import { browser, tab } from "./storage.js";

const ROLES = ["arbiter", "player", "host", "spectator"];

/** Its credentials are stored as `parts`. `substitutes` has an invite for each seat on offer. */
export const savedGame = (id) => browser.get(`game ${id}`) ?? { id, parts: [] };

export const savedGames = () =>
  browser
    .names("game ")
    .map((name) => browser.get(name))
    .filter((game) => game?.parts.length);

export function saveGame(id, facts) {
  browser.set(`game ${id}`, { ...savedGame(id), ...facts });
}

/** Names are taken afresh each time, since one may have been erased. */
export function saveView({ id, title, ruleset, status, seats }) {
  const parts = savedGame(id).parts.map((held) => ({
    ...held,
    name: seats.find((seat) => seat.player === held.player)?.name ?? held.name,
  }));
  if (parts.length) saveGame(id, { title, ruleset, status, parts });
}

export function forgetGame(id) {
  browser.set(`game ${id}`, null);
  forgetDrafts(id);
}

export function forgetDrafts(start) {
  for (const store of [browser, tab])
    for (const name of store.names(`draft ${start}`)) store.set(name, null);
}

/** The strongest role comes first. */
export const liveCredentials = (id) =>
  savedGame(id)
    .parts.filter(({ dead }) => !dead)
    .sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role));

export const tokenFor = (id, role) => liveCredentials(id).find((held) => held.role === role)?.token;

export function addCredential(id, credential) {
  const { parts } = savedGame(id);
  const known = parts.find(({ token }) => token === credential.token);
  const added = { ...credential, key: credential.key ?? known?.key };
  saveGame(id, { parts: [added, ...parts.filter((held) => held !== known)] });
}

/** Null removes it. */
export function changeCredential(id, token, changes) {
  const { parts } = savedGame(id);
  if (!parts.some((held) => held.token === token)) return;
  const changed = (held) => (held.token !== token ? held : changes ? { ...held, ...changes } : []);
  saveGame(id, { parts: parts.flatMap(changed) });
}

/** Each tab chooses for itself, so that one browser can play several seats. */
export function chooseCredential(id, token) {
  tab.set(`part ${id}`, token);
}

/** With nothing else to go in by, a dead one is tried again: the server may have been mended. */
export function chosenCredential(id) {
  const live = liveCredentials(id);
  return (
    live.find(({ token }) => token === tab.get(`part ${id}`)) ?? live[0] ?? savedGame(id).parts[0]
  );
}
