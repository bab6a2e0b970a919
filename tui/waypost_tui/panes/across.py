"""The list, the detail and the header of the screen that shows every project."""

import asyncio
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from rich.cells import cell_len, set_cell_size
from textual.content import Content

from waypost.operations.lists import Count
from waypost.records import Stored
from waypost.util.text import counted, one_line
from waypost_tui.context import AppContext, acting_in, project_acted_in
from waypost_tui.drawing.spans import Row, Span
from waypost_tui.live.alerts import Waiting
from waypost_tui.live.merged import MergedList, MergedWindow
from waypost_tui.live.sources import Listing, Window
from waypost_tui.panes.bars import Header
from waypost_tui.panes.board_pane import BoardPane
from waypost_tui.panes.detail import DetailPane
from waypost_tui.panes.record_list import _Line
from waypost_tui.projects import Projects

_NAME_WIDTH = 12


class MergedPane(BoardPane):
    """One list for all projects. Its `ctx` is that of the selected row, or of the one being drawn."""

    def __init__(self, ctx: AppContext, number: int, listing: Listing, *, id: str) -> None:
        self._list: MergedList[AppContext] = MergedList()
        self._owners: dict[int, tuple[Stored, AppContext]] = {}
        self._followed: AppContext | None = None
        self.marks: dict[AppContext, dict[str, str]] = {}
        self.on_unmarked: Callable[[AppContext], object] = lambda _: None
        self.window, self._departed = None, None
        super().__init__(ctx, number, (listing,), id=id)

    @property
    def ctx(self) -> AppContext:
        return project_acted_in() or self.owner_of(self.aimed_at) or self._home

    @ctx.setter
    def ctx(self, home: AppContext) -> None:
        self._home = home

    @property
    def marked(self) -> dict[str, str]:
        """The marks of the project that is being acted in. Otherwise all of them, to be counted."""
        if project := project_acted_in():
            return self.marks.setdefault(project, {})
        each = enumerate(self.marks.values())
        return {f"{number} {id}": kind for number, marks in each for id, kind in marks.items()}

    @marked.setter
    def marked(self, _: dict[str, str]) -> None:
        self.marks = {}

    @property
    def clear_marks(self) -> Callable[[], None]:
        """An action calls this once it has written, when the cursor may be in another project."""
        return partial(self._unmark, project_acted_in())

    def _unmark(self, project: AppContext | None) -> None:
        self.marks = {one: marks for one, marks in self.marks.items() if project not in (one, None)}
        self._settle(self._top)
        if project:
            self.on_unmarked(project)

    @property
    def keeper(self) -> AppContext:
        """The project whose settings say how the list looks."""
        return next((one for one in (self._home, *self._home.peers) if not one.live.problem), self._home)

    def owner_of(self, record: Stored | None) -> AppContext | None:
        in_window = self.window.owners if isinstance(self.window, MergedWindow) else {}
        found = in_window.get(id(record)) or self._owners.get(id(record))
        return found[1] if found else None

    async def has_changed(self, project: AppContext) -> bool:
        return await project.store.read(lambda _: self._list.has_changed(project))

    async def _fetch(self, top: int, follow: str | None, *, reveal: bool = False) -> None:
        # These may leave the list, and a key may still be meant for them.
        held = ((one, self.owner_of(one)) for one in (self.selected, self._departed))
        self._owners = {id(one): (one, owner) for one, owner in held if one and owner}
        self._followed = (reveal and project_acted_in()) or self.owner_of(self.selected)
        with acting_in(self.keeper):
            await super()._fetch(top, follow, reveal=reveal)

    def _fetcher(self) -> Callable[..., Window]:
        projects, within = list(self._home.peers), self._followed

        def fetch(_session: object, **place: Any) -> Window:
            return self._list.window(projects, within, **place)

        return fetch

    def _is_on(self, record_id: str) -> bool:
        return super()._is_on(record_id) and self.owner_of(self.selected) is self._followed

    def _line(self, y: int) -> _Line:
        owner = self.owner_of(self.window.at(self._top + y)) if self.window else None
        with acting_in(owner):
            line = super()._line(y)
        if not (owner and isinstance(line.row, Row)):
            return line
        name = _column(owner.project, tuple(one.project for one in owner.peers))
        box, lead = line.row.lead[:1], line.row.lead[1:]
        if not self.marks.get(owner):
            box, lead = (("□ ", "muted"),) if any(self.marks.values()) else (), line.row.lead
        return line._replace(row=line.row._replace(lead=(*box, name, *lead)))


@lru_cache(maxsize=256)
def _column(name: str, names: tuple[str, ...]) -> Span:
    """A long name loses its middle, since those of related projects often differ at only one end."""
    width = min(max(map(cell_len, (name, *names))), _NAME_WIDTH)
    name, half = one_line(name), (width - 1) // 2
    if len(name) > width:
        name = f"{name[: width - 1 - half]}…{name[-half:]}"
    return set_cell_size(name, width) + " ", "strong"


class MergedDetail(DetailPane):
    """Reads each record from the project of its row. Its `ctx` is that of the record that it shows."""

    def __init__(self, ctx: AppContext, owner_of: Callable[[Stored | None], AppContext | None]) -> None:
        super().__init__(ctx)
        self._owner_of = owner_of
        self._named = ""
        self._asked: tuple[Stored | None, AppContext] = (None, ctx)
        # One at a time, or a slow read could land on a record that has the same id in another project.
        self._turn = asyncio.Lock()

    def is_on(self, record: Stored | None) -> bool:
        is_settled = not self._turn.locked() and self._owner_of(record) in (self.ctx, None)
        return is_settled and super().is_on(record)

    async def show(self, record: Stored | None) -> None:
        self._asked = record, self._owner_of(record) or self.ctx
        async with self._turn:
            record, owner = self._asked
            if owner is not self.ctx:
                self.ctx, self._detail, self._judged = owner, None, {}
                self.links = self._looked_up = ()
            await super().show(record)
            if (name := one_line(owner.project, 40) if record else "") != self._named:
                self.border_subtitle, self._named = Content(name), name  # which repaints the whole pane


class MergedHeader(Header):
    """Counts for all projects, and names those that cannot be read."""

    def __init__(self, ctx: AppContext, screen_title: str, projects: Projects) -> None:
        super().__init__(ctx, screen_title)
        self._projects = projects

    def _project(self) -> str:
        return "all projects"

    def _elsewhere(self) -> int:
        return 0

    def _waiting(self) -> Waiting:
        each = [ctx.live.alerts.waiting for ctx in self._projects.contexts if not ctx.live.problem]
        return Waiting(
            Count.of_all([one.total for one in each]), tuple(item for one in each for item in one.holding)
        )

    def _statuses(self) -> tuple[Span, ...]:
        if broken := [one.name for one in self._projects.listed if one.problem]:
            wordings = (one_line(", ".join(broken), 60), counted(len(broken), "project"))
            return tuple((f"! cannot read {words} ", "error") for words in wordings)
        agents = counted(sum(ctx.live.agents_at_work for ctx in self._projects.contexts), "agent")
        return ((f"{agents} ", "muted"),)
