"""A machine of the team: a clone with its own name, clock and way to the hub."""

import contextlib
import os
import signal
import time
from pathlib import Path

from tests.soak.team import oracle
from tests.soak.team.claimers import Remote
from tests.support import repository, waypost
from tests.team.proxy import Proxy
from waypost.db import membership
from waypost.team import link

_CLOCK = Path(__file__).with_name("clock")
_DAY = 24 * 60 * 60


class Machine:
    def __init__(self, name, scratch, hub_url, days_ahead=0):
        self.name = name
        self.repo = repository(scratch / name)
        self.folder = self.repo / ".git" / "waypost"
        self.days_ahead = days_ahead
        self.proxy = Proxy(hub_url)
        self.environ = {**os.environ, "WAYPOST_MACHINE": name, "PYTHONPATH": str(_CLOCK)}
        self.environ["SOAK_CLOCK_AHEAD"] = str(days_ahead * _DAY)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        membership.remove(str(self.folder))  # so that a relay which is just starting leaves too
        self.kill_relay()
        self.proxy.close()

    def run(self, *arguments):
        done = waypost(*arguments, cwd=self.repo, env=self.environ)
        assert done.returncode == 0, f"{self.name}: {arguments}: {done.stdout}{done.stderr}"
        return done.stdout

    def agent(self, name):
        return Remote(name, self.repo, self.environ)

    @property
    def has_relay(self):
        return link.status(str(self.folder)).is_running

    def days_ahead_seen(self):
        """By the clock of its relay, and by that of its agents."""
        agents = oracle.query(self.folder, "SELECT seen_at FROM agents")
        moments = {link.status(str(self.folder)).since, *(seen for (seen,) in agents)}
        return {round((moment / 1000 - time.time()) / _DAY) for moment in moments}

    def kill_relay(self):
        """False if none was running."""
        with contextlib.suppress(ProcessLookupError):
            if self.folder.exists() and (pid := link.status(str(self.folder)).pid):
                os.kill(pid, signal.SIGKILL)
                return True
        return False
