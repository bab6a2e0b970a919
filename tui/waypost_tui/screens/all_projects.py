"""One Inbox and one list of claims for every project.

The selected row decides the screen's `ctx`, so a key's handler gets that project's store and checkout
and knows of no other.
"""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import ClassVar

from textual import on

from waypost.errors import WaypostError
from waypost.operations import rulings, undo
from waypost.records import Stored
from waypost.util.text import counted
from waypost_tui import keys
from waypost_tui.actions import marked
from waypost_tui.context import AppContext, Created, acting_in, project_acted_in
from waypost_tui.live import sources
from waypost_tui.live.refresh import Live
from waypost_tui.panes.across import MergedDetail, MergedHeader, MergedPane
from waypost_tui.panes.board_pane import BoardPane
from waypost_tui.projects import Projects
from waypost_tui.screens.base import KeySections
from waypost_tui.screens.inbox import InboxScreen
from waypost_tui.screens.pane_screen import PaneScreen

_INBOX, _CLAIMS = 5, 2


class AllProjects(InboxScreen):
    KEY_SECTIONS: ClassVar[KeySections] = {"All projects": (keys.OPEN, *keys.PANES[:2], keys.FILTER)}
    SHOWS_ALL = True

    def __init__(self, ctx: AppContext, projects: Projects) -> None:
        self._lists = (
            MergedPane(ctx, _INBOX, sources.INBOX, id="inbox"),
            MergedPane(ctx, _CLAIMS, sources.CLAIMS, id="claims"),
        )
        self.pane = self._lists[0]
        PaneScreen.__init__(self, ctx, "Inbox", self._lists)
        self.header = MergedHeader(ctx, self.tab_title, projects)
        self.detail = MergedDetail(ctx, self._owner_of)
        self._subjects: dict[tuple[BoardPane, AppContext], Sequence[rulings.Subject]] = {}
        # A key on marks goes through their projects in turn. This is its action, with those still to come.
        self._round: tuple[str, list[AppContext]] | None = None
        self._is_next_due = False
        self._before: undo.LastAction | None = None
        # What each such key wrote in each project, so that one undo takes it all back.
        self._together: list[set[tuple[AppContext, str]]] = []
        for pane in self._lists:
            pane.on_unmarked = self._done_in

    @property
    def ctx(self) -> AppContext:
        return project_acted_in() or (self.detail.ctx if self._reading else self.pane.ctx)

    @ctx.setter
    def ctx(self, home: AppContext) -> None:
        """Set the project that keys act on while no row is selected."""
        for pane in self._lists:
            pane.ctx = home

    def opener(self) -> Callable[[str, str | None], Awaitable[None]]:
        ctx = self.ctx

        async def go_to(record_id: str, kind: str | None) -> None:
            with acting_in(ctx):
                await super(AllProjects, self).go_to(record_id, kind)

        return go_to

    async def go_to(self, record_id: str, kind: str | None = None) -> None:
        with acting_in(self.detail.ctx):  # where the id was clicked
            await super().go_to(record_id, kind)

    async def reload(self) -> None:
        with acting_in(None):  # an action that has written asks for this
            await super().reload()

    async def reload_trails(self) -> None:
        await self.reload_aside(self.ctx.live)
        await self._show_detail()

    async def reload_aside(self, live: Live) -> None:
        with acting_in(None):
            for project in [one for one in self.ctx.peers if one.live is live]:
                for pane in self._lists:
                    if await pane.has_changed(project):
                        await pane.reload()
                        await self._read_marked(pane)
                        self._share_height()

    async def action_pane(self, number: int) -> None:
        if number in (_INBOX, _CLAIMS):
            self.enter(self._lists[number == _CLAIMS])
        else:
            await super().action_pane(number)

    async def action_back(self) -> None:
        if (
            self._reading
            or self._filter_bar
            or self.pane.filter
            or self.pane.marked
            or self.has_class("zoomed")
        ):
            await super().action_back()
        else:
            await self.app.run_action("projects")

    async def action_open(self) -> None:
        with acting_in(self.ctx):
            await super().action_open()

    async def action_show_ids(self) -> None:
        with acting_in(self._lists[0].keeper):
            await super().action_show_ids()

    async def action_mark(self) -> None:
        with acting_in(self.ctx):
            await super().action_mark()

    async def action_act(self, action_id: str) -> None:
        self._round = None
        if action_id == "app.undo":
            await self._undo()
        elif action_id == "inbox.clear-all":
            await self._clear_all(action_id)
        elif projects := await self._marked_for(action_id):
            self._round = action_id, projects
            self._together.append(set())
            await self._act_in_next()
        else:
            answered = self._just_answered_in() if action_id == "question.decide" else None
            with acting_in(answered or self.ctx):
                await super().action_act(action_id)

    @on(Created)
    async def select_created(self, event: Created) -> None:
        event.prevent_default()
        with acting_in(event.ctx):
            await super().select_created(event)

    def on_screen_resume(self) -> None:
        if self._is_next_due:
            self.app.call_later(self._act_in_next)

    async def _marked_for(self, action_id: str) -> list[AppContext]:
        """The projects with marks that this action would take."""
        pane = self._lists[self.pane is self._lists[1]]
        await self._read_marked(pane)
        projects = [one for one in self.ctx.peers if pane.marks.get(one) and not self._reading]
        if pane.lists_tasks and action_id in marked.ACTIONS:
            return projects
        if not (wanted := marked.RULINGS.get(action_id)):
            return []
        subjects = {one: self._subjects_in(pane, one) for one in projects}
        able = [one for one in projects if any(wanted.ruling in its.rulings for its in subjects[one])]
        return able or projects[:1]  # which says why nothing can be done

    async def _act_in_next(self) -> None:
        self._is_next_due = False
        if self._round and self._round[1]:
            action_id, (project, *_) = self._round
            self._before = await _last_action(project)
            with acting_in(project):
                await super().action_act(action_id)

    def _done_in(self, project: AppContext) -> None:
        """An action unmarks only what it has written, so one that is cancelled or refused ends the round."""
        if self._round and self._round[1][:1] == [project]:
            del self._round[1][0]
            self.run_worker(self._go_on(project), group="write")

    async def _go_on(self, project: AppContext) -> None:
        await self._note_written(project)
        self._is_next_due = True
        if self.is_active:  # or its dialog has yet to close
            await self._act_in_next()

    async def _note_written(self, project: AppContext) -> None:
        if (last := await _last_action(project)) and last != self._before:
            self._together[-1].add((project, last.batch))

    async def _clear_all(self, action_id: str) -> None:
        self._together.append(set())
        for project in [one for one in self.ctx.peers if not one.live.problem]:
            self._before = await _last_action(project)
            with acting_in(project):
                await super().action_act(action_id)
            await self._note_written(project)
        cleared = counted(len(self._together[-1]), "project")
        self.ctx.say(f"Cleared what only informs in {cleared}, approving nothing.", named=False)

    async def _undo(self) -> None:
        """Take back the newest action of all, since its row has often gone and the cursor moved on."""
        lasts = {one: last for one in self.ctx.peers if (last := await _last_action(one))}
        newest = max(lasts, key=lambda one: lasts[one].at, default=self.ctx)
        standing = {(one, last.batch) for one, last in lasts.items()}
        groups = ([one for one, _ in group & standing] for group in self._together)
        projects = next((group for group in groups if newest in group), [newest])
        for project in projects:
            await project.undo()
        if len(projects) > 1 and all([await _last_action(one) != lasts[one] for one in projects]):
            newest.say(f"Undone in {counted(len(projects), 'project')}.", named=False)

    async def _read_marked(self, pane: BoardPane) -> None:
        assert isinstance(pane, MergedPane)
        in_inbox = pane.listing is sources.INBOX
        for project, asked in [(one, list(marks.items())) for one, marks in pane.marks.items() if marks]:
            found: Sequence[rulings.Subject] = ()
            if project in self.ctx.peers and not project.live.problem:
                with project.reporting_errors():
                    found = await project.store.run(rulings.subjects, asked, in_inbox=in_inbox)
            self._subjects[pane, project] = found
            for record, kind in set(asked) - {(one.id, one.kind) for one in found}:
                with acting_in(project):
                    if record in pane.marked:
                        pane.toggle_mark(record, kind)
        self._marked[pane] = self._subjects_in(pane, project_acted_in())

    def _subjects_in(self, pane: BoardPane, project: AppContext | None) -> list[rulings.Subject]:
        """What the pane has marked in that project, or with None in all."""
        assert isinstance(pane, MergedPane)
        projects = (one for one, marks in pane.marks.items() if marks and project in (one, None))
        return [subject for one in projects for subject in self._subjects.get((pane, one), ())]

    def _show_hints(self) -> None:
        self._marked[self.pane] = self._subjects_in(self.pane, None)
        with acting_in(None if self.pane.marked else self._just_answered_in()):
            if self.pane.lists_tasks:
                PaneScreen._show_hints(self)
            else:
                super()._show_hints()

    def _just_answered_in(self) -> AppContext | None:
        return next((one for one in self.ctx.peers if one.just_answered), None)

    def _owner_of(self, record: Stored | None) -> AppContext | None:
        return next(filter(None, (pane.owner_of(record) for pane in self._lists)), None)


async def _last_action(project: AppContext) -> undo.LastAction | None:
    with suppress(WaypostError):
        return await project.store.run(undo.last_action)
    return None
