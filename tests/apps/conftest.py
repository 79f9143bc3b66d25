import pytest

from tests.apps.backend import Backend
from tests.support.receiver import Receiver


@pytest.fixture
def app(server):
    return Backend(server)


@pytest.fixture
def rival(server):
    return Backend(server)


@pytest.fixture
def receiver(app):
    """Its port may be someone else's afterwards, so nothing is left to be retried there."""
    with Receiver() as running:
        yield running
        app.unhook()
