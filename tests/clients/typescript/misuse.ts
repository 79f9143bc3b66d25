// Never run. Each marked line must fail to compile, which it would not if its type were `any`.
import type { components } from "./greenroom.js";

type Schemas = components["schemas"];

export function misuse(view: Schemas["View"], event: Schemas["Event"], offer: Schemas["Legal"]) {
  // @ts-expect-error: a bid needs its amount
  const bid: Schemas["Command"] = { type: "bid", prompt: 1 };
  // @ts-expect-error: there is no such die
  const attack: Schemas["Command"] = { type: "secondary", prompt: 1, key: 0, die: 7 };
  // @ts-expect-error: that option is Tragedy's
  const game: Schemas["NewGame"] = { ruleset: "quest", seats: 3, options: { life: 2 } };
  // @ts-expect-error: only Quest's table has Keys
  if (view.ruleset === "tragedy") view.table.keys;
  // @ts-expect-error: a spectator has no hand
  if (view.ruleset === "quest") view.hand.fate;
  // @ts-expect-error: a game that is neither may come later
  if (view.ruleset !== "tragedy") view.table.keys.length;
  // @ts-expect-error: this event has no such field
  if (event.type === "bids_shown") event.winner;
  // @ts-expect-error: nor has this offer
  if (offer.type === "bid") offer.keys;
  return [bid, attack, game];
}
