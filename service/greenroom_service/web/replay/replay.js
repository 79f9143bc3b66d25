// The game at any step, through anyone's eyes that the caller may borrow.

import { describeFailure, get } from "../client/api.js";
import { Draft } from "../client/draft.js";
import { fullLink, replaceLink } from "../client/links.js";
import { h, redraw } from "../dom.js";
import { GAMES } from "../games.js";
import { choice, copyField, hint, warning } from "../props/controls.js";
import { playerName } from "../props/words.js";
import { power } from "../table/arbiter.js";
import { frame, panel, stage } from "../table/frame.js";
import { story } from "../table/story.js";
import { chart } from "./chart.js";
import { erasures, explanation, refusals } from "./record.js";

const OWN = "own";
const has = (entry, ...types) => entry.events.some((event) => types.includes(event.type));

export function replayPage(sitting, place) {
  const wanted = new Draft();
  wanted.values = {
    at: Number.parseInt(place.at) || 1,
    seat: place.seat ? Number(place.seat) : OWN,
  };
  let loaded = null; // the step on show, which stays until the next has come
  let asked = null;
  let loading = false;
  let failure = null;

  /** One step at a time, however fast the timeline is dragged. */
  async function load(question, here, open) {
    const { path, part, view } = sitting;
    const eyes = here.seat === null ? "" : `seat=${here.seat}`;
    [asked, loading] = [question, true];
    try {
      const [past, why, refused] = await Promise.all([
        get(`${path}?at=${here.at}&${eyes}`, part.token),
        get(`${path}/log/${here.at}/explanation?${eyes}`, part.token),
        view.role === "spectator" || (view.role === "arbiter" && !open)
          ? null
          : get(`${path}/refusals`, part.token),
      ]);
      [loaded, failure] = [{ past, why, refused: refused?.refusals }, null];
    } catch (error) {
      failure = describeFailure(error);
      if (!error.final) setTimeout(() => redraw((asked = null)), 2000);
    }
    loading = false;
    redraw();
  }

  // Browsers limit how often the address may change, so it follows a little behind.
  let addressing;
  function address(here) {
    const before = location.hash;
    clearTimeout(addressing);
    addressing = setTimeout(() => location.hash === before && replaceLink(here), 300);
  }

  return () => {
    const { view, log } = sitting;
    const game = GAMES[view.ruleset];
    const known = log.slice(0, view.position);
    const open =
      view.status === "ended" ||
      (view.role === "arbiter" && known.some((entry) => has(entry, "arbiter_looked")));
    const eyes = [
      OWN,
      ...(open && game.hand ? view.seats.map(({ seat }) => seat) : []).filter(
        (seat) => seat !== view.you,
      ),
    ];
    const seat = wanted.among("seat", eyes);
    const at = wanted.within("at", 1, view.position);
    const here = { game: sitting.id, at, seat: seat === OWN ? null : seat };
    const question = [
      at,
      seat,
      open,
      known.filter((entry) => has(entry, "text_erased")).length,
    ].join();
    if (question !== asked && !loading) {
      load(question, here, open);
      address(here);
    }
    const seek = (position) => wanted.set("at", position);
    const showEyes = (seat) => (seat === OWN ? "Your own" : playerName(view, seat));
    const { past, why, refused } = loaded ?? {};
    return frame(
      sitting,
      "Replay",
      true,
      timeline(known, at, view.position, seek),
      h(
        "div.floor",
        { "aria-busy": loading, "data-step": past?.position },
        panel(
          "part",
          `Step ${past?.position ?? at}`,
          {},
          failure && warning(failure),
          game.hand && choice(wanted, "seat", "Through whose eyes", eyes, seat, showEyes),
          game.hand &&
            !open &&
            view.role !== "arbiter" &&
            hint("Other seats' secrets open when the game ends."),
          power(sitting, "look"),
          past?.hand && game.hand(past, past.you === view.you ? "Your" : "Their"),
          why && explanation(why),
        ),
        h("div.scenery", chart(game.chart(view, known), at, seek), past && stage(past, log)),
        panel("story", "The story until then", {}, story(sitting, past?.position ?? 0)),
        panel(
          "backstage",
          "For the record",
          {},
          copyField(
            "Link to this step",
            fullLink({ ...here, seat: here.seat ?? (open && game.hand ? view.you : null) }),
          ),
          hint("It holds no token, so it opens only for someone with a part in this game."),
          refused && refusals(view, refused, at, seek),
          power(sitting, "add_ruling", { position: at }),
          log[at - 1] && erasures(sitting, log[at - 1]),
        ),
      ),
    );
  };
}

function timeline(log, at, last, seek) {
  const turns = log
    .filter((entry) => has(entry, "turn_opened", "turn_began"))
    .map((entry) => entry.position);
  const turn = turns.filter((position) => position <= at).length;
  const jump = (sign, label, to) =>
    h(
      "button",
      {
        type: "button",
        "aria-label": label,
        title: label,
        "aria-disabled": to === at,
        onclick: () => seek(to),
      },
      sign,
    );
  return h(
    "div.cue.timeline",
    h(
      "p",
      h("span.label", turn ? `Turn ${turn}` : "Prologue"),
      h("strong", `Step ${at} of ${last}`),
    ),
    h("input", {
      type: "range",
      min: 1,
      max: last,
      value: at,
      "aria-label": "Timeline",
      "data-focus": true,
      "aria-valuetext": `Step ${at} of ${last}`,
      oninput: (event) => seek(event.target.valueAsNumber),
    }),
    h(
      "div.jumps",
      jump("«", "Previous turn", turns.findLast((position) => position < at) ?? 1),
      jump("‹", "Previous step", Math.max(1, at - 1)),
      jump("›", "Next step", Math.min(last, at + 1)),
      jump("»", "Next turn", turns.find((position) => position > at) ?? last),
    ),
  );
}
