from contextlib import ExitStack

import pytest

from tests.support.server import Server
from tests.support.topologies import Security


@pytest.fixture(scope="session")
def security(tmp_path_factory):
    return Security(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    """Starts servers that last for one file's tests, and must get through them with no crash."""
    servers = []
    with ExitStack() as stack:

        def start(url, **settings):
            server = Server(tmp_path_factory.mktemp("server"), url, **settings)
            servers.append(stack.enter_context(server))
            return server

        yield start
    for server in servers:
        assert "Traceback" not in server.output, server.output
        assert "exited with status" not in server.output, server.output
        assert Security.password not in server.output
