"""Shows one piece of work for review: what its agent says, what git says, and the diff."""

from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from waypost import results
from waypost.errors import WaypostError
from waypost.operations import queries, supervision
from waypost.records import Checkpoint, Task
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui import keys
from waypost_tui.context import AppContext
from waypost_tui.dialogs.checklist import open_checklist
from waypost_tui.dialogs.dialog import Dialog
from waypost_tui.dialogs.help import Help
from waypost_tui.drawing.details import describe_review
from waypost_tui.drawing.diffs import DiffLines, diff_lines
from waypost_tui.keys import HELP, MOVING, bind
from waypost_tui.panes.bars import Footer, KeyHint, hint_for, scroll_hint
from waypost_tui.panes.diff_pane import DIFF_KEYS, DiffPane
from waypost_tui.panes.text_pane import TextPane

_VERDICTS = {
    "approve": bind(*keys.APPROVE[:2], "rule('approve')", "approve", "Approve, or mark a handoff as read"),
    "send back": bind(*keys.SEND_BACK[:2], "rule('send back')", "send back", keys.SEND_BACK[2]),
    "reassign": bind(*keys.HAND_OFF[:2], "rule('reassign')", "reassign", "Reassign to another agent"),
}
_DIFF = bind(*keys.DIFF[:2], "turn", "diff", "Switch between the summary and the diff")
_CHECK = bind(*keys.CHECK[:2], "check", "criteria", keys.CHECK[2])
_BACK = bind("review.back", "escape,q", "rule(None)", "back", "Back")
_KEYS = (*_VERDICTS.values(), _DIFF, _CHECK, _BACK, HELP)
# From this width the summary and the diff lie side by side.
_WIDE = 130


class ReviewDialog(Dialog[str | None]):
    """Shows the work, and returns the person's verdict for the caller to carry out."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [*_KEYS]

    def __init__(self, ctx: AppContext, work: Task | Checkpoint, task_id: str, *, at_diff: bool) -> None:
        super().__init__()
        self._ctx, self._task_id, self._at_diff = ctx, task_id, at_diff
        self._verdicts = _verdicts_on(work)
        self._summary = TextPane(ctx, "Loading…", id="summary")
        self._diff = DiffPane(ctx)
        self._footer = Footer(ctx)
        self._hint = partial(hint_for, ctx)
        self._diff_asked_for = self._has_criteria = False
        self._changed: results.Changes | None = None

    def compose(self) -> ComposeResult:
        yield from (self._summary, self._diff, self._footer)

    def on_mount(self) -> None:
        self._summary.border_title = Content(f"Review {one_line(self._task_id, 60)}")
        self.set_class(self.app.size.width >= _WIDE, "wide")
        self._show()
        self.run_worker(self._read_summary())

    def on_resize(self, event: events.Resize) -> None:
        if self.has_class("wide") != (event.size.width >= _WIDE):
            self.toggle_class("wide")
            self._show()

    def on_descendant_focus(self) -> None:
        if self.focused and self._at_diff != (self.focused is self._diff):
            self.action_turn()

    def action_turn(self) -> None:
        self._at_diff = not self._at_diff
        self._show()

    async def action_check(self) -> None:
        with self._ctx.reporting_errors():
            task = await self._ctx.store.run(queries.task, self._task_id)
            await open_checklist(self._ctx, task, self._read_summary)

    async def action_help(self) -> None:
        sections = {"Review": _KEYS, "In the diff": DIFF_KEYS, "Moving": MOVING}
        await self.app.push_screen(Help(self._ctx, sections, symbols=False))

    def action_rule(self, verdict: str | None) -> None:
        if verdict is None or verdict in self._verdicts:
            self.finish(verdict)
        else:
            self._ctx.say(
                "This work has not been submitted or handed off, so it takes no verdict.", "warning"
            )

    def _show(self) -> None:
        self.set_class(self._at_diff, "at-diff")
        self.set_focus(self._diff if self._at_diff else self._summary)
        if (self._at_diff or self.has_class("wide")) and not self._diff_asked_for:
            self._diff_asked_for = True
            self.run_worker(self._read_diff())
        hints = [self._hint(_VERDICTS[name], said) for name, said in self._verdicts.items()]
        if self._has_criteria and not self._at_diff:
            hints.append(self._hint(_CHECK, "criteria"))
        if self._at_diff:
            hints += [KeyHint("right_square_bracket", "]", "next file"), KeyHint("right", "←→", "pan")]
        turn = self._hint(_DIFF, "summary" if self._at_diff else "diff")
        # The footer drops hints from the right, and the way to the diff matters more than scrolling.
        hints.insert(len(self._verdicts), turn)
        self._footer.show([*hints, scroll_hint(self._ctx), self._hint(_BACK), self._hint(HELP)])

    async def _read_summary(self) -> None:
        store, task = self._ctx.store, self._task_id
        with self._ctx.reporting_errors():
            work = await store.run(supervision.review, task, limit=queries.SHOWN_ON_SCREEN, fresh=False)
            self._has_criteria = bool(work.record.acceptance)
            self._show()
            self._summary.write(describe_review(work, self._changed, self._ctx.now()))
            if self._changed is None:
                self._changed = await store.read_slowly(
                    lambda session: session.run(supervision.changes, task)
                )
                await self._read_summary()

    async def _read_diff(self) -> None:
        def read(session: Session) -> DiffLines:
            try:
                return diff_lines(session.run(supervision.diff, self._task_id))
            except WaypostError as error:
                return diff_lines(results.Diff(remarks=(error.message,)))

        self._diff.show(await self._ctx.store.read_slowly(read))


def _verdicts_on(work: Task | Checkpoint) -> dict[str, str]:
    """Map each verdict that applies to the footer's word for it."""
    returning = {"send back": "send back", "reassign": "reassign"}
    if isinstance(work, Checkpoint):
        approval = {"handoff": "mark read", "submission": "approve"}.get(work.type)
        return {"approve": approval, **returning} if approval else {}
    if work.status == "review":
        return {"approve": "approve", **returning}
    return returning if work.status == "open" and work.handed_off_by else {}
