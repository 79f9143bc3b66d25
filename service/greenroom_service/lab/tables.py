"""Findings as tables and histograms, for a terminal."""

import json
from collections import Counter
from collections.abc import Iterable

from rich.console import Console
from rich.table import Table

from greenroom_service.lab.estimates import Estimate, Spread
from greenroom_service.lab.findings import Findings

BINS = 12
BAR_WIDTH = 24


def show(found: Findings, console: Console) -> None:
    block = "#" if console.options.ascii_only else "█"
    options = " ".join(
        f"{name}={json.dumps(value, separators=(',', ':'))}"
        for name, value in found.options.items()
    )
    console.print(
        f"{found.ruleset.title()}: {found.games:,} game{'s' * (found.games != 1)}, "
        f"{found.seats} seats, preset {found.preset}, seed {found.seed}\n"
        f"Options: {options}\nPolicies: {', '.join(found.policies)}\n"
        f"Ranges in brackets are {found.confidence:.0%} intervals.",
        markup=False,
    )
    length, spread = next(iter(found.counts.items()))
    wins = [(f"{seat.seat} ({seat.policy})", seat.share) for seat in found.wins]
    for table in (
        _counts(found),
        _histogram(length, spread, block),
        _shares("Ending", [(end.reason, end.share) for end in found.endings], block),
        _shares("Wins by seat", wins, block),
        _shares("Share of", [(_label(name), s) for name, s in found.shares.items()], block),
    ):
        if table.row_count:
            console.print()
            console.print(table)


def _counts(found: Findings) -> Table:
    table = _table("Per game", "Median", "", "Mean", "", "Least", "Most")
    for name, count in found.counts.items():
        median, mean = _cells(count.median, "g"), _cells(count.mean, ".1f")
        table.add_row(_label(name), *median, *mean, str(count.min), str(count.max))
    return table


def _histogram(name: str, spread: Spread, block: str) -> Table:
    width = (spread.max - spread.min) // BINS + 1
    bins: Counter[int] = Counter()
    for bar in spread.histogram:
        bins[bar.value - (bar.value - spread.min) % width] += bar.games
    table = _table(_label(name).capitalize(), "Games")
    table.add_column()
    for low in range(spread.min, spread.max + 1, width):
        high = min(low + width - 1, spread.max)
        label = f"{low}-{high}" if high > low else str(low)
        table.add_row(label, str(bins[low]), _bar(bins[low] / max(bins.values()), block))
    return table


def _shares(title: str, rows: Iterable[tuple[str, Estimate]], block: str) -> Table:
    table = _table(title, "Share", "")
    table.add_column()
    for label, share in rows:
        table.add_row(label, *_cells(share, ".1%"), _bar(share.value, block))
    return table


def _table(title: str, *figures: str) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column(title, overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def _cells(estimate: Estimate, form: str) -> tuple[str, str]:
    known = estimate.low is not None
    interval = f"({estimate.low:{form}} to {estimate.high:{form}})" if known else ""
    return f"{estimate.value:{form}}", interval


def _bar(fraction: float, block: str) -> str:
    return block * round(fraction * BAR_WIDTH)


def _label(name: str) -> str:
    return name.replace("_", " ")
