"""Runs `waypost demo`, the workstation on a throwaway project with simulated agents."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from waypost.errors import WaypostError
from waypost.session import HOST_VARIABLES, Session
from waypost_tui.demo import opening, processes, second_machine
from waypost_tui.terminal import exit_on_signals

NOTICE = "A simulated team. This demo keeps nothing."


def run(*, with_team: bool = False) -> int:
    """Run until the person quits, and return the exit code."""
    if shutil.which("git") is None:
        raise WaypostError("The demo makes a git repository, but git is not on the PATH. Install git.")
    if with_team:
        _require_a_server()
    with _own_environment(), exit_on_signals(), processes.running(with_hub=with_team) as team:
        if with_team:
            print("Starting a throwaway PostgreSQL server, and two machines…", flush=True)
            os.environ["WAYPOST_MACHINE"] = second_machine.OWN_MACHINE
        opening.build(team.project)
        if with_team:
            second_machine.join(team.project, team.hub_url())
        team.start()
        from waypost_tui import app

        with Session.open(team.project.repo) as session:
            return app.run(session, notice=NOTICE, alone=True)


def _require_a_server() -> None:
    """Name all that is missing at once."""
    from waypost.system import postgres

    missing = []
    try:
        postgres.programs()
    except WaypostError as error:
        missing.append(error.cause)
    if find_spec("psycopg") is None:
        missing.append(
            "It needs the extra waypost[team]: run pip install '.[team]' in Waypost's source folder."
        )
    if missing:
        raise WaypostError(" ".join(("The team's demo runs a throwaway server.", *missing)))


@contextmanager
def _own_environment() -> Iterator[None]:
    """Hide whatever would point the demo at the person's own store, repository, server or settings."""
    original = dict(os.environ)
    for name in original:
        if name.startswith(("WAYPOST_", "GIT_", "PG")) or name in HOST_VARIABLES:
            del os.environ[name]
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(original)
