// Plays both games to the end with nothing but the generated types, and prints what it saw.
import createClient from "openapi-fetch";
import type { components, paths } from "./greenroom.js";

type Schemas = components["schemas"];
declare const process: { argv: string[] };

const api = createClient<paths>({ baseUrl: process.argv[2]! });
const as = (token: string) => ({ Authorization: `Bearer ${token}` });

function ok<T>({ data, error }: { data?: T; error?: Schemas["Problem"] }): T {
  if (data === undefined) throw new Error(JSON.stringify(error));
  return data;
}

function answer(offer: Schemas["Legal"], prompt: number): Schemas["Command"] | undefined {
  switch (offer.type) {
    case "create_character":
      return { type: offer.type, prompt, name: "The Queen", causes: ["Crown", "Son", "Peace"] };
    case "discard":
      return { type: offer.type, prompt, cause: offer.causes[0]! };
    case "redistribute":
      return { type: offer.type, prompt, to: [{ cause: offer.causes[0]!, dice: offer.dice }] };
    case "choose_objective":
      return { type: offer.type, prompt, key: offer.keys[0]! };
    case "bid":
      return { type: offer.type, prompt, amount: Math.min(offer.max, 2), narration: "Mine." };
    case "manoeuvre":
      return { type: offer.type, prompt, key: offer.keys[0]!, ability: offer.abilities[0]! };
    case "vote":
      return { type: offer.type, prompt, ability: offer.abilities[0]! };
    case "secondary":
      return { type: offer.type, prompt, key: offer.keys[0]!, die: 2 };
    case "roll":
    case "pass":
      return { type: offer.type, prompt };
    default:
      return undefined;
  }
}

function summary(view: Schemas["View"]): string {
  switch (view.ruleset) {
    case "quest":
      return `${view.table.keys.length} Keys, pair ${view.hand?.pair}`;
    case "tragedy":
      return `${view.table.characters[0]?.name ?? "nobody"}, ${view.options.life} Life`;
    default:
      return `a new game of ${view.seats.length}`;
  }
}

function faces(event: Schemas["Event"]): number[] {
  if (event.type === "attack_rolled") return [event.attack_face, event.hero_face];
  return event.type === "causes_rolled" ? event.rolls.flatMap((roll) => roll.faces) : [];
}

async function play(body: Schemas["NewGame"]) {
  const made = ok(await api.POST("/v1/games", { body }));
  const path = { id: made.id };
  const tokens: string[] = [];
  for (const name of ["North", "East", "South"]) {
    const body = { invite: made.invite, name };
    tokens.push(ok(await api.POST("/v1/games/{id}/seats", { params: { path }, body })).token);
  }
  const look = async (seat: number, query = {}) =>
    ok(await api.GET("/v1/games/{id}", { params: { path, query }, headers: as(tokens[seat]!) }));
  const send = (seat: number, body: Schemas["Command"]) => {
    const params = { path, header: { "Idempotency-Key": crypto.randomUUID() } };
    return api.POST("/v1/games/{id}/commands", { params, body, headers: as(tokens[seat]!) });
  };

  let view = await look(0);
  while (view.prompt) {
    const { id, waiting_on } = view.prompt;
    const moves = (await look(waiting_on[0]!)).legal.flatMap((offer) => answer(offer, id) ?? []);
    view = ok(await send(waiting_on[0]!, moves[0]!)).view;
  }
  const params = { path, query: { limit: 1000 } };
  const log = ok(await api.GET("/v1/games/{id}/log", { params, headers: as(tokens[0]!) }));
  const events = log.entries.flatMap((entry) => entry.events);
  return {
    status: view.status,
    reason: view.result?.reason,
    now: summary(await look(0)),
    first: summary(await look(0, { at: 4 })),
    faces: events.flatMap(faces).slice(0, 2),
    later_events: events.some((event) => (event.type as string) === "added_later"),
    refused: (await send(0, { type: "roll", prompt: 1 })).error?.code,
  };
}

const sandbox = { dice: [2, 1] };
const quest = await play({ ruleset: "quest", seats: 3, options: { max_turns: 3 }, sandbox });
const options = { dice_per_cause: 1, life: 2 };
const tragedy = await play({ ruleset: "tragedy", seats: 3, options, sandbox });
console.log(JSON.stringify({ quest, tragedy }));
