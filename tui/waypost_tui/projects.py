"""Keeps every known project open beside the one on the screen, each with a context of its own."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from waypost.errors import NoStore, WaypostError
from waypost.operations import queries
from waypost.session import Session
from waypost_tui.context import AppContext
from waypost_tui.live.threads import StoreThreads, detached
from waypost_tui.live.watcher import Watcher

if TYPE_CHECKING:
    from waypost.system.known_projects import Known

_OPENING_SECONDS = 3.0
_MOVED = "Its store has moved or was deleted."
_LOCKED = "Its store is locked, or does not answer."


@dataclass(eq=False)
class Project:
    """A known project. It has no context until its store has been opened."""

    known: "Known"
    name: str = ""
    ctx: AppContext | None = None
    failure: str | None = None
    is_opening: bool = False

    @property
    def problem(self) -> str | None:
        return self.ctx.live.problem if self.ctx else self.failure


class Projects:
    """One thread reads them all, and one watches them all. A project's other threads start when it is used.

    An app that is `alone` neither reads the list of known projects nor adds to it.
    """

    def __init__(
        self,
        new_context: Callable[[StoreThreads, list[AppContext]], AppContext],
        on_tick: Callable[[AppContext], None],
        *,
        alone: bool,
    ) -> None:
        self._new_context, self._on_tick, self._alone = new_context, on_tick, alone
        self._reader = ThreadPoolExecutor(1, "waypost-read")
        self._watcher = Watcher()
        self._clock: Callable[[], float] = time.time
        self._stores: list[StoreThreads] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self.listed: list[Project] = []
        # Those that are open. Each of them has this same list as its `peers`.
        self.contexts: list[AppContext] = []

    def context_for(self, session: Session) -> AppContext:
        self._stores.append(StoreThreads(session, self._reader))
        self.contexts.append(self._new_context(self._stores[-1], self.contexts))
        return self.contexts[-1]

    def start(self, ctx: AppContext) -> None:
        """Follow and remember the project that the app was opened in, and then open the others."""
        from waypost.system import known_projects

        self._clock = lambda: ctx.now().timestamp()  # every project keeps the same time
        self._follow(ctx)
        own = known_projects.of(ctx.store.session.folder, ctx.store.session.cwd)
        for stale in [one for one in self.listed if one.known.store == own.store]:
            self.listed.remove(stale)
        self.listed.append(Project(own, ctx.project, ctx))
        if not self._alone:
            known_projects.remember(own)
        self.open_known()

    def open_known(self) -> None:
        """Take in the projects that have been remembered since, and try again those that failed."""
        from waypost.system import known_projects

        stores = {one.known.store for one in self.listed}
        known = [] if self._alone else known_projects.every()
        self.listed += [Project(one) for one in known if one.store not in stores]
        self._name_apart()
        for project in self.listed:
            if project.ctx and project.problem:
                project.ctx.live.written()
            elif not (project.ctx or project.is_opening):
                project.is_opening = True
                self._tasks.add(task := asyncio.create_task(self._open(project)))
                task.add_done_callback(self._tasks.discard)

    def forget(self, project: Project) -> None:
        from waypost.system import known_projects

        known_projects.forget(project.known)
        self.listed.remove(project)
        if ctx := project.ctx:
            self._watcher.remove(ctx.store.session.changed_file)
            ctx.live.stop()
            self.contexts.remove(ctx)
        self._name_apart()

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._watcher.stop()
        for store in self._stores:
            store.close()
        self._reader.shutdown()

    async def _open(self, project: Project) -> None:
        # On a passing thread, since a locked store keeps its caller waiting.
        late = asyncio.get_running_loop().call_later(_OPENING_SECONDS, setattr, project, "failure", _LOCKED)
        try:
            session = await detached(partial(_open_store, project.known, self._clock))
        except Exception as error:  # whatever is wrong with it, the others go on
            project.failure = error.message if isinstance(error, WaypostError) else repr(error)
        else:
            if project in self.listed:
                project.ctx = self.context_for(session)
                self._name_apart()
                self._follow(project.ctx)
                project.ctx.live.written()
                with suppress(Exception):  # once, for what was merged by hand since it was last open
                    await project.ctx.store.detached(lambda its: its.run(queries.refresh_unmerged))
        finally:
            late.cancel()
            project.is_opening = False

    def _follow(self, ctx: AppContext) -> None:
        self._watcher.add(ctx.store.session.changed_file, ctx.live.written)
        ctx.live.start(partial(self._on_tick, ctx))

    def _name_apart(self) -> None:
        """Name each project after its folder, with as much of the path as tells it from the others."""
        paths = {one: Path(one.known.checkout).parts for one in self.listed}
        names = {one: one.ctx.store.session.project if one.ctx else paths[one][-1] for one in paths}
        for depth in range(2, max(map(len, paths.values()), default=0)):
            uses = Counter(names.values())
            names |= {one: os.path.join(*paths[one][-depth:]) for one in names if uses[names[one]] > 1}
        for one, name in names.items():
            one.name = name
            if one.ctx:
                one.ctx.project = name
                one.ctx.live.alerts.project = name if len(names) > 1 else ""
        self.listed.sort(key=lambda one: one.name.casefold())
        self.contexts.sort(key=lambda ctx: ctx.project.casefold())


def _open_store(known: "Known", clock: Callable[[], float]) -> Session:
    # By its own folder: from a checkout that has lost its store, a search would find the one above.
    if not os.path.isdir(known.store):
        raise NoStore(_MOVED)
    cwd = known.checkout if os.path.isdir(known.checkout) else os.path.dirname(known.store)
    with Session.open(cwd, clock=clock, environ={**os.environ, "WAYPOST_DIR": known.store}) as session:
        return session  # with this passing thread's connection closed
