// Pages are described afresh on every change, and the document is patched to match. An element
// that stays is never rebuilt, so it keeps its focus, caret and scroll position. A string only
// ever becomes a text node or an attribute's value.

const SVG = "http://www.w3.org/2000/svg";
const described = new WeakMap();

/** `h("p.hint", {id: "x"}, "text", [more])`. Attributes are optional; null and false are skipped. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const given = children[0]?.constructor === Object && !children[0].tag ? children.shift() : {};
  const { key, ...attributes } = given;
  attributes.class = [...classes, given.class].flat().filter(Boolean).join(" ") || null;
  return { tag, key, attributes, children: flatten(children, "", new Map()) };
}

/** A child is known by its key, or else by its place, counting the places left empty. */
function flatten(children, path, found) {
  children.forEach((child, index) => {
    if (Array.isArray(child)) flatten(child, `${path}${index}.`, found);
    else if (child?.tag) found.set(`${path}${child.key ?? index} ${child.tag}`, child);
    else if (child || child === 0) found.set(`${path}${index}`, String(child));
  });
  return found;
}

function patchChildren(parent, children) {
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const id = described.get(node)?.id;
    if (children.has(id)) kept.set(id, node);
    else if (id) node.remove(); // what a browser extension added is left alone
  }
  let next = parent.firstChild;
  for (const [id, child] of children) {
    while (next && !described.has(next)) next = next.nextSibling;
    const node = kept.get(id) ?? create(parent, child);
    patch(node, described.get(node)?.child, child);
    described.set(node, { id, child });
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function create(parent, child) {
  if (!child.tag) return document.createTextNode("");
  const drawn = child.tag === "svg" || parent.namespaceURI === SVG;
  return drawn ? document.createElementNS(SVG, child.tag) : document.createElement(child.tag);
}

function patch(node, old, child) {
  if (old === child) return;
  if (!child.tag) {
    node.data = child;
    return;
  }
  const { value, checked, style, ...attributes } = child.attributes;
  for (const name of Object.keys({ ...old?.attributes, ...attributes })) {
    if (name in { value, checked, style } || attributes[name] === old?.attributes[name]) continue;
    setAttribute(node, name, attributes[name]);
  }
  // The content security policy forbids a style attribute, but not this.
  for (const name in style) node.style.setProperty(name, style[name]);
  patchChildren(node, child.children);
  if (value !== undefined && node.value !== String(value)) node.value = value;
  if (checked !== undefined) node.checked = checked;
}

function setAttribute(node, name, value) {
  if (name.startsWith("on")) node[name] = value ?? null;
  else if (value == null || (value === false && !name.startsWith("aria-")))
    node.removeAttribute(name);
  else node.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
}

let describe = () => null;
let scheduled = false;

export function show(page) {
  describe = page;
  redraw();
}

export function redraw() {
  if (!scheduled) queueMicrotask(draw);
  scheduled = true;
}

function draw() {
  scheduled = false;
  const focused = document.activeElement;
  patchChildren(document.getElementById("house"), flatten([describe()], "", new Map()));
  // When a control goes, the keyboard carries on from where the next one will appear.
  if (!focused.isConnected) document.querySelector("[data-focus]")?.focus({ preventScroll: true });
}
