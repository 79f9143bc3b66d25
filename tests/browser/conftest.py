import pytest

from tests.browser.visitor import Visitor, chromium


# Not for the whole session: while Playwright is open, `asyncio.run` fails in this thread.
@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visitor(browser, server):
    """Makes people with browsers of their own. Any error in a console fails the test."""
    made = []

    def arrive(**options):
        made.append(Visitor(browser, server.url, **options))
        return made[-1]

    yield arrive
    for one in made:
        one.context.close()
    for one in made:
        assert one.faults() == []
