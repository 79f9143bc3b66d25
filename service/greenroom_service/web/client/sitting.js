// One part at one game: its view and log, kept up to date, and the commands that it sends.

import { redraw } from "../dom.js";
import { delayAfter, get, post, randomText, stream } from "./api.js";
import { Draft } from "./draft.js";
import { addPart, choosePart, dropPart, saveGame, saveView, tokenFor } from "./saved.js";
import { tab } from "./storage.js";

const HIDDEN_POLL_MS = 5_000;

export class Sitting {
  view = null;
  hostView = null; // for a player who is also the host
  log = [];
  connected = true;
  shutOut = null; // why this token no longer works
  notice = null;
  retrying = false;
  picks = new Draft(); // for the open prompt only
  outbox = [];
  #closed = false;
  #connection = new AbortController();
  #refreshing = false;

  constructor(id, part) {
    Object.assign(this, { id, part, path: `/v1/games/${id}` });
    this.name = `${id} ${part.role} ${part.player ?? ""}`;
    this.draft = new Draft(this.name);
    this.#follow();
    for (const order of tab.get(`outbox ${this.name}`) ?? []) this.#deliver(order);
  }

  close() {
    this.#closed = true;
    this.reconnect();
  }

  reconnect() {
    this.#connection.abort();
  }

  get busy() {
    return this.outbox.length > 0;
  }

  /** The item of `legal` for a type of command, with the token that may send it. */
  may(type) {
    const own = this.view.legal.find((item) => item.type === type);
    return own ? { ...own, token: this.part.token } : this.hostMay(type);
  }

  hostMay(type) {
    const item = this.hostView?.legal.find((item) => item.type === type);
    return item && { ...item, token: tokenFor(this.id, "host") };
  }

  /** `texts` names the fields of the draft that the command uses up. Null if it was refused. */
  send(command, texts = [], token = this.may(command.type)?.token ?? this.part.token) {
    const used = Object.fromEntries(texts.map((field) => [field, this.draft.get(field)]));
    return this.#deliver({ command, used, token, key: randomText() });
  }

  /** Answers the open prompt. */
  async move(command, texts = []) {
    const narration = texts.includes("telling") && this.draft.get("telling").trim();
    const told = narration ? { narration } : {};
    if (await this.send({ ...command, prompt: this.view.prompt.id, ...told }, texts)) {
      this.picks = new Draft();
      redraw();
    }
  }

  /** For a command that will never be answered, and would otherwise hold up all others. */
  stopTrying() {
    for (const order of this.outbox) order.dropped = true;
  }

  /** The order is kept until it is answered, so that after a reload it goes on with the same key. */
  async #deliver(order) {
    this.notice = null;
    this.#setOutbox([...this.outbox, order]);
    try {
      const reply = await post(
        `${this.path}/commands`,
        order.token,
        order.command,
        order.key,
        () => {
          this.retrying = !order.dropped;
          redraw();
          return this.retrying;
        },
      );
      this.#accepted(order, reply);
      return reply;
    } catch (problem) {
      this.notice = problem.final ? problem.message : "Stopped. It may have counted all the same.";
      return null;
    } finally {
      this.retrying = false;
      this.#setOutbox(this.outbox.filter((other) => other !== order));
      this.#rescueTelling();
    }
  }

  #setOutbox(orders) {
    this.outbox = orders;
    tab.set(`outbox ${this.name}`, orders.length ? orders : null);
    redraw();
  }

  #accepted({ command, used, token }, reply) {
    for (const [field, sent] of Object.entries(used)) {
      const typed = this.draft.get(field); // which may have grown while the command was on its way
      if (typed.startsWith(sent))
        this.draft.set(field, typed.slice(sent.length).trimStart() || undefined);
    }
    saveGame(this.id, { receipt: reply.receipt });
    if (command.type === "replace_invite") saveGame(this.id, { invite: reply.invite });
    if (command.type === "open_seat") this.draft.set(`invite ${command.seat}`, reply.invite);
    if (command.type === "leave" || reply.token) dropPart(this.id, token);
    if (reply.token) {
      this.part = { ...this.part, token: reply.token };
      addPart(this.id, this.part);
      choosePart(this.id, reply.token);
      this.reconnect();
    }
    if (token === this.part.token) this.#see(reply.view);
    else if (reply.view.role === "host" && this.hostView) this.hostView = reply.view;
  }

  #see(view, hostView = this.hostView) {
    redraw();
    if (this.#closed || view.position < this.view?.position) return;
    this.hostView = hostView;
    if (view.prompt?.id !== this.view?.prompt?.id) this.picks = new Draft();
    this.view = view;
    this.#rescueTelling();
    saveView(view);
  }

  /** Words typed for a move whose moment has passed go to the narration box. */
  #rescueTelling() {
    const { draft, view } = this;
    const prompt = view?.prompt?.id ?? 0;
    if (!view || this.busy || draft.get("telling for") === prompt) return;
    if (draft.get("telling").trim()) {
      draft.set(
        "narration",
        [draft.get("narration"), draft.get("telling")].filter(Boolean).join("\n\n"),
      );
      draft.set("telling", undefined);
      this.notice ??= "Play has moved on. What you were writing is in the narration box.";
    }
    draft.set("telling for", prompt);
  }

  async #follow() {
    for (let failures = 0; !this.#closed && !this.shutOut;) {
      const { signal } = (this.#connection = new AbortController());
      const { token } = this.part;
      let delay = HIDDEN_POLL_MS;
      try {
        await this.#catchUp(token);
        this.connected = true;
        redraw();
        // A browser opens six connections to a server at most, so tabs out of sight poll.
        if (!document.hidden) {
          await stream(`${this.path}/stream?after=${this.log.length}`, token, signal, (entry) => {
            failures = 0;
            this.#append(entry);
          });
          delay = delayAfter(failures++);
        }
      } catch (error) {
        if (!signal.aborted) this.#failed(error, token);
        delay = delayAfter(failures++, error);
      }
      await sleep(delay, signal);
    }
  }

  #failed(error, token) {
    if (error.code === "log_diverged") {
      Object.assign(this, { view: null, log: [] });
      this.notice = "The server's log is shorter than the one you saw. Keep your receipt.";
    } else if (!error.final) this.connected = false;
    // A command on its way may be the one that swaps this token.
    else if (token === this.part.token && !this.busy) this.shutOut = error.message;
    redraw();
  }

  async #catchUp(token) {
    let log = await this.#readLog(this.log, token);
    // What we held before an erasure still has the erased words.
    if (this.log.length > 0 && log.slice(this.log.length).some(erases))
      log = await this.#readLog([], token);
    const views = await this.#fetchViews();
    this.log = log;
    this.#see(...views);
  }

  async #readLog(log, token) {
    const page = await get(`${this.path}/log?after=${log.length}&limit=1000`, token);
    const longer = [...log, ...page.entries];
    return page.more ? this.#readLog(longer, token) : longer;
  }

  #append(entry) {
    if (erases(entry) || entry.position !== this.log.length + 1) return this.reconnect();
    this.log.push(entry);
    this.#refresh();
  }

  /** A burst of entries costs one view, or two. */
  async #refresh() {
    if (this.#refreshing) return;
    this.#refreshing = true;
    try {
      for (let asked = 0; asked < this.log.length;) {
        asked = this.log.length;
        this.#see(...(await this.#fetchViews()));
      }
    } catch {
      this.reconnect();
    } finally {
      this.#refreshing = false;
    }
  }

  #fetchViews() {
    const host = this.part.role === "player" && tokenFor(this.id, "host");
    return Promise.all([
      get(this.path, this.part.token),
      host
        ? get(this.path, host).catch((error) => (error.final ? null : Promise.reject(error)))
        : null,
    ]);
  }
}

const erases = (entry) => entry.events.some((event) => event.type === "text_erased");

function sleep(milliseconds, signal) {
  return new Promise((resolve) => {
    setTimeout(resolve, signal.aborted ? 0 : milliseconds);
    signal.addEventListener("abort", resolve);
  });
}
