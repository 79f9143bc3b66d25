// What every page has around it.

import { describeFailure } from "../client/api.js";
import { h, redraw } from "../dom.js";

export function house(title, { heading, links, tall }, ...content) {
  document.title = title ? `${title} · Greenroom` : "Greenroom";
  return [
    h(
      "header.curtain",
      { class: tall && "tall" },
      tall ? heading : [h("a.wordmark", { href: "#" }, "Greenroom"), heading, links],
    ),
    ...content,
  ];
}

export const pageTitle = (text) => h("h1", { tabindex: -1, "data-focus": true, dir: "auto" }, text);

export const contentNote = (text) => h("p.content-note", h("strong", "Content note. "), text);

/** A page's one request at a time, and what went wrong with the last. */
export class Errand {
  busy = false;
  failure = null;

  async run(work) {
    Object.assign(this, { busy: true, failure: null });
    redraw();
    try {
      await work();
    } catch (error) {
      this.failure = describeFailure(error);
    }
    this.busy = false;
    redraw();
    // Once it is drawn. On a phone, it may be screens away from the button that was pressed.
    if (this.failure)
      queueMicrotask(() => document.querySelector(".failure")?.scrollIntoView({ block: "center" }));
  }

  notice() {
    return this.failure && h("p.warning.failure", { role: "alert" }, this.failure);
  }
}
