// Requests to the public API. Tokens travel only in the Authorization header.

import { tab } from "./storage.js";

const PATIENCE_MS = 20_000;
const RETRIES = 5;
const LONGEST_DELAY_MS = 5_000;

/** The server's own refusal, as opposed to a request whose outcome is unknown. */
export class Problem extends Error {
  constructor(status, { code, detail }) {
    super(detail ?? `The server answered ${status}.`);
    Object.assign(this, { status, code });
  }

  get final() {
    return this.code === "game_damaged" || (this.status < 500 && ![408, 429].includes(this.status));
  }
}

let clockLead = 0;

/** Countdowns go by the server's clock, since this device's may be wrong. */
export const serverNow = () => Date.now() + clockLead;

/** `crypto.randomUUID` is missing over plain HTTP, which is how friends on one network connect. */
export function randomText() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** One attempt. */
export async function request(path, token, { headers = {}, ...options } = {}) {
  const reply = await fetch(path, {
    signal: AbortSignal.timeout(PATIENCE_MS),
    cache: "no-store",
    headers: token ? { ...headers, Authorization: `Bearer ${token}` } : headers,
    ...options,
  });
  const time = Date.parse(reply.headers.get("Server-Time"));
  if (time) clockLead = time - Date.now();
  if (reply.ok) return reply;
  const problem = new Problem(reply.status, await reply.json().catch(() => ({})));
  problem.retryAfter = Number(reply.headers.get("Retry-After")) || 0;
  throw problem;
}

export const get = async (path, token) => (await request(path, token)).json();

export function delayAfter(failures, error) {
  const backOff = Math.min(LONGEST_DELAY_MS, 250 * 2 ** failures) * (0.5 + Math.random() / 2);
  return Math.max(backOff, 1000 * (error?.retryAfter ?? 0));
}

/** Sends until it is accepted or refused, or `goOn` says no. The key makes repeats harmless. */
export async function post(path, token, body, key, goOn = (failures) => failures < RETRIES) {
  const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
  for (let failures = 0; ; failures++) {
    try {
      const reply = await request(path, token, {
        method: "POST",
        headers,
        body: JSON.stringify(body),
      });
      return await reply.json();
    } catch (error) {
      if (error.final || !goOn(failures)) throw error;
      await new Promise((resolve) => setTimeout(resolve, delayAfter(failures, error)));
    }
  }
}

/** For creating and joining: asked again after a failure or a reload, it gets the first reply. */
export async function postOnce(path, body, unrepeatable = {}) {
  const name = `asking ${path} ${JSON.stringify(body)}`;
  const asked = tab.get(name) ?? { key: randomText(), body: { ...body, ...unrepeatable } };
  tab.set(name, asked);
  try {
    const reply = await post(path, null, asked.body, asked.key);
    tab.set(name, null);
    return reply;
  } catch (error) {
    if (error.final) tab.set(name, null);
    throw error;
  }
}

/** Calls `onEntry` until the stream ends. Unlike EventSource, fetch can send the token as a header. */
export async function stream(path, token, signal, onEntry) {
  const silence = new AbortController();
  let watchdog;
  const heard = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => silence.abort(), 40_000); // two heartbeats missed
  };
  try {
    heard();
    const reply = await request(path, token, { signal: AbortSignal.any([signal, silence.signal]) });
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk; !(chunk = await reader.read()).done; heard()) {
      const lines = (unfinished + chunk.value).split("\n");
      unfinished = lines.pop();
      for (const line of lines) if (line.startsWith("data: ")) onEntry(JSON.parse(line.slice(6)));
    }
  } finally {
    clearTimeout(watchdog);
    silence.abort();
  }
}

export function describeFailure(error) {
  return error instanceof Problem ? error.message : "The server can't be reached. Try again.";
}
