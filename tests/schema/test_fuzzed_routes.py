from tests.schema.fuzzing import fuzz, succeeded
from tests.schema.published import OPERATIONS

ROUTES = {name for name, operation in OPERATIONS.items() if operation["path"].startswith("/")}


def test_every_other_route_keeps_to_the_schema_and_is_reached(server, tmp_path):
    # Schemathesis passes over the route that it read the schema from, once it has read it.
    names = ROUTES - {"send_command", "get_schema"}
    assert succeeded(fuzz(server, tmp_path, sorted(names), examples=10)) == names
