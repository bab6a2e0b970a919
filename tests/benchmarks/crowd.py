"""Agents, a process each, that create, claim, note and close tasks for as long as they are told to."""

import itertools
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks.timing import Failed
from waypost.operations import claims, messages, status, tasks
from waypost.session import Session

TITLE = "Errand"


class Crowd:
    def __init__(self, project, agents):
        self._agents = [
            subprocess.Popen(
                [sys.executable, "-m", __name__, str(project), f"crowd-{number}"],
                cwd=Path(__file__).parents[2],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            for number in range(agents)
        ]
        self._await_all()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for agent in self._agents:
            agent.kill()
            agent.communicate()

    @contextmanager
    def writing(self, writes, a_second=None):
        """They share the writes, evenly spaced or else as fast as they can. Leaving waits for the last."""
        gap = 1 / a_second if a_second else 0
        for number, agent in enumerate(self._agents):
            order = (writes // len(self._agents), number * gap, len(self._agents) * gap)
            print(*order, file=agent.stdin, flush=True)
        yield
        self._await_all()

    def _await_all(self):
        if any(agent.stdout.readline() != "done\n" for agent in self._agents):
            raise Failed("An agent's write failed.")


def _writes(session):
    for number in itertools.count():
        # The lowest priority, which leaves the first rows of Ready where they are.
        yield (task := session.run(tasks.create, f"{TITLE} {number}", description="word " * 60, priority=4))
        yield session.run(claims.claim, task.id)
        yield session.run(messages.note, task.id, "Halfway there")
        yield session.run(status.close, [task.id], reason="Done")


def _obey(project, name):
    with Session.open(project, name) as session:
        writes = _writes(session)
        print("done", flush=True)
        for order in sys.stdin:
            count, delay, gap = map(float, order.split())
            start = time.monotonic() + delay
            for number in range(int(count)):
                time.sleep(max(start + number * gap - time.monotonic(), 0))
                next(writes)
            print("done", flush=True)


if __name__ == "__main__":
    _obey(*sys.argv[1:])
