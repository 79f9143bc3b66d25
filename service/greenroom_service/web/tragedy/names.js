// What Tragedy's pieces are called.

import { count, ERASED, isolate, seatName, shorten } from "../ui/words.js";

const ORDINALS = "first second third fourth fifth sixth seventh eighth".split(" ");

export const character = (view, seat) => view.table.characters.find((sheet) => sheet.seat === seat);

export const characterName = (view, seat, longest = Infinity) =>
  isolate(seatName(shorten(character(view, seat).name, longest), seat));

export function causeTitle(view, seat, cause) {
  const { title } = character(view, seat).causes[cause];
  return isolate(title === ERASED ? `Cause ${cause + 1}` : title);
}

/** One Cause can leave several memories, which the story tells apart in the same way. */
export function memoryTitle(view, memory) {
  const { seat, cause } = memory;
  const alike = view.table.memories.filter((other) => other.seat === seat && other.cause === cause);
  const which = alike.length > 1 ? `, the ${ORDINALS[alike.indexOf(memory)]} Consolation` : "";
  return `${characterName(view, seat)}: ${causeTitle(view, seat, cause)}${which}`;
}

export const dice = (number) => count(number, "die", "dice");
