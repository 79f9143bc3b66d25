"""`greenroom simulate`: bot games with no server."""

import secrets
from collections.abc import Iterable
from typing import Any

import click
import msgspec
from click.core import ParameterSource
from rich.console import Console
from rich.progress import track

from greenroom_events.refusals import Malformed
from greenroom_service.cli.games import catalog
from greenroom_service.lab.experiment import Experiment, policies
from greenroom_service.lab.findings import findings
from greenroom_service.lab.tables import show

MOST_GAMES = 100_000
# So that a seed survives being read as JSON by any language.
LARGEST_SEED = 2**53 - 1
_WORDS = {"on": "true", "yes": "true", "off": "false", "no": "false", "none": "null"}

CHOICES = "\n\n".join(
    f"\b\n{name}: {shown.ruleset.min_seats} to {shown.ruleset.max_seats} seats\n"
    f"  presets   {', '.join(shown.ruleset.presets)}\n"
    f"  options   {', '.join(shown.ruleset.options.__struct_fields__)}\n"
    f"  policies  {', '.join(policies(shown))}"
    for name, shown in catalog().newest.items()
)


def read_options(_ctx: click.Context, _param: click.Parameter, given: Iterable[str]) -> Any:
    options = {}
    for item in given:
        name, _, text = (part.strip().lower() for part in item.partition("="))
        text = f"[{text}]" if "," in text and "[" not in text else _WORDS.get(text, text)
        try:
            options[name.replace("-", "_")] = msgspec.json.decode(text)
        except (ValueError, RecursionError):
            raise click.BadParameter(
                f"{item[:80]!r} is not NAME=VALUE, with a number, true, false, null or a list."
            ) from None
    return options


@click.command(epilog=CHOICES)
@click.argument("ruleset", type=click.Choice(list(catalog().newest), case_sensitive=False))
@click.option(
    "--games", type=click.IntRange(1, MOST_GAMES), default=1000, show_default=True, help="How many."
)
@click.option("--seats", type=int, default=4, show_default=True, help="Players at each table.")
@click.option("--preset", default="standard", show_default=True, help="The options to start from.")
@click.option(
    "--option",
    "options",
    multiple=True,
    metavar="NAME=VALUE",
    callback=read_options,
    help="Change one option, such as target=16. May be repeated.",
)
@click.option(
    "--policy",
    multiple=True,
    default=["sensible"],
    show_default=True,
    metavar="LIST",
    help="How the bots play: one policy for all, or one for each seat, parted by commas.",
)
@click.option(
    "--seed",
    type=click.IntRange(-LARGEST_SEED, LARGEST_SEED),
    metavar="INTEGER",
    help="Repeat an earlier run. By default one is drawn, and reported.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def simulate(
    ruleset: str,
    games: int,
    seats: int,
    preset: str,
    options: dict[str, Any],
    policy: tuple[str, ...],
    seed: int | None,
    as_json: bool,
) -> None:
    """Play bot games on the real rules, with no server, and report how they went."""
    names = " ".join(policy).lower().replace(",", " ").split()
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    presenter = catalog().newest[ruleset]
    if click.get_current_context().get_parameter_source("seats") is ParameterSource.DEFAULT:
        seats = min(max(seats, presenter.ruleset.min_seats), presenter.ruleset.max_seats)
    try:
        experiment = Experiment(presenter, seats, preset.lower(), options, names, seed)
    except Malformed as error:
        raise click.UsageError(error.detail) from None

    stderr = Console(stderr=True)
    playing = track(
        experiment.outcomes(games),
        "Playing",
        total=games,
        console=stderr,
        transient=True,
        disable=not stderr.is_terminal,
    )
    found = findings(experiment, list(playing))
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(found)))
    else:
        show(found, Console(highlight=False))
