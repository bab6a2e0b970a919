"""Searches the lines of every file in the diff, as the person types."""

import re
from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Static

from waypost.util.text import one_line
from waypost_tui.dialogs.dialog import Dialog
from waypost_tui.keys import FILTER, bind
from waypost_tui.panes.bars import KeyHint
from waypost_tui.review.rows import Line, Section
from waypost_tui.review.screen import ReviewScreen
from waypost_tui.terminal import hold_keys_for, typed_into

_FIND = bind(FILTER.id or "", FILTER.key, "find", "search", "Search the lines of every file")
_NEXT = bind("diff.next-match", "n", "match(1)", "next match", "Next match")
_PREVIOUS = bind("diff.previous-match", "N", "match(-1)", "previous match", "Previous match")


class SearchBar(Dialog[str | None]):
    """Takes the footer's place. It is a dialog so that no letter typed into it acts on the review."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "keep", "Keep the search", id="diff.keep-search", priority=True),
        Binding("escape", "cancel", "Clear the search", id="diff.clear-search", priority=True),
    ]

    def __init__(self, typed: Callable[[str], object]) -> None:
        super().__init__()
        self._typed = typed
        self._words = Input(placeholder="Search every file · enter keeps it · esc goes back", compact=True)
        self._words.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield Horizontal(Static(" /"), self._words)

    def on_mount(self) -> None:
        self.set_focus(self._words)

    def on_input_changed(self) -> None:
        if self.is_active:
            self._typed(self._words.value)

    async def action_keep(self) -> None:
        await typed_into(self._words)
        self.finish(self._words.value)


class Searching(ReviewScreen):
    BINDINGS: ClassVar[list[BindingType]] = [_FIND, _NEXT, _PREVIOUS]
    HELP_TITLE = "Searching"

    _words = ""
    # Counts the searches begun, so that one which is still reading files can tell that it is outdated.
    _turn = 0

    def hints(self) -> list[KeyHint]:
        if not self.at_diff:
            return super().hints()
        if self._words:
            return [self.hint_pair(_NEXT, _PREVIOUS, "match"), *super().hints()]
        return [*super().hints(), self.hint(_FIND)]

    def step_back(self) -> bool:
        if super().step_back():
            return True
        was_searching = self.at_diff and bool(self._words)
        if was_searching:
            self._seek("")
        return was_searching

    def on_diff_pane_shown(self) -> None:
        self._seek("")

    async def action_find(self) -> None:
        self.turn_to(self.diff)
        go_back = self.diff.bookmark()

        def typed(words: str | None) -> None:
            if (words or "") != self._words:
                go_back()
                self._seek(words or "")
                self.run_worker(self._search(self._turn, 0))

        await self.app.push_screen(SearchBar(typed), typed)

    async def action_match(self, step: int) -> None:
        if self._words and self.at_diff:
            self._turn += 1
            await hold_keys_for(self, self._search(self._turn, step))

    def _seek(self, words: str) -> None:
        """Mark these words, in any case unless they hold a capital."""
        self._turn, self._words = self._turn + 1, words
        flags = re.IGNORECASE if words == words.lower() else re.NOFLAG
        self.diff.mark_matches(re.compile(re.escape(words), flags) if words else None)
        self.show_status("")

    async def _search(self, turn: int, step: int) -> None:
        """Go to the next match, or with no `step` to the first from the cursor on. Then count them all."""
        diff, sought = self.diff, self.diff.sought
        if sought is None or not diff.sections:
            return
        sections, start, here = diff.sections, diff.file_index, diff.line_order
        label, way = f"“{one_line(self._words, 20)}”", step or 1
        found: tuple[Section, Line] | None = None
        # The cursor's file comes twice: first what lies beyond the cursor, and last the rest.
        for distance in range(len(sections) + 1):
            section = sections[(start + way * distance) % len(sections)]
            if section.body is None:
                self.show_status(f"{label} searching file {distance:,} of {len(sections):,}")
                await diff.load(section)
            if turn != self._turn:
                return
            lines = section.matches(sought)[::way]
            if distance == 0:
                lines = [line for line in lines if (line.order - here) * way >= abs(step)]
            if lines and not found:
                found = section, lines[0]
                diff.show_line(*found)
        every = [line for section in sections for line in section.matches(sought)]
        if found:
            place = next((at for at, line in enumerate(every, 1) if line is found[1]), 1)
            self.show_status(f"{label} {place:,} of {len(every):,}")
        else:
            self.show_status(f"{label} no match")
