// What Quest's pieces are called.

import { ERASED, isolate } from "../ui/words.js";

const named = ({ id, name }, kind) => isolate(name === ERASED ? `${kind} ${id + 1}` : name);

export const keyName = (view, id) => named(view.table.keys[id], "Key");
export const abilityName = (view, id) => named(view.table.abilities[id], "Ability");
