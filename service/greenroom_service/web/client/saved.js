// The games that this browser holds tokens for. A "part" is one token, with its role.

import { browser, tab } from "./storage.js";

const ROLES = ["arbiter", "player", "host", "spectator"];

export const savedGame = (id) => browser.get(`game ${id}`) ?? { id, parts: [] };

export function savedGames() {
  const games = browser.names("game ").map((name) => browser.get(name));
  return games.filter((game) => game?.parts.length).sort((a, b) => b.seen - a.seen);
}

export function saveGame(id, facts) {
  browser.set(`game ${id}`, { ...savedGame(id), ...facts, seen: Date.now() });
}

/** Names are taken afresh each time, since one may have been erased. */
export function saveView({ id, title, ruleset, status, seats }) {
  const parts = savedGame(id).parts.map((part) => ({
    ...part,
    name: seats.find((seat) => seat.player === part.player)?.name ?? part.name,
  }));
  saveGame(id, { title, ruleset, status, parts });
}

export function forgetGame(id) {
  for (const name of [`game ${id}`, ...browser.names(`draft ${id}`)]) browser.set(name, null);
}

export function addPart(id, part) {
  dropPart(id, part.token);
  saveGame(id, { parts: [part, ...savedGame(id).parts] });
}

export function dropPart(id, token) {
  saveGame(id, { parts: savedGame(id).parts.filter((part) => part.token !== token) });
}

export const tokenFor = (id, role) => savedGame(id).parts.find((part) => part.role === role)?.token;

/** Each tab chooses for itself, so that one browser can play several seats. */
export function choosePart(id, token) {
  tab.set(`part ${id}`, token);
}

export function chosenPart(id) {
  const { parts } = savedGame(id);
  const byRole = parts.toSorted((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role));
  return parts.find((part) => part.token === tab.get(`part ${id}`)) ?? byRole[0];
}
