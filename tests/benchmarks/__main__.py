"""`python -m tests.benchmarks`: prints a Markdown table, and exits with 1 if a target is missed."""

import os
import platform
import sqlite3
import sys
import tempfile
from pathlib import Path

import click

from tests.benchmarks import (  # noqa: F401
    aging,
    bulk,
    commands,
    just_in_time,
    mcp_calls,
    million,
    projects,
    races,
    recall,
    reviewing,
    staleness,
    team,
    trail,
    workstation,
)
from tests.benchmarks.harness import BENCHMARKS, COLUMNS, Bench
from tests.benchmarks.timing import Failed
from tests.support import isolate


def parse_sizes(_context, _option, text):
    return [click.IntRange(min=1000)(size) for size in text.split(",")]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--sizes", default="1000,10000,100000", callback=parse_sizes, help="Task counts.")
@click.option("--runs", default=21, type=click.IntRange(2, 100), help="Timed runs of each quick measure.")
@click.option("--million", "with_million", is_flag=True, help="Also measure 1,000,000 tasks.")
def main(names, sizes, runs, with_million):
    """Run each named benchmark, or all of them."""
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {versions}, {runs} runs")
    names = names or [name for name in BENCHMARKS if with_million or name != "million"]
    all_met = True
    with tempfile.TemporaryDirectory(prefix="waypost-benchmark-") as scratch:
        bench = Bench(Path(scratch), sizes, runs)
        isolate(bench.scratch)
        print(f"\n{COLUMNS}")
        for name in names:
            try:
                for figure in BENCHMARKS[name](bench):
                    print(figure.row(), flush=True)
                    all_met &= figure.met
            except Failed as failure:
                print(f"The benchmark {name} failed. {failure}", file=sys.stderr, flush=True)
                all_met = False
    sys.exit(0 if all_met else 1)


main()
