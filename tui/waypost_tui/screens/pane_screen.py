"""Shows a column of lists beside the detail of whatever the cursor is on."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Static

from waypost.operations import rulings, settings
from waypost.records import Stored, Task
from waypost.session import Session
from waypost_tui import keys
from waypost_tui.actions import catalogue, marked
from waypost_tui.context import AppContext, Created
from waypost_tui.drawing.details import kind_of
from waypost_tui.forms import Outcome
from waypost_tui.panes.board_pane import BoardPane
from waypost_tui.panes.detail import DetailPane
from waypost_tui.panes.record_list import RecordList
from waypost_tui.screens.base import KeySections, RecordScreen
from waypost_tui.screens.filtering import FilterScreen
from waypost_tui.screens.heights import FOLDED, shared_heights

_BARS = 2
_FINDING = (keys.MARK, keys.FOLLOW, keys.PAGE)
_LOOKING = (keys.ZOOM, keys.IDS)
_LEAST_WIDTH, _LEAST_HEIGHT = 40, 16


class PaneScreen(RecordScreen, FilterScreen):
    AUTO_FOCUS = "BoardPane"
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.PANES,
        *_FINDING,
        *_LOOKING,
        keys.KEEP_FILTER,
        catalogue.NEW,
    ]

    def __init__(self, ctx: AppContext, title: str, panes: Sequence[BoardPane]) -> None:
        super().__init__(ctx, title)
        self.panes = panes
        self.pane = self.panes[0].add_class("current")
        self.detail = DetailPane(ctx)
        # What each pane has marked, as the store last gave it.
        self._marked: dict[BoardPane, Sequence[rulings.Subject]] = {}

    def compose(self) -> ComposeResult:
        yield from (self.header, self.footer, Vertical(*self.panes, id="panes"), self.detail)

    async def on_mount(self) -> None:
        self.fit(self.app.size.width)
        # Before the first paint, so that it has data in it.
        await self.ctx.live.catch_up(self)

    @property
    def subject(self) -> Stored | None:
        return self.detail.record if self._reading else self.pane.aimed_at

    @property
    def filtered(self) -> BoardPane:
        return self.pane

    def leave_filter(self) -> None:
        self.enter(self.pane)

    async def reload(self) -> None:
        for pane in self.panes:
            await pane.reload()
            await self._read_marked(pane)
        self._share_height()
        await self._show_detail()
        self._show_hints()

    async def reload_trails(self) -> None:
        for pane in self.panes:
            if pane.listing.name == "claims" or (pane.listing.name == "inbox" and self.ctx.live.alerts.stuck):
                await pane.reload()
        if isinstance(self.detail.record, Task):
            await self._show_detail()

    def tick(self) -> None:
        for pane in self.panes:
            pane.tick()
        self.detail.tick()

    async def action_turn_pane(self, step: int) -> None:
        self.enter(self.panes[(self.panes.index(self.pane) + step) % len(self.panes)])

    async def action_turn_tab(self, step: int) -> None:
        self.enter(self.pane if len(self.pane.tabs) > 1 else self.panes[0])
        await self.pane.turn_tab(step)

    def action_scroll_detail(self, rows: int) -> None:
        self.detail.action_move(rows)

    def key_sections(self) -> KeySections:
        first, *rest = super().key_sections().items()
        return dict([first, *rest[:1], ("Marking and following", _FINDING), ("Showing", _LOOKING), *rest[1:]])

    def named_actions(self) -> Sequence[Binding]:
        return (*super().named_actions(), *_FINDING, *_LOOKING)

    def action_zoom(self) -> None:
        self.toggle_class("zoomed")
        for pane in self.panes:
            pane.set_class(self.has_class("zoomed"), "zoomed")
            pane.label_border()
        self._show_hints()

    async def action_show_ids(self) -> None:
        def write(session: Session) -> Outcome:
            shown = session.run(settings.change, "show_ids", not session.run(settings.get, "show_ids"))
            return Outcome("Rows show ids." if shown else "Rows hide ids.")

        await self.ctx.do(write)

    async def action_mark(self) -> None:
        if self._reading:
            self.detail.action_page(1)
        elif self.pane.takes_marks and (record := self.pane.aimed_at):
            self.pane.toggle_mark(record.id, kind_of(record))
            await self._read_marked(self.pane)
            self._show_hints()
            await self.pane.action_move(1)
        else:
            self.ctx.say("There is nothing here that can be marked.", "warning")

    async def action_act(self, action_id: str) -> None:
        pane = self.pane
        if not pane.marked or self._reading:
            await super().action_act(action_id)
        elif pane.lists_tasks and action_id in marked.ACTIONS:
            await marked.perform(self.ctx, action_id, list(pane.marked), pane.clear_marks)
        elif action_id in marked.RULINGS:
            await self._read_marked(pane)
            await marked.rule(self.ctx, action_id, self._marked.get(pane, ()), pane.clear_marks)
        else:
            await super().action_act(action_id)

    async def _read_marked(self, pane: BoardPane) -> None:
        """Read what can be done to the marked records, and unmark those that have ended meanwhile."""
        self._marked[pane] = self._marked.get(pane, ()) if pane.marked else ()
        if not (asked := list(pane.marked.items())):
            return
        with self.ctx.reporting_errors():
            found = await self.ctx.store.run(rulings.subjects, asked, in_inbox=pane.listing.name == "inbox")
            self._marked[pane] = found
            for record, kind in set(asked) - {(one.id, one.kind) for one in found}:
                if record in pane.marked:
                    pane.toggle_mark(record, kind)

    async def action_follow(self) -> None:
        await self._show_detail()
        await super().action_follow()

    async def action_open_page(self) -> None:
        await self._show_detail()
        if record := self.detail.record:
            await self.show_page(record)
        else:
            self.ctx.say("Select a record first.", "warning")

    def on_detail_pane_linked(self) -> None:
        self._show_hints()

    async def action_new(self) -> None:
        await self.action_act(self.pane.listing.new_action)

    async def action_back(self) -> None:
        await self._apply_filter()
        if self.pane.marked and not (self._reading or self._filter_bar):
            self.pane.clear_marks()
            return
        if not (self._reading or self._filter_bar or self.pane.filter):
            if self.has_class("zoomed"):
                self.action_zoom()
            else:
                await super().action_back()
            return
        pane, clears = self.pane, not self._reading
        self.enter(pane)
        if clears and pane.filter:
            await pane.narrow("")

    def on_descendant_focus(self) -> None:
        if isinstance(self.focused, BoardPane):
            self.enter(self.focused)
        elif self.focused is self.detail:
            self._close_filter()
            self.add_class("reading")
            self._show_hints()

    async def on_resize(self, event: events.Resize) -> None:
        width, height = event.size
        self.fit(width)
        self._share_height()
        await self.query("#cramped").remove()
        if width < _LEAST_WIDTH or height < _LEAST_HEIGHT:
            words = f"Waypost needs {_LEAST_WIDTH}×{_LEAST_HEIGHT}; this is {width}×{height}."
            words += f" {self.ctx.own('q')} quits."
            await self.mount(Static(words, id="cramped"))

    @on(RecordList.Changed)
    def follow_cursor(self) -> None:
        if not self.detail.is_on(self._wanted_detail()):
            self.run_worker(self._show_detail(), group="detail")
        self._show_hints()

    async def action_open(self) -> None:
        if self.pane.selected:
            await self.detail.show(self.pane.selected)
            self.add_class("reading")
            self.set_focus(self.detail)

    @on(Created)
    async def select_created(self, event: Created) -> None:
        for pane in dict.fromkeys((self.pane, *self.panes)):
            if await pane.select(event.record_id):
                self.enter(pane)
                return

    @property
    def _reading(self) -> bool:
        return self.has_class("reading")

    @property
    def _hides_detail(self) -> bool:
        return self.has_class("narrow") or self.has_class("zoomed")

    async def _show_detail(self) -> None:
        await self.detail.show(self._wanted_detail())

    def _wanted_detail(self) -> Stored | None:
        # The record being read stays, even if a write takes it off its list.
        return self.detail.record if self._reading else self.pane.selected

    def enter(self, pane: BoardPane) -> None:
        self.pane = pane
        self.remove_class("reading")
        for other in self.panes:
            other.set_class(other is pane, "current")
            other.label_border()
            other.give_up_room()
        self._share_height()
        self.set_focus(pane)
        self._close_filter()
        self.follow_cursor()

    def _share_height(self) -> None:
        rows = [pane.most_rows for pane in self.panes]
        kept = [pane.listing.kept_rows for pane in self.panes]
        shares = shared_heights(self.app.size.height - _BARS, rows, kept, self.panes.index(self.pane))
        for pane, height in zip(self.panes, shares, strict=True):
            pane.styles.height = height
            pane.set_class(height == FOLDED, "folded")
            pane.label_border()

    def _show_hints(self) -> None:
        hints = self.action_hints()
        follow = [self.hint(keys.FOLLOW)] if self.detail.links else []
        if self._reading:
            self.footer.show([*follow, *hints, self.hint(keys.BACK), self.hint(keys.HELP)])
            return
        if self.pane.marked:
            labels = marked.ruling_labels(self._marked.get(self.pane, ()))
            if self.pane.lists_tasks:
                labels |= {id: one.label for id, one in marked.ACTIONS.items() if one.label}
            hints = [self.hint(catalogue.ACTIONS[id].binding, label) for id, label in labels.items()]
            self.footer.show(
                [*hints, self.hint(keys.MARK), self.hint(keys.BACK, "unmark"), self.hint(keys.HELP)]
            )
            return
        hints.insert(min(len(hints), 3) if self.pane.selected else 0, self.hint(catalogue.NEW))
        hints.insert(min(len(hints), 4), self.hint(keys.SEARCH))
        if self.pane.takes_marks and self.pane.selected:
            hints.append(self.hint(keys.MARK))
        hints += follow
        if self._hides_detail and self.pane.selected:
            hints.insert(0, self.hint(keys.OPEN))
        if len(self.pane.tabs) > 1:
            hints.append(self.hint(keys.NEXT_TAB, "next tab"))
        finding = self.hint(keys.BACK, "clear filter") if self.pane.filter else self.hint(keys.FILTER)
        self.footer.show([*hints, self.hint(keys.QUIT), finding, self.hint(keys.HELP)])
