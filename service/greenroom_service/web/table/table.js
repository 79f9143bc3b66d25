// The live table: the cue, your part, the stage and the story. A phone shows one pane at a time.

import { takeRematchSeat } from "../client/admission.js";
import { go } from "../client/links.js";
import { h, redraw } from "../dom.js";
import { tokenForm } from "../foyer/door.js";
import { gameOf } from "../games.js";
import { actions, button, hint, warning } from "../ui/controls.js";
import { Attempt } from "../ui/page.js";
import { spoken } from "../ui/words.js";
import { backstage, downloads } from "./backstage.js";
import { absentees, callTime, commandButton } from "./company.js";
import { cue, isAwaited } from "./cue.js";
import { frame, panel, stage } from "./frame.js";
import { lobby } from "./lobby.js";
import { moveForm } from "./move.js";
import { narrationForm, scenesOwed, scenesPanel } from "./narration.js";
import { droppedOrders } from "./orders.js";
import { lastMove, recent, story } from "./story.js";

const RESUME_DELAY_MS = 1000; // so that a tap meant for what was there before can't resume

export function tablePage(session) {
  const gathering = lobby(session);
  const paste = tokenForm({ game: session.id });
  const attempt = new Attempt();
  let pane = "part"; // only the player changes it, since a hidden box would lose its caret
  let read = 0; // the position up to which the story has been seen

  function open(chosen) {
    pane = chosen;
    redraw();
    scrollTo(0, 0);
  }

  function showOwed() {
    open("owed");
    queueMicrotask(() => document.querySelector(".owed h2")?.focus());
  }

  function tabs(owed, since) {
    const { view, log } = session;
    read = Math.max(read, since, pane === "story" || view.status === "lobby" ? log.length : 0);
    const unread = log.slice(read).filter(({ lines }) => lines.length).length;
    const tab = (name, label, badge, meaning) =>
      h(
        "button",
        { key: name, type: "button", "aria-pressed": pane === name, onclick: () => open(name) },
        label,
        badge ? [" ", h("b.badge", badge > 99 ? "99+" : badge), spoken(` ${meaning}`)] : null,
      );
    return h(
      "nav.tabs",
      { "aria-label": "Parts of the table" },
      tab(
        "part",
        view.you === null || !view.prompt ? "Now" : "Move",
        isAwaited(view) && 1,
        "to make",
      ),
      tab("stage", "Stage"),
      tab("story", "Story", unread, "new"),
      (owed > 0 || pane === "owed") && tab("owed", "Scenes", owed, "owed"),
      tab("backstage", "More"),
    );
  }

  function rematch() {
    const join = async () => go({ game: await takeRematchSeat(session.id, session.credential) });
    const label = session.view.rematch ? "Join the rematch" : "Play again";
    return button(label, {
      class: "primary",
      busy: attempt.busy || session.settling,
      onclick: () => attempt.run(join),
    });
  }

  function part(since) {
    const { view, seat } = session;
    const game = gameOf(view.ruleset);
    const move = view.prompt && seat ? game.move(session) : null;
    return [
      view.pause && resumption(session),
      recent(session, since),
      view.status === "ended" && seat && rematch(),
      view.prompt && seat && standing(session),
      view.hand && game.hand?.(view),
      moveForm(session, move),
      !move &&
        seat &&
        view.status === "playing" &&
        hint(game.idle?.(view) ?? "Nothing is asked of you just now."),
      view.prompt && callTime(session),
      absentees(session),
      view.prompt && seat && h("div.extras", game.orders(session), game.otherMoves(session)),
      view.status === "ended" && downloads(session),
    ];
  }

  return () => {
    const { view } = session;
    const inLobby = view.status === "lobby";
    const heading = inLobby
      ? "Before the curtain"
      : view.you === null
        ? "From the stalls"
        : "Your part";
    const owed = scenesOwed(session);
    const since = lastMove(session);
    return frame(
      session,
      isAwaited(view) ? "Your move" : null,
      pane,
      cue(session, owed.length, showOwed),
      h(
        "div.floor",
        panel(
          "part",
          heading,
          { tabindex: -1, "data-focus": true },
          inLobby ? gathering.controls() : part(since),
        ),
        stage(view, session.log, inLobby && gathering.seatControl),
        panel(
          "story",
          "The story",
          {},
          story(session, view.position, since),
          narrationForm(session),
        ),
        h(
          "div.aside",
          scenesPanel(session, owed) || h("p.hint.none-owed", "You owe no scenes."),
          backstage(session, paste),
        ),
      ),
      tabs(owed.length, since),
    );
  };
}

function resumption(session) {
  const wait = session.pausedAt + RESUME_DELAY_MS - performance.now();
  if (wait > 0) setTimeout(redraw, wait + 1);
  const legal = session.view.role !== "arbiter" && session.may("resume");
  const busy = wait > 0 || session.outbox.holds("resume");
  return (
    legal &&
    h(
      "div.paused",
      commandButton(session, legal, "Resume", { busy }),
      hint("When everyone is ready. The table sees who resumes."),
    )
  );
}

/** What the player should know about their own seat. */
function standing(session) {
  const { view, seat, credential } = session;
  const back = commandButton(session, session.ownMay("come_back"), "I am back", {
    class: "primary",
  });
  return [
    seat.resigned
      ? hint("You have resigned. You can still read and narrate.")
      : seat.missed > 0 &&
        warning(
          `Your time ran out, so the rules moved for you.${back ? " The game is not waiting for you." : ""}`,
        ),
    actions(back),
    view.challenge &&
      !credential.key &&
      warning("This seat signs its moves. Open the link for your other device, which has its key."),
    droppedOrders(view),
  ];
}
