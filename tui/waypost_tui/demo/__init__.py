"""Runs `waypost demo`, the workstation on a throwaway project with simulated agents."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from waypost.errors import WaypostError
from waypost.session import HOST_VARIABLES, Session
from waypost_tui.demo import opening, processes
from waypost_tui.terminal import exit_on_signals

NOTICE = "A simulated team. This demo keeps nothing."


def run() -> int:
    """Run until the person quits, and return the exit code."""
    if shutil.which("git") is None:
        raise WaypostError("The demo makes a git repository, but git is not on the PATH. Install git.")
    with _own_environment(), exit_on_signals(), processes.running() as team:
        opening.build(team.project)
        team.start()
        from waypost_tui import app

        with Session.open(team.project.repo) as session:
            return app.run(session, notice=NOTICE, alone=True)


@contextmanager
def _own_environment() -> Iterator[None]:
    """Hide whatever would point the demo at the person's own store, repository or git settings."""
    original = dict(os.environ)
    for name in original:
        if name.startswith(("WAYPOST_", "GIT_")) or name in HOST_VARIABLES:
            del os.environ[name]
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(original)
