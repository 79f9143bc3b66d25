// Commands on their way. Each is kept until it is answered, so that after a reload it goes on
// with the same idempotency key.

import { redraw } from "../dom.js";
import { post } from "./api.js";
import { tab } from "./storage.js";

export class Outbox {
  parcels = [];
  retrying = false;

  constructor(name, path) {
    Object.assign(this, { name: `outbox ${name}`, path: `${path}/commands` });
    this.unfinished = tab.get(this.name) ?? [];
  }

  holds(type) {
    return this.parcels.some(({ command }) => command.type === type);
  }

  /** For a command that will never be answered, and would otherwise hold up all others. */
  stopTrying() {
    for (const parcel of this.parcels) parcel.dropped = true;
  }

  /** A parcel has a `command`, a `token`, a `key` and perhaps a `signature`. */
  async deliver(parcel, onReply) {
    this.#set([...this.parcels, parcel]);
    try {
      const reply = await post(this.path, { ...parcel, body: parcel.command }, () => {
        this.retrying = !parcel.dropped;
        redraw();
        return this.retrying;
      });
      onReply(reply);
      return reply;
    } finally {
      this.retrying = false;
      this.#set(this.parcels.filter((other) => other !== parcel));
    }
  }

  #set(parcels) {
    this.parcels = parcels;
    tab.set(this.name, parcels.length ? parcels : null);
    redraw();
  }
}
