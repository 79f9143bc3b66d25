"""`by.via` is recorded for an app's key, and believed only where it can be true."""

import pytest

from greenroom_events.log.entry import By
from greenroom_projections.offline import OfflineGame
from greenroom_projections.presenters import BUILT_IN
from greenroom_projections.proof.verify import verify
from tests.proof.forgery import Forgery, assert_caught
from tests.proof.games import one_scene


@pytest.mark.parametrize("ended", [False, True])
@pytest.mark.parametrize("position", [1, 2, 8, 11, 15])
@pytest.mark.parametrize(("via", "words"), [("app", "No app's key"), ("post", "by way of")])
def test_no_app_acts_in_a_game_that_has_none(ended, position, via, words):
    lie = Forgery(one_scene(ended))
    lie.entry(position)["by"]["via"] = via
    assert_caught(verify(lie.signed()), position, words)


def test_version_1_never_says():
    game = OfflineGame(BUILT_IN.get("quest", 1), 3)
    game.send(By("player", 0, "app"), "narrate", narration="Rain.")
    assert b"via" not in game.records[-1].parts[0]
    lie = Forgery(game)
    lie.entry(5)["by"]["via"] = "app"
    assert_caught(verify(lie.signed()), 5, "by way of")
