from tests.schema.fuzzing import fuzz
from tests.schema.published import SCHEMAS

COMMANDS = set(SCHEMAS["Command"]["discriminator"]["mapping"])
# These must name just the dice, Causes or memory in hand, which made-up numbers seldom do.
EXACTING = {"sacrifice", "remember", "aid", "place_aid", "discard", "redistribute"}


def test_commands_keep_to_the_schema_and_reach_games_in_play(server, tmp_path):
    calls = fuzz(server, tmp_path, ["send_command"], examples=40)
    assert {tag for _, _, tag in calls if tag} == COMMANDS
    assert {tag for _, status, tag in calls if status == 200} >= COMMANDS - EXACTING
    assert {status for _, status, _ in calls} >= {200, 400, 401, 409}
