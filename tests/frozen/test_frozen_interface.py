"""A program written against a release keeps working. Anything may be added, and nothing lost."""

import asyncio

import pytest

from greenroom_events.game.commands import Narrate
from greenroom_events.log.entry import HOST
from greenroom_events.log.values import Narration
from greenroom_service.service import open_service
from greenroom_service.settings import Settings
from greenroom_service.store.orders import Draft
from tests.frozen.interface import cli, monitoring, openapi, python
from tests.frozen.releases import each_release, read
from tests.support.client import Table


def assert_none(breaks):
    found = list(dict.fromkeys(breaks))
    assert not found, "\n".join(["This would break a program written for the release:", *found])


@each_release
def test_its_python_names_stand(release):
    then = read(release, "python")
    assert_none(python.breaks(then, python.describe(then)))


@each_release
def test_its_commands_flags_variables_and_settings_stand(release):
    assert_none(cli.breaks(read(release, "cli"), cli.describe()))


@each_release
def test_its_routes_and_schemas_stand(release, server):
    assert_none(openapi.breaks(read(release, "openapi"), openapi.describe(server)))


@each_release
def test_its_metrics_and_log_lines_stand(release, server):
    assert_none(monitoring.breaks(read(release, "monitoring"), monitoring.describe(server)))


@pytest.mark.parametrize(
    ("submit", "appended"),
    [
        (lambda games, game, draft: games.submit(game, draft), 2),
        (lambda games, game, draft: games.submit(game, draft, b"m" * 20), 1),
        (lambda games, game, draft: games.submit(game=game, draft=draft, mark=b"m" * 20), 1),
    ],
    ids=["with no mark", "by position", "by keyword"],
)
def test_a_program_submits_a_command_twice_as_it_did(server, submit, appended):
    """This is a released program, imports and all. Don't bring it up to date."""
    table = Table(server, "quest", 3, pace="untimed")
    before = table.view()["position"]

    async def draft(game):
        return Draft(HOST, Narrate(Narration(len(game.state.authors))), ["Thunder."])

    async def program():
        settings = Settings(**{name: server.settings[name] for name in ("redis_url", "secret")})
        async with open_service(settings) as service:
            game = await service.games.open(table.id)
            return [await submit(service.games, game, draft) for _ in range(2)]

    first, second = asyncio.run(program())
    assert (first.state.position, second.state.position) == (before + 1, before + appended)
    assert list(first.words.values()) == ["Thunder."]
    entries = table.log()[before:]
    assert [entry["texts"][0]["text"] for entry in entries] == ["Thunder."] * appended
    assert entries[0]["hash"] == first.record.hash.hex()
