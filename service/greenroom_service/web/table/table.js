// The live table: the cue, your part, the stage and the story.

import { h } from "../dom.js";
import { GAMES, rulesets } from "../games.js";
import { drawer } from "../props/controls.js";
import { contentNote } from "../props/house.js";
import { backstage } from "./backstage.js";
import { cue, isAwaited } from "./cue.js";
import { frame, panel, stage } from "./frame.js";
import { lobby } from "./lobby.js";
import { narrationForm, scenesOwed } from "./narration.js";
import { story } from "./story.js";

export function tablePage(sitting) {
  const gathering = lobby(sitting);
  const wings = backstage(sitting);
  return () => {
    const { view } = sitting;
    const game = GAMES[view.ruleset];
    const inLobby = view.status === "lobby";
    const heading = inLobby
      ? "Before the curtain"
      : view.you === null
        ? "From the stalls"
        : "Your part";
    return frame(
      sitting,
      isAwaited(view) ? "Your move" : null,
      false,
      cue(sitting),
      h(
        "div.floor",
        panel(
          "part",
          heading,
          { tabindex: -1, "data-focus": true },
          inLobby ? gathering.controls() : [view.hand && game.hand(view), game.moves(sitting)],
          view.status === "ended" && wings.keepsakes(),
        ),
        stage(view, sitting.log, inLobby && gathering.seatControl),
        panel("story", "The story", {}, story(sitting, view.position), narrationForm(sitting)),
        h(
          "div.wings",
          scenesOwed(sitting),
          panel(
            "backstage",
            "Backstage",
            {},
            drawer(
              "How to play",
              h(
                "ol.rules",
                game.rules(view.options).map((rule) => h("li", rule)),
              ),
              contentNote(rulesets[view.ruleset].content_note),
            ),
            wings.drawers(),
          ),
        ),
      ),
    );
  };
}
