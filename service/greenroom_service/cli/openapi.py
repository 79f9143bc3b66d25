"""`greenroom openapi`: write the API's schema, with no server."""

from pathlib import Path

import click

from greenroom_service.cli.games import catalog
from greenroom_service.http.routes import OPERATIONS
from greenroom_service.http.schema.document import document_json


@click.command()
@click.argument(
    "file", default="openapi/openapi.json", type=click.Path(dir_okay=False, allow_dash=True)
)
def openapi(file: str) -> None:
    """Write the OpenAPI document.

    FILE is openapi/openapi.json unless you name another, or - for standard output.
    """
    if file == "-":
        click.echo(document_json(OPERATIONS, catalog()), nl=False)
        return
    try:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_bytes(document_json(OPERATIONS, catalog()))
    except OSError as error:
        raise click.ClickException(f"Can't write {file}: {error.strerror}.") from None
    click.echo(f"Wrote {file}.")
