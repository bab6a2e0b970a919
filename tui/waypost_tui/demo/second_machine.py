"""The other machine of `demo --team`: a clone with a store of its own, and the agents that work in it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from waypost.operations import claims, handoffs, hooks, messages, queries, settings, tasks, team
from waypost.session import Session
from waypost_tui.demo import steps
from waypost_tui.demo.project import Project, git
from waypost_tui.demo.steps import Scene

OWN_MACHINE, MACHINE = "laptop", "ci-box"
# The first has a namesake on the person's machine.
AGENTS = ("claude-amber", "codex-fern", "gemini-gale", "codex-hazel")
PUSHED, UNPUSHED = "Retry the carrier's webhook", "Cache the shipping rates"
_RETRY = "def delays(tries=5):\n    return [2**number for number in range(tries)]"
_FAILURES = 5


def project_of(own: Project) -> Project:
    return Project(own.root / MACHINE)


@contextmanager
def _being_there() -> Iterator[None]:
    os.environ["WAYPOST_MACHINE"] = MACHINE
    try:
        yield
    finally:
        os.environ["WAYPOST_MACHINE"] = OWN_MACHINE


def join(own: Project, url: str) -> None:
    """Put the person's project on the hub and on a git remote, and join a clone of it."""
    there, origin = project_of(own), own.root / "origin.git"
    git(own.root, "clone", "--bare", "--single-branch", "--no-local", str(own.repo), str(origin))
    git(own.repo, "remote", "add", "origin", str(origin))
    there.clone(origin, AGENTS)
    with Session.open(own.repo) as person:
        _enter(person, url, create=True)
    with _being_there(), Session.create(there.repo) as person:
        person.run(settings.change, "lease_minutes", 1)
        _enter(person, url, create=False)


def _enter(person: Session, url: str, *, create: bool) -> None:
    with team.reached(person.cwd, url, None, create=create) as found:
        person.run(team.join, found)


class Crew:
    """Plays the machine's agents. One pushes its work and one does not, one is stuck, and one is free."""

    def __init__(self, own: Project) -> None:
        os.environ["WAYPOST_MACHINE"] = MACHINE
        self._own, self._project = own, project_of(own)
        self._sessions = {name: Session.open(self._project.worktree(name), name) for name in AGENTS}
        for session in self._sessions.values():
            session.caller = session.caller._replace(hooked=True)
        self._moves = count()

    def open(self) -> None:
        amber, fern, gale, _ = AGENTS
        scene = self._begin(gale, "Upgrade the tax library", "tax-library")
        for _ in range(_FAILURES):
            steps.run("pytest -q tests/test_tax.py", "1 failed", 1)(scene)
        scene = self._begin(fern, PUSHED, "webhook-retry")
        steps.commit("Back off between tries", "shop/webhooks.py", _RETRY)(scene)
        self._submit(scene, "The webhook is tried five times, with longer and longer pauses.")
        scene = self._begin(amber, UNPUSHED, "rate-cache")
        steps.commit("Keep rates for an hour", "shop/rates.py", "KEPT_SECONDS = 3600")(scene)
        self._submit(scene, "Rates are kept for an hour.", push=False)
        self._begin(fern, "Print customs forms", "customs")
        scene = self._begin(amber, "Track parcels abroad", "tracking")
        scene.session.run(messages.ask, "Which carriers must tracking cover?", options=("DHL", "All of them"))

    def move(self) -> None:
        """Hear the news, see to work that came back, and now and then end a turn."""
        move = next(self._moves)
        for place, (name, session) in enumerate(self._sessions.items()):
            news = session.news()
            session.heard(news.receipt)
            if any(one.kind == "memo" and one.actor == "dev" for one in news.items):
                session.run(messages.tell, "person", f"Heard you on {MACHINE}. I am simulated, and carry on.")
            held = session.run(queries.held_by, name)
            for task in held:
                if task.title in (PUSHED, UNPUSHED) and task.claim and task.claim.machine == MACHINE:
                    self._rework(self._scene(name, task.id), task.claim.branch or "main")
            if not held or (place < 2 and (move + 3 * place) % 6 > 3):
                session.run(hooks.wait)

    def _rework(self, scene: Scene, branch: str) -> None:
        git(scene.worktree, "checkout", "--force", branch)
        steps.commit("Address the review", "TODO.md", "- Look at the review again")(scene)
        self._submit(scene, "I am simulated, so I only wrote it down. It is pushed.")

    def _scene(self, name: str, task: str) -> Scene:
        return Scene(self._project, self._sessions[name], task, self._project.worktree(name))

    def _begin(self, name: str, title: str, branch: str) -> Scene:
        session = self._sessions[name]
        git(self._project.worktree(name), "checkout", "--force", "-B", branch, "origin/main")
        task = session.run(tasks.create, title, priority=3, labels=["shipping"]).id
        self._own.write(f"persons-{task}", True)  # so that no agent reviews it first
        session.run(claims.claim, task, take=True)
        return self._scene(name, task)

    def _submit(self, scene: Scene, done: str, *, push: bool = True) -> None:
        if push:
            git(scene.worktree, "push", "origin", "HEAD")
        scene.session.run(handoffs.submit, scene.task, done=done)
