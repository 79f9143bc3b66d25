// JSON in the browser's storage. Where that is blocked or full, it lasts as long as the page.

const PREFIX = "greenroom ";

class JsonStore {
  #unsaved = new Map();

  constructor(area) {
    this.area = area;
  }

  get(name) {
    if (this.#unsaved.has(name)) return this.#unsaved.get(name);
    try {
      return JSON.parse(window[this.area].getItem(PREFIX + name));
    } catch {
      return null;
    }
  }

  /** Null removes it. */
  set(name, value) {
    try {
      if (value === null) window[this.area].removeItem(PREFIX + name);
      else window[this.area].setItem(PREFIX + name, JSON.stringify(value));
      this.#unsaved.delete(name);
    } catch {
      this.#unsaved.set(name, value);
    }
  }

  names(start) {
    let stored = [];
    try {
      stored = Object.keys(window[this.area]).filter((name) => name.startsWith(PREFIX));
    } catch {
      // Only what is unsaved, then.
    }
    const all = new Set([
      ...stored.map((name) => name.slice(PREFIX.length)),
      ...this.#unsaved.keys(),
    ]);
    return [...all].filter((name) => name.startsWith(start));
  }
}

export const browser = new JsonStore("localStorage");
export const tab = new JsonStore("sessionStorage");
