// Standing orders, as plain choices. A game lists those that it offers.

import { h } from "../dom.js";
import {
  actions,
  button,
  drawer,
  form,
  hint,
  numberField,
  textBox,
  warning,
} from "../ui/controls.js";
import { count } from "../ui/words.js";

const SCENE = "scene prepared"; // in the draft

export function ordersDrawer(session, ...choices) {
  const { view } = session;
  if (!session.ownMay("set_orders") || view.status === "lobby") return null;
  const standing = Object.keys(view.orders).length;
  return h(
    "details.drawer.orders",
    { key: "orders" },
    h(
      "summary",
      h("span", "Plan ahead", standing > 0 && h("small.tag.gold", count(standing, "order"))),
    ),
    h(
      "div",
      hint("An order moves for you at once. The others see only that you have changed them."),
      choices,
    ),
  );
}

export const droppedOrders = ({ dropped_orders: dropped }) =>
  dropped.map(({ message }) => warning(`Your order could not be carried out. ${message}`));

/** The command replaces every order, so the others go with it. No `order` cancels this one. */
function setOrder(session, phase, order, texts) {
  const orders = { ...session.view.orders, [phase]: order };
  return session.send({ type: "set_orders", orders }, texts);
}

/** A box to tick, for an order with nothing to choose. */
export function orderSwitch(session, phase, kind, label) {
  const checked = session.view.orders[phase]?.do === kind;
  const onclick = (event) => {
    event.preventDefault(); // it is ticked once the server has it
    if (!session.busy) setOrder(session, phase, checked ? undefined : { do: kind });
  };
  return h("label.tick", h("input", { type: "checkbox", checked, onclick }), label);
}

/** What stands for this phase, with a way to cancel it. */
function standing(session, phase, text) {
  const cancel = { class: "quiet", busy: session.busy, "aria-label": `Cancel: ${text}` };
  return h(
    "p.standing",
    h("strong", { dir: "auto" }, text),
    button("Cancel", { ...cancel, onclick: () => setOrder(session, phase, undefined) }),
  );
}

/** An order with one number. `make(n)` gives it, `read(order)` its number, and `say(n)` its name. */
export function numberOrder(session, phase, { label, usual, max, make, read, say }) {
  const { busy, draft, view } = session;
  const held = view.orders[phase] && read(view.orders[phase]);
  const field = `order ${phase}`;
  const number = Number(draft.get(field, usual));
  return [
    held !== undefined && standing(session, phase, say(held)),
    form(
      {
        class: "inline",
        hidden: held !== undefined,
        busy,
        submit: () => setOrder(session, phase, make(number)),
      },
      numberField(draft, field, label, {
        quiet: true,
        required: true,
        min: 0,
        max,
        fallback: usual,
      }),
      button(say(number), { busy }),
    ),
  ];
}

/** A move to be made once, with its words, which stay secret until then. */
export function preparedScene(session, phase, command, ...fields) {
  const { busy, draft, view } = session;
  const held = view.orders[phase]?.command;
  const narration = draft.get(SCENE).trim() || undefined;
  const submit = () =>
    setOrder(session, phase, { do: "once", command: { ...command, narration } }, [SCENE]);
  return [
    held &&
      standing(
        session,
        phase,
        held.narration ? `Prepared: ${held.narration}` : "Your move is prepared",
      ),
    drawer(
      "Prepare my scene",
      form(
        { busy, submit, "aria-label": "Prepare my scene" },
        fields,
        textBox(draft, SCENE, "Your scene", { sends: "orders" }),
        actions(button("Keep it ready", { busy })),
      ),
    ),
  ];
}
