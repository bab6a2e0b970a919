"""Shows the review's comments under their lines, with the keys that write and settle them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import ClassVar

from textual.binding import BindingType

from waypost.operations import comments
from waypost.records import Comment
from waypost.render.comments import MARKS, quoted, replied, state_facts
from waypost.render.spans import dotted
from waypost.results.diffs import Span as DiffSpan
from waypost.session import Session
from waypost.util.text import counted, one_line, printable
from waypost_tui.dialogs.form import FormDialog
from waypost_tui.dialogs.prompts import Confirm
from waypost_tui.drawing.spans import Paragraph, Role, Span, Spans
from waypost_tui.forms import Form, Outcome, outcome
from waypost_tui.keys import bind
from waypost_tui.panes.bars import KeyHint
from waypost_tui.review import comment_forms
from waypost_tui.review.rows import Block, Side
from waypost_tui.review.screen import ReviewScreen
from waypost_tui.terminal import hold_keys_for

_COMMENT = bind(
    "task.note", "m", "comment", "comment", "Comment on the lines or the file; edit a draft; answer a comment"
)
_NEXT = bind("diff.next-comment", "right_parenthesis", "turn_comment(1)", "comment", "Next comment")
_PREVIOUS = bind(
    "diff.previous-comment", "left_parenthesis", "turn_comment(-1)", "comment", "Previous comment"
)
_END = bind("record.end", "x", "end_comment", "resolve", "Delete a draft; resolve or reopen a comment")
_DECIDE = bind("task.decide", "D", "make_rule(False)", "decision", "Make the comment a decision on its file")
_INVARIANT = bind("memory.promote", "I", "make_rule(True)", "invariant", "Make it an invariant on its file")
_UNDO = bind("app.undo", "u", "undo", "undo", "Undo my last action")
_ENDINGS = {"draft": "delete", "open": "resolve", "resolved": "reopen"}
_MOST_LINES = 40


class Commenting(ReviewScreen):
    BINDINGS: ClassVar[list[BindingType]] = [_COMMENT, _NEXT, _PREVIOUS, _END, _DECIDE, _INVARIANT, _UNDO]
    HELP_TITLE = "Comments"

    _comments: Sequence[Comment] = ()
    _drafted_last = False

    def hints(self) -> list[KeyHint]:
        if not (self.at_diff and self.diff.section) or self.focused is self.files:
            return super().hints()
        turn = [self.hint_pair(_PREVIOUS, _NEXT, "comments")] * bool(self._comments)
        if one := self._under_cursor():
            write = self.hint(_COMMENT, "edit" if one.status == "draft" else "answer")
            own = [write, self.hint(_END, _ENDINGS[one.status]), self.hint(_DECIDE), self.hint(_INVARIANT)]
            return [*own, *turn, *super().hints()]
        first, *rest = super().hints()
        return [self.hint(_COMMENT), first, *turn, *rest]

    def on_diff_pane_shown(self) -> None:
        self.run_worker(self._read_comments())

    async def action_comment(self) -> None:
        place = self.diff.place
        if not (self.at_diff and place):
            self.ctx.say(
                f"A comment goes on a line or a file of the diff. {self.ctx.own('d')} shows it.", "warning"
            )
        elif one := self._under_cursor():
            await self._ask(
                comment_forms.editing(one) if one.status == "draft" else comment_forms.answering(one)
            )
        else:
            await self._ask(comment_forms.drafting(self.task_id, place, self._span()))

    async def action_turn_comment(self, step: int) -> None:
        self.turn_to(self.diff)
        if not await self.diff.go_to_block({one.id for one in self._comments}, step):
            self.ctx.say(f"This diff has no comments. {self.ctx.own('m')} writes one.")

    async def action_end_comment(self) -> None:
        if (one := self._chosen()) is None:
            return

        def end(session: Session) -> Outcome:
            if one.status == "draft":
                session.run(comments.delete_draft, one.id)
                return Outcome("Deleted the draft.")
            reply = session.ask(comments.reply, one.id, resolve=one.status == "open")
            return outcome(f"The comment is {reply.value.status}.", reply)

        async def answered(agreed: bool | None) -> None:
            if agreed:
                self._drafted_last = one.status == "draft"
                await self.ctx.do(end)
                await hold_keys_for(self, self._read_comments())

        if one.status == "draft":
            asked = Confirm(
                "Delete the draft", f"{one.place}: {one.text}", "This cannot be undone.", "delete"
            )
            await self.app.push_screen(asked, answered)
        else:
            await answered(True)

    async def action_make_rule(self, is_invariant: bool) -> None:
        if one := self._chosen():
            await self._ask((comment_forms.as_invariant if is_invariant else comment_forms.as_decision)(one))

    async def action_undo(self) -> None:
        if self._drafted_last:  # undo would reach past the draft, to something else
            self.ctx.say("Undo does not apply to drafts. Edit or delete the draft instead.", "warning")
        else:
            await self.ctx.undo()
            await hold_keys_for(self, self._read_comments())

    async def _ask(self, form: Form) -> None:
        async def saved(result: Outcome | None) -> None:
            if result:
                self._drafted_last = not result.undoable
                self.diff.clear_selection()
                await hold_keys_for(self, self._read_comments())
                await self.ctx.report(result)

        await self.app.push_screen(FormDialog(form, self.ctx.store), saved)

    def _span(self) -> DiffSpan | None:
        return self.diff.listing.listed.span if self.diff.listing else None

    def _under_cursor(self) -> Comment | None:
        block = self.diff.row.block if self.diff.row else None
        return next((one for one in self._comments if one.id == block.key), None) if block else None

    def _chosen(self) -> Comment | None:
        """The comment under the cursor, or else the last one on the cursor's line. If none, it warns."""
        place = self.diff.place
        here = (
            one
            for one in reversed(self._comments)
            if place
            and (one.path, one.old_side) == (place.path, place.side == "old")
            and (one.line or 0) <= (place.end or 0) <= (one.end_line or 0)
        )
        found = (self._under_cursor() or next(here, None)) if self.at_diff else None
        if found is None:
            self.ctx.say(f"There is no comment here. {self.ctx.own('m')} in the diff writes one.", "warning")
        return found

    async def _read_comments(self) -> None:
        listing, span = self.diff.listing, self._span()
        with self.ctx.reporting_errors():
            found = await self.ctx.store.read_slowly(
                lambda session: session.run(comments.in_diff, self.task_id, span)
            )
            if listing and listing is self.diff.listing and (found or self._comments):
                if self._comments and self._summary_asked_for:  # the summary lists them too
                    self.run_worker(self.read_summary())
                self._comments = found
                self.diff.set_blocks("comments", self._blocks())
                self.diff.set_badges("comments", _badges(found))

    def _blocks(self) -> Iterator[Block]:
        """A comment that still counts, on a file that this diff lacks, stands at the top."""
        files, now = [one.file for one in self.diff.sections], self.ctx.now()
        paths = {one.old_path: one.path for one in files} | {one.path: one.path for one in files}
        for one in self._comments:
            if one.path in paths:
                # Old lines that are not found are another diff's, so their numbers mean nothing here.
                line = None if one.old_side and one.changed else one.end_line
                name = _lines_name(one)
                side: Side = "old" if one.old_side else "new"
                # Since a review, the code that a comment asked to change is the removed line above it.
                quotes = one.changed and not (self.choice.since_review and one.status == "resolved")
                yield Block(paths[one.path], [*_drawn(one, name, now, with_code=quotes)], line, side, one.id)
            elif files and one.status != "resolved" and not self.choice.commit:
                yield Block(files[0].path, [*_drawn(one, one.place, now, with_code=True)], key=one.id)


def _lines_name(one: Comment) -> str:
    if one.line is None:
        return "this file"
    lines = f"line {one.line}" if one.end_line == one.line else f"lines {one.line}-{one.end_line}"
    return "old " * one.old_side + lines


def _drawn(one: Comment, name: str, now: datetime, *, with_code: bool) -> Iterator[Paragraph]:
    mark, role = MARKS[one.status]
    lead: Spans = (("    ▌ ", role),)
    plain: Role = "muted" if one.status == "resolved" else "plain"
    state, *facts = state_facts(one, now)
    yield Paragraph(dotted((f"{mark} {state[0]}", role), (one_line(name), "muted"), *facts), lead, True)
    for code in quoted(one) if with_code else ():
        yield Paragraph(((code, "muted"),), (*lead, ("> ", "muted")), True)
    texts = [("", one.text), *((f"↳ {replied(reply)}", reply.text) for reply in one.replies)]
    for who, text in texts:
        lines = printable(text).expandtabs(4).split("\n")
        rest = [f"… {counted(len(lines) - _MOST_LINES, 'more line')}"] * (len(lines) > _MOST_LINES)
        for at, line in enumerate(lines[:_MOST_LINES] + rest):
            yield Paragraph(((who * (not at), "accent"), (line, plain)), lead, True)


def _badges(found: Sequence[Comment]) -> dict[str, Span]:
    """Each file's count of drafts and of open comments, or if it has neither, of resolved ones."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for one in found:
        counts[one.path][one.status] += 1
    badges = {}
    for path, count in counts.items():
        shown = [status for status in ("open", "draft") if count[status]] or ["resolved"]
        badges[path] = (" ".join(f"{MARKS[one][0]}{count[one]}" for one in shown), MARKS[shown[0]][1])
    return badges
