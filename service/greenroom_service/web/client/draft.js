import { redraw } from "../dom.js";
import { browser, tab } from "./storage.js";

/**
 * What has been typed or picked, and not yet sent. One with a name outlasts a reload. Each tab
 * has its own, and a new tab starts from the browser's, which is whatever was written last.
 */
export class Draft {
  constructor(name) {
    this.name = name && `draft ${name}`;
    this.values = name ? { ...browser.get(this.name), ...tab.get(this.name) } : {};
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

  /** Null clears it. */
  set(field, value) {
    this.values[field] = value;
    // Only this field, since another tab may have written others.
    this.#save({ [field]: value });
  }

  clear() {
    this.values = {};
    if (this.name) for (const store of [tab, browser]) store.set(this.name, null);
    redraw();
  }

  /** For a tab that is closing, whose words another tab may have written over. */
  keep() {
    const written = Object.entries(this.values).filter(([, value]) => value);
    if (written.length && tab.get(this.name)) this.#save(Object.fromEntries(written));
  }

  #save(changes) {
    if (this.name) {
      tab.set(this.name, this.values);
      browser.set(this.name, { ...browser.get(this.name), ...changes });
    }
    redraw();
  }
}
