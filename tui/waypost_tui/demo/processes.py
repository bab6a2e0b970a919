"""Runs the demo's processes: a director, and under it one for each agent.

Each holds a pipe from its parent and stops when that closes, which happens however the parent ends.
The director then removes the project, so even a workstation that is killed outright leaves nothing.
In the team's demo it also keeps the server, and one more process plays the other machine.
"""

import os
import random
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from waypost.errors import WaypostError
from waypost_tui.demo import second_machine, story
from waypost_tui.demo.agent import Agent
from waypost_tui.demo.project import Project
from waypost_tui.demo.steps import Crash

SECONDS_PER_MOVE = 7.0
# Longer than a lease and the pause before a takeover, so that another agent gets the task.
MOVES_MISSED_AFTER_A_CRASH = 22
_PATIENCE_SECONDS = 3
_REMOVALS = 5
_HUB = "hub"  # the file with the server's URL, or with why there is none


class Team(NamedTuple):
    project: Project
    director: "subprocess.Popen[bytes]"

    def start(self) -> None:
        """Set the agents to work, once the project is built."""
        assert self.director.stdin
        self.director.stdin.write(b"\n")

    def hub_url(self) -> str:
        """Wait for the server, which the director starts while the project is built."""
        said = self.project.root / _HUB
        while not said.exists():
            if self.director.poll() is not None:
                raise WaypostError("The demo's server did not start. Try again.")
            time.sleep(0.02)
        if not (url := said.read_text()).startswith("postgresql://"):
            raise WaypostError(url)
        return url


@contextmanager
def running(pace: float = SECONDS_PER_MOVE, *, with_hub: bool = False) -> Iterator[Team]:
    """Make an empty folder and start an idle director. Remove both afterwards, with every agent."""
    with tempfile.TemporaryDirectory(prefix="waypost-demo-") as root:
        project = Project(Path(root).resolve())
        director = _spawn("direct", project, pace, *[_HUB] * with_hub)
        try:
            yield Team(project, director)
        finally:
            _dismiss([director], (4 if with_hub else 2) * _PATIENCE_SECONDS)


def direct(root: str, pace: str, with_hub: str = "") -> None:
    """Run the director, which starts the agents, brings back those that crash, and clears up."""
    project = Project(Path(root))
    agents: dict[str, subprocess.Popen[bytes]] = {}
    due = dict.fromkeys(story.AGENTS, 0.0)
    server = ExitStack()
    try:
        if with_hub:
            _start_hub(project, server)
        running = bool(os.read(sys.stdin.fileno(), 1))
        if running and with_hub:
            agents[second_machine.MACHINE] = _spawn("work_elsewhere", project, float(pace))
        while running:
            for name in story.AGENTS:
                if name in agents and agents[name].poll() is not None:
                    _dismiss([agents.pop(name)], 0)
                    due[name] = time.monotonic() + MOVES_MISSED_AFTER_A_CRASH * float(pace)
                if name not in agents and time.monotonic() >= due[name]:
                    agents[name] = _spawn("work", project, float(pace), name)
            running = _parent_outlives(float(pace))
    finally:
        _dismiss(list(agents.values()), _PATIENCE_SECONDS)
        server.close()
        # A relay leaves when its store goes, but may write once more while that is being removed.
        for _ in range(_REMOVALS):
            shutil.rmtree(root, ignore_errors=True)
            if not os.path.exists(root):
                break


def _start_hub(project: Project, server: ExitStack) -> None:
    from waypost.system import postgres

    os.environ["WAYPOST_MACHINE"] = second_machine.OWN_MACHINE
    try:
        said = server.enter_context(postgres.throwaway()).url()
    except WaypostError as error:
        said = error.cause
    (draft := project.root / "hub-draft").write_text(said)
    draft.replace(project.root / _HUB)


def work_elsewhere(root: str, pace: str) -> None:
    """Run the other machine's agents until the demo ends."""
    crew = second_machine.Crew(Project(Path(root)))
    crew.open()
    while _parent_outlives(float(pace) / 2):
        with suppress(WaypostError):  # the person got there first
            crew.move()


def work(root: str, pace: str, name: str) -> None:
    """Run one agent until the demo ends."""
    agent = Agent(Project(Path(root)), name)
    # They start in turn, so that the board moves from the first second.
    pause = (story.AGENTS.index(name) + 0.5) / len(story.AGENTS)
    while _parent_outlives(pause * float(pace)):
        try:
            agent.move()
        except Crash:
            signal.raise_signal(signal.SIGKILL)
        except WaypostError:
            pass  # the person or another agent got there first; the next move looks afresh
        pause = random.uniform(0.6, 1.4)


def _parent_outlives(seconds: float) -> bool:
    return not select.select([sys.stdin], [], [], seconds)[0]


def _spawn(function: str, project: Project, pace: float, *more: str) -> "subprocess.Popen[bytes]":
    program = f"import sys, waypost.system.light_peewee, {__name__} as demo; demo.{function}(*sys.argv[1:])"
    with project.log.open("ab") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", program, project.root, str(pace), *more],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            bufsize=0,
            start_new_session=True,  # out of reach of the terminal's Ctrl-C and hang-up
        )


def _dismiss(processes: "list[subprocess.Popen[bytes]]", patience: float) -> None:
    for process in processes:
        assert process.stdin
        process.stdin.close()
    deadline = time.monotonic() + patience
    for process in processes:
        try:
            process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # with any git that it is running
            process.wait()
