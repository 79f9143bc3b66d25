import { redraw } from "../dom.js";
import { browser } from "./storage.js";

/** What has been typed or picked, and not yet sent. One with a name outlasts a reload. */
export class Draft {
  constructor(name) {
    this.name = name && `draft ${name}`;
    this.values = (name && browser.get(this.name)) ?? {};
  }

  get(field, fallback = "") {
    return this.values[field] ?? fallback;
  }

  /** The pick, for as long as it is one of those allowed. */
  among(field, allowed, fallback = allowed[0]) {
    return allowed.includes(this.values[field]) ? this.values[field] : fallback;
  }

  within(field, min, max) {
    return Math.max(min, Math.min(max, this.get(field, min)));
  }

  /** Undefined clears it. */
  set(field, value) {
    this.values[field] = value;
    // Only this field, since another tab may have written others.
    if (this.name) browser.set(this.name, { ...browser.get(this.name), [field]: value });
    redraw();
  }
}
