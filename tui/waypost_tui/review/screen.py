"""Lays out the review of one piece of work: what its agent says, what git says, the files and the diff."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget

from waypost import results
from waypost.operations import evidence, queries, supervision
from waypost.records import Checkpoint, Task, Verification
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui import keys
from waypost_tui.context import AppContext
from waypost_tui.dialogs.checklist import open_checklist
from waypost_tui.dialogs.dialog import Dialog
from waypost_tui.dialogs.help import Help
from waypost_tui.drawing.details import describe_review
from waypost_tui.keys import HELP, MOVING, bind
from waypost_tui.panes.bars import Footer, KeyHint, hint_for, scroll_hint
from waypost_tui.panes.text_pane import TextPane
from waypost_tui.review import diff_pane
from waypost_tui.review.diff_pane import DiffPane
from waypost_tui.review.file_tree import FileTree
from waypost_tui.review.source import Choice, Listing

# Carries out a verdict over the review, and calls its second argument if the person goes through with it.
Rule = Callable[[str, Callable[[], None]], Awaitable[None]]

_VERDICTS = {
    "approve": bind(*keys.APPROVE[:2], "rule('approve')", "approve", "Approve, or mark a handoff as read"),
    "send back": bind(*keys.SEND_BACK[:2], "rule('send back')", "send back", keys.SEND_BACK[2]),
    "reassign": bind(*keys.HAND_OFF[:2], "rule('reassign')", "reassign", "Reassign to another agent"),
}
_DIFF = bind(*keys.DIFF[:2], "turn", "diff", "Switch between the summary and the diff")
_CHECK = bind(*keys.CHECK[:2], "check", "criteria", keys.CHECK[2])
_FILES = bind("board.next-pane", "tab", "files", "files", "To the tree of files, and back")
_OPEN = bind("list.open", "enter", "leave_files", "open", "From the tree, go into the file")
_TREE = bind("diff.tree", "F", "tree", "tree", "Hide or show the tree beside the diff")
_BACK = bind("review.back", "escape,q", "back", "back", "Back: out of a selection, a search or the review")
# From these widths the summary, and the tree, have room beside the diff.
_WIDE, _TREE_FROM = 130, 110


class ReviewScreen(Dialog[None]):
    """The part of the review that its features share. `dialog.py` says how to add one."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        *_VERDICTS.values(),
        _DIFF,
        _CHECK,
        _FILES,
        _OPEN,
        _TREE,
        _BACK,
        HELP,
    ]
    HELP_TITLE = "Review"

    def __init__(
        self, ctx: AppContext, work: Task | Checkpoint, task_id: str, rule: Rule, *, at_diff: bool
    ) -> None:
        super().__init__()
        self.ctx, self.work, self.task_id, self.at_diff = ctx, work, task_id, at_diff
        self.verdicts = _verdicts_on(work)
        self.checks: tuple[Verification, ...] = ()
        self.choice = Choice()
        self.summary = TextPane(ctx, "Loading…", id="summary")
        self.diff = DiffPane(ctx)
        self.files = FileTree(self.diff)
        self._rule = rule
        self._footer = Footer(ctx)
        self._diff_asked_for = self._summary_asked_for = self._has_criteria = False
        self._wants_tree: bool | None = None
        self._changed: results.Changes | None = None
        self._status = ""
        self._arrange(at_files=False)

    # What features use and extend

    async def show_diff(self, choice: Choice) -> None:
        """Read and show a diff. `DiffPane.Shown` follows, unless another was chosen meanwhile."""
        self.choice, self._diff_asked_for = choice, True
        listing = await self.ctx.store.read_slowly(lambda session: self.read_diff(session, choice))
        if self.choice is choice:
            self.choice = listing.choice
            self.diff.show(listing)
            if listing.listed.is_partial:
                self.call_after_refresh(lambda: self.run_worker(self._count(listing)))

    def read_diff(self, session: Session, choice: Choice) -> Listing:
        """Read the diff to show for a choice. This runs off the UI thread."""
        return Listing(session, self.task_id, choice)

    async def read_summary(self) -> None:
        store, task, self._summary_asked_for = self.ctx.store, self.task_id, True
        with self.ctx.reporting_errors():
            work = await store.run(supervision.review, task, limit=queries.SHOWN_ON_SCREEN, fresh=False)
            self._has_criteria, self.checks = bool(work.record.acceptance), work.checks
            self.show_hints()
            self.summary.write(describe_review(work, self._changed, self.ctx.now()))
            if any(map(evidence.awaits_git, work.checks)):
                runs = await store.read_slowly(lambda session: session.run(evidence.judged, work.checks))
                self.checks = runs
                self.show_hints()
                self.summary.write(describe_review(replace(work, checks=runs), self._changed, self.ctx.now()))
            if self._changed is None:
                self._changed = await store.read_slowly(
                    lambda session: session.run(supervision.changes, task)
                )
                if work.record.status == "closed" and supervision.is_unmerged(self._changed.landing):
                    self.verdicts = {"send back": "send back"}
                await self.read_summary()

    def hints(self) -> list[KeyHint]:
        """Return the footer's hints after the verdicts. It drops those that do not fit from the right."""
        reassign = [self.hint(_VERDICTS["reassign"])] * ("reassign" in self.verdicts)
        if not self.at_diff:
            criteria = [self.hint(_CHECK)] * self._has_criteria
            return [*reassign, self.hint(_DIFF), *criteria, scroll_hint(self.ctx)]
        if self.focused is self.files:
            return [self.hint(_OPEN), self.hint(_DIFF, "summary")]
        section = self.diff.section
        return [
            *[self.hint(diff_pane.FOLD, "unfold")] * bool(section and section.folded),
            self.hint(_DIFF, "summary"),
            self.hint(_FILES),
            self.hint_pair(diff_pane.PREVIOUS_FILE, diff_pane.NEXT_FILE, "file"),
            self.hint_pair(diff_pane.PREVIOUS_HUNK, diff_pane.NEXT_HUNK, "change"),
        ]

    def hint(self, binding: Binding, label: str | None = None) -> KeyHint:
        return hint_for(self.ctx, binding, label)

    def hint_pair(self, first: Binding, second: Binding, label: str) -> KeyHint:
        """One hint for two keys. A click on it presses the second."""
        hint = self.hint(second, label)
        return hint._replace(shown=f"{self.hint(first).shown} {hint.shown}")

    def show_hints(self) -> None:
        verdicts = [
            self.hint(_VERDICTS[name], said) for name, said in self.verdicts.items() if name != "reassign"
        ]
        last = [self.hint(_VERDICTS["reassign"])] * (self.at_diff and "reassign" in self.verdicts)
        self._footer.show([*verdicts, *self.hints(), *last, self.hint(_BACK), self.hint(HELP)])

    def show_status(self, words: str) -> None:
        """Say something beside the file's name, under the diff."""
        self._status = words
        self._name_file()
        self.show_hints()

    def step_back(self) -> bool:
        """Leave the innermost thing that Escape leaves, and say whether there was one."""
        if self.focused is self.files:
            self.turn_to(self.diff)
            return True
        return self.at_diff and self.diff.clear_selection()

    def turn_to(self, pane: Widget) -> None:
        self.at_diff = pane is not self.summary
        self._arrange(at_files=pane is self.files)
        self.set_focus(pane)
        if (self.at_diff or self.has_class("wide")) and not self._diff_asked_for:
            self._diff_asked_for = True
            self.run_worker(self.show_diff(self.choice))
        if not (self.at_diff or self._summary_asked_for):
            self._summary_asked_for = True
            self.run_worker(self.read_summary())
        self.show_hints()

    # Events and keys

    def compose(self) -> ComposeResult:
        yield from (self.summary, self.files, self.diff, self._footer)

    def on_mount(self) -> None:
        self.summary.border_title = Content(f"Review {one_line(self.task_id, 60)}")
        self.turn_to(self.diff if self.at_diff else self.summary)

    def on_resize(self, event: events.Resize) -> None:
        if self.focused:
            self.turn_to(self.focused)

    def on_descendant_focus(self) -> None:
        if self.focused:
            self.turn_to(self.focused)

    def on_diff_pane_moved(self, event: DiffPane.Moved) -> None:
        self.files.follow(changed=event.changed)
        self._name_file()
        self.show_hints()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "leave_files" or self.focused is self.files

    def action_turn(self) -> None:
        self.turn_to(self.summary if self.at_diff else self.diff)

    def action_files(self) -> None:
        self.turn_to(self.diff if self.focused is self.files else self.files)

    def action_leave_files(self) -> None:
        self.turn_to(self.diff)

    def action_tree(self) -> None:
        self._wants_tree = not self.has_class("with-tree")
        self.turn_to(self.diff)

    def action_back(self) -> None:
        if not self.step_back():
            self.finish(None)

    async def action_check(self) -> None:
        with self.ctx.reporting_errors():
            task = await self.ctx.store.run(queries.task, self.task_id)
            await open_checklist(self.ctx, task, self.read_summary)

    async def action_help(self) -> None:
        sections: dict[str, Sequence[Binding]] = {}
        for kind in reversed(type(self).__mro__):
            if title := vars(kind).get("HELP_TITLE"):
                sections[title] = [*sections.get(title, ()), *vars(kind)["BINDINGS"]]
                sections.setdefault("In the diff", diff_pane.DIFF_KEYS)
        sections["My commands"] = [one for one in keys.command_bindings(self.ctx.commands) if one.key]
        await self.app.push_screen(Help(self.ctx, {**sections, "Moving": MOVING}, symbols=False))

    async def action_rule(self, verdict: str) -> None:
        # Closed work may be unmerged. The store knows, while the summary may still be asking git.
        if verdict in self.verdicts or (
            verdict == "send back" and getattr(self.work, "status", "") == "closed"
        ):
            await self._rule(verdict, self.action_cancel)
        else:
            self.ctx.say("This work has not been submitted or handed off, so it takes no verdict.", "warning")

    def _arrange(self, *, at_files: bool) -> None:
        width = self.ctx.app.size.width
        with_tree = width >= _TREE_FROM if self._wants_tree is None else self._wants_tree
        wanted = {
            "at-diff": self.at_diff,
            "at-files": at_files,
            "wide": width >= _WIDE,
            "with-tree": with_tree,
        }
        for name, applies in wanted.items():
            self.set_class(applies, name, update=self.is_attached)

    async def _count(self, quick: Listing) -> None:
        # On a thread of its own, so that the files near the cursor need not wait for it.
        whole = await self.ctx.store.detached(
            lambda session: Listing(session, self.task_id, quick.choice, quick=False)
        )
        if quick is self.diff.listing:
            await self.diff.complete(whole)

    def _name_file(self) -> None:
        parts = [self._status] if self._status else []
        if section := self.diff.section:
            name = one_line(section.file.path.rpartition("/")[2], 30)
            parts += [name, f"file {self.diff.file_index + 1:,} of {len(self.diff.sections):,}"]
        said = Content(" · ".join(parts))
        if said.markup != (self.diff.border_subtitle or ""):  # setting it repaints the whole pane
            self.diff.border_subtitle = said


def _verdicts_on(work: Task | Checkpoint) -> dict[str, str]:
    """Map each verdict that applies to the footer's word for it."""
    returning = {"send back": "send back", "reassign": "reassign"}
    if isinstance(work, Checkpoint):
        approval = {"handoff": "mark read", "submission": "approve"}.get(work.type)
        return {"approve": approval, **returning} if approval else {}
    if work.status == "review":
        return {"approve": "approve", **returning}
    return returning if work.status == "open" and work.handed_off_by else {}
