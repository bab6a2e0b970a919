"""The review's keys for files and commits: viewed marks, the editor, copying, and one commit at a time."""

import asyncio
import os
from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from waypost.operations import diffs
from waypost.util.text import counted, printable
from waypost_tui import keys
from waypost_tui.keys import bind
from waypost_tui.panes.bars import KeyHint
from waypost_tui.review.rows import Section, name_shown
from waypost_tui.review.screen import ReviewScreen
from waypost_tui.review.source import Choice
from waypost_tui.terminal import copy_locally, edit_file, hold_keys_for, in_terminal

_VIEWED = bind(keys.MARK.id or "", keys.MARK.key, "viewed", "viewed", "Mark the file as viewed, or not")
_EDIT = bind("record.edit", "e", "edit", "edit", "Open the file in your editor, at this line")
_NEXT = bind(
    "diff.next-commit",
    "greater_than_sign",
    "commit(1)",
    "commit",
    "Next commit; after the last, the whole diff",
)
_PREVIOUS = bind("diff.previous-commit", "less_than_sign", "commit(-1)", "commit", "Previous commit")


class Files(ReviewScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        _VIEWED,
        _EDIT,
        _NEXT,
        _PREVIOUS,
        bind("record.copy-id", "y", "copy(False)", "copy", "Copy the path and line number"),
        bind("record.copy", "Y", "copy(True)", "copy lines", "Copy the line, or the selected lines"),
    ]
    HELP_TITLE = "Files and commits"

    def hints(self) -> list[KeyHint]:
        hints, listing = super().hints(), self.diff.listing
        if not (self.at_diff and listing):
            return hints
        commits = [self.hint_pair(_PREVIOUS, _NEXT, "commit")] * (len(listing.listed.commits) > 1)
        if self.choice.commit:
            hints, commits = commits + hints, []
        return [*hints, self.hint(_VIEWED), *commits, self.hint(_EDIT)] if listing.files else hints + commits

    async def action_viewed(self) -> None:
        if self.at_diff and (section := self.diff.section):
            await hold_keys_for(self, self._mark(section, not section.viewed))

    async def action_commit(self, step: int) -> None:
        self.turn_to(self.diff)
        if listing := self.diff.listing:
            ring = [None, *(commit.id for commit in reversed(listing.listed.commits))]
            if len(ring) == 1 and not self.choice.commit:
                self.ctx.say("This work has no commits.")
                return
            at = ring.index(self.choice.commit) if self.choice.commit in ring else 0
            await hold_keys_for(self, self.show_diff(Choice(ring[(at + step) % len(ring)])))

    async def action_edit(self) -> None:
        section, place = self.diff.section, self.diff.place
        if not (self.at_diff and section and place):
            return
        number = self.diff.line_on_disk
        with self.ctx.reporting_errors():
            path = await self.ctx.store.read_slowly(
                lambda session: session.run(diffs.path_on_disk, self.task_id, section.file)
            )
            before = stamp(path)
            in_terminal(self.app, partial(edit_file, path, number))
            if stamp(path) != before:
                await self.show_diff(self.choice)
                await self.diff.go_to(place.path, number)

    async def action_copy(self, lines: bool) -> None:
        if not (self.at_diff and (place := self.diff.place)):
            return
        where = name_shown(place.path) + (f":{place.line}" if place.line else "")
        where += f"-{place.end}" if place.end != place.line else ""
        if lines and (place.block or not place.line):
            self.ctx.say("The cursor is not on a line of code.", "warning")
            return
        text = printable(place.text) if lines else where
        self.app.copy_to_clipboard(text)
        self.ctx.say("Copied " + (counted(text.count("\n") + 1, "line") if lines else where))
        if not self.app.is_headless:
            await asyncio.to_thread(copy_locally, text)

    async def _mark(self, section: Section, viewed: bool) -> None:
        """A viewed file folds, and the cursor goes on to the next that is not."""
        diff = self.diff
        if section.file.added is None and diff.listing and diff.listing.listed.is_partial:
            self.ctx.say("This file is still being counted. Try again in a moment.", "warning")
            return
        with self.ctx.reporting_errors():
            file = await self.ctx.store.write(
                lambda session: session.run(diffs.mark_viewed, self.task_id, section.file, viewed)
            )
            with diff.keeping_place():
                section.change(file=file, folded=viewed)
            if viewed and section is diff.section:
                order = (*range(diff.file_index, len(diff.sections)), *range(diff.file_index))
                if (following := next((at for at in order if not diff.sections[at].viewed), None)) is None:
                    self.ctx.say("Every file is viewed.")
                else:
                    await diff.show_file(following)


def stamp(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None
