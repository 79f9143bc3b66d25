"""`greenroom openapi`: write the API's schema, with no server."""

from pathlib import Path

import click
from click.core import ParameterSource

from greenroom_service.cli.games import catalog
from greenroom_service.http.reference import schema_json


@click.command()
@click.argument(
    "file", default="openapi/openapi.json", type=click.Path(dir_okay=False, allow_dash=True)
)
@click.option("--flat", is_flag=True, help="Write only the form that has no unions.")
def openapi(file: str, flat: bool) -> None:
    """Write the OpenAPI document.

    With no FILE, it writes openapi/openapi.json and openapi/openapi-flat.json. Use - for standard
    output.
    """
    if click.get_current_context().get_parameter_source("file") is not ParameterSource.DEFAULT:
        _write(file, flat)
        return
    if not flat:
        _write(file, flat=False)
    _write("openapi/openapi-flat.json", flat=True)


def _write(file: str, flat: bool) -> None:
    content = schema_json(catalog(), flat)
    if file == "-":
        click.echo(content, nl=False)
        return
    try:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_bytes(content)
    except OSError as error:
        raise click.ClickException(f"Can't write {file}: {error.strerror}.") from None
    click.echo(f"Wrote {file}.")
