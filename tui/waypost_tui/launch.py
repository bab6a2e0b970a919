"""Joins the workstation and the demo to the command line. Textual is imported only to open one."""

import gc
import sys

from waypost.cli.command import command, option
from waypost.cli.door import Door
from waypost.cli.root import Root
from waypost.errors import BadInput, NoStore


def _workstation(door: Door) -> int:
    _require_terminal(door, "The workstation")
    try:
        session = door.session
    except NoStore:
        session = None
    gc.disable()  # until the first paint: starting makes little garbage, and looking for it is slow
    from waypost_tui import app
    from waypost_tui.terminal import exit_on_signals

    try:
        with exit_on_signals():
            return app.run(session)
    except SystemExit as stop:  # so that it leaves as any command does, without waiting for threads
        return int(stop.code or 0)


@command("waypost demo", "waypost demo --team")
@option("--team", is_flag=True, help="Show two machines, on a throwaway PostgreSQL server.")
def demo(door: Door, team: bool) -> int:
    """Try the workstation on a throwaway project with simulated agents."""
    _require_terminal(door, "The demo")
    from waypost_tui import demo

    return demo.run(with_team=team)


def _require_terminal(door: Door, what: str) -> None:
    if door.json or not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
        raise BadInput(f"{what} needs a terminal. In a script, name a command: `waypost --help` lists them.")


root = Root(_workstation, demo)
