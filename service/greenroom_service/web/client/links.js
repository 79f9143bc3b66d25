// Everything that a link says is in its fragment, which a browser never sends to a server.

export function link(fields) {
  const given = Object.entries(fields).filter(([, value]) => value != null);
  return `#${new URLSearchParams(given)}`;
}

export const fullLink = (fields) => `${location.origin}/${link(fields)}`;

export const readLink = (text) => Object.fromEntries(new URLSearchParams(text.split("#").pop()));

export function go(fields) {
  if (location.hash === link(fields)) dispatchEvent(new Event("hashchange"));
  else location.hash = link(fields);
}

/** Changes the address without a step in the history, so that no token stays there. */
export function replaceLink(fields) {
  history.replaceState(null, "", link(fields));
}
