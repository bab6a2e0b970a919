"""Shows everything about one record, and lets the ids in it be followed."""

from dataclasses import replace

from textual import events
from textual.content import Content
from textual.message import Message
from textual.strip import Strip

from waypost.errors import NotFound
from waypost.operations import evidence, supervision
from waypost.records import Stored, Verification
from waypost.results import Detail, TaskDetail
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.context import AppContext
from waypost_tui.drawing import links
from waypost_tui.drawing.details import describe, kind_of, rest
from waypost_tui.live.sources import read_detail
from waypost_tui.panes.text_pane import LongPane


class DetailPane(LongPane):
    class Followed(Message):
        """An id was clicked."""

        def __init__(self, record_id: str) -> None:
            super().__init__()
            self.record_id = record_id

    class Linked(Message):
        """What can be followed from here has changed."""

    def __init__(self, ctx: AppContext) -> None:
        super().__init__(ctx, "Whatever the cursor is on shows here.", id="detail")
        self._wanted: tuple[str, str] | None = None
        self._detail: Detail | None = None
        # The other records that the detail names, in its order.
        self.links: tuple[str, ...] = ()
        self._looked_up: tuple[str, ...] = ()
        self._judged: dict[str, Verification] = {}

    @property
    def record(self) -> Stored | None:
        return self._detail.record if self._detail else None

    def is_on(self, record: Stored | None) -> bool:
        return _identity(record) == self._wanted

    async def show(self, record: Stored | None) -> None:
        wanted = self._wanted = _identity(record)
        with self.ctx.live.reading():
            found = await self.ctx.store.read(lambda session: self._read(session, wanted))
            if wanted != self._wanted:
                return
            if self.record is None or _identity(self.record) != wanted:
                self.scroll_to(y=0, animate=False, immediate=True)
                self.border_title = Content(one_line(record.id if record else "Detail", 60))
            self._detail = found and _with_runs(found, self._judged)
            if found and any(map(evidence.awaits_git, _runs(found))):
                self.run_worker(self._judge(found), group="judge", exclusive=True)
            self.continue_with(rest(found) if found else ())
            self.tick()
            await self._find_links()

    async def _judge(self, found: Detail) -> None:
        """Compare the checks with the work, on the thread that may wait for git."""
        shown = self._detail
        with self.ctx.reporting_errors():
            runs = await self.ctx.store.read_slowly(
                lambda session: session.run(evidence.judged, _runs(found))
            )
            # Kept so that a refresh does not flicker, but never a pass that may have been outdated by then.
            self._judged = {run.id: run for run in runs if run.freshness != "current"}
            if self._detail is shown:
                self._detail = _with_runs(found, {run.id: run for run in runs})
                self.tick()

    def tick(self) -> None:
        self.write(describe(self._detail, self.ctx.now()) if self._detail else self.placeholder)

    def render_line(self, y: int) -> Strip:
        return links.underlined(super().render_line(y), self.links)

    def on_click(self, event: events.Click) -> None:
        inside = event.get_content_offset(self)
        if inside is not None and (link := links.at(self.render_line(inside.y), inside.x, self.links)):
            self.post_message(self.Followed(link))

    async def _find_links(self) -> None:
        words = self._possible_ids()
        if words == self._looked_up:
            return
        with self.ctx.live.reading():
            known = await self.ctx.store.run(supervision.ids_among, words)
            if words == self._possible_ids():
                self._looked_up, self.links = words, known
                self.refresh()
                self.post_message(self.Linked())

    def _possible_ids(self) -> tuple[str, ...]:
        if (shown := self._detail) is None:
            return ()
        # These belong to the record, though their ids may not be printed.
        attached = (*shown.decisions, *shown.questions) if isinstance(shown, TaskDetail) else ()
        task = getattr(shown.record, "task", None)
        words = (task, *links.possible_ids(self.paragraphs), *(record.id for record in attached))
        return tuple(dict.fromkeys(word for word in words if word and word != shown.record.id))

    def _read(self, session: Session, wanted: tuple[str, str] | None) -> Detail | None:
        # A held-down key queues reads for rows that the cursor has already left.
        if wanted is None or wanted != self._wanted:
            return None
        try:
            found = read_detail(session, *wanted)
        except NotFound:
            return None
        rest(found)  # so that a long text is cut up here, off the UI thread
        return found


def _runs(detail: Detail) -> tuple[Verification, ...]:
    if isinstance(detail.record, Verification):
        return (detail.record,)
    return detail.checks if isinstance(detail, TaskDetail) else ()


def _with_runs(detail: Detail, judged: dict[str, Verification]) -> Detail:
    """The detail, with these in place of the runs that git had not been asked about."""
    runs = tuple(judged.get(run.id, run) if evidence.awaits_git(run) else run for run in _runs(detail))
    if runs == _runs(detail):
        return detail
    return replace(detail, checks=runs) if isinstance(detail, TaskDetail) else replace(detail, record=runs[0])


def _identity(record: Stored | None) -> tuple[str, str] | None:
    return (record.id, kind_of(record)) if record else None
