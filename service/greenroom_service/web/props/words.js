// Names and numbers as the table says them.

import { h } from "../dom.js";

export const capital = (text) => text[0].toUpperCase() + text.slice(1).replaceAll("_", " ");

export const count = (number, one, many = `${one}s`) => `${number} ${number === 1 ? one : many}`;

export const range = (length) => Array.from({ length }, (_, index) => index);

export const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

const and = new Intl.ListFormat("en-GB");
export const list = (items) => and.format(items);

/** Isolates a player's words, so that right-to-left text can't reorder the sentence around it. */
export const isolate = (text) => `\u2068${text}\u2069`;

export function playerName(view, seat) {
  return isolate(view.seats.find((taken) => taken.seat === seat)?.name ?? `Seat ${seat}`);
}

export const players = (view, seats) => list(seats.map((seat) => playerName(view, seat)));

export const gameTitle = (game) =>
  game.title ?? `A game of ${capital(game.ruleset ?? "Greenroom")}`;

export function partName(part) {
  return part.role === "player" ? isolate(part.name) : `the ${part.role}`;
}

export function clock(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}

/** For screen readers only. */
export const spoken = (text) => h("span.spoken", text);
