"""An edit that the store refused. It stays in front of the person until they choose what becomes of it."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from waypost.errors import Outdated, SecretFound, WaypostError
from waypost.records import Document
from waypost.util.text import one_line
from waypost_tui.desk import Desk
from waypost_tui.dialogs.dialog import Dialog, key_hints, worded
from waypost_tui.dialogs.revisions import RevisionsDialog


class DraftDialog(Dialog[str | None]):
    """Returns "edit", "save", "insist", or None to leave it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("d", "compare", "Compare", id="draft.compare", priority=True),
        Binding("e", "choose('edit')", "Edit the draft", id="draft.edit", priority=True),
        Binding("ctrl+s", "choose('save')", "Save", id="draft.save", priority=True),
        Binding("ctrl+y", "choose('insist')", "Save anyway", id="draft.insist", priority=True),
        Binding("escape", "leave", "Leave it", id="draft.leave", priority=True),
    ]

    def __init__(self, desk: Desk, document: Document, draft: str, refusal: WaypostError) -> None:
        super().__init__(classes="holds-draft")
        self._desk, self._document, self._draft, self._refusal = desk, document, draft, refusal
        # Only then has the store put it in a file.
        self._is_kept = isinstance(refusal, Outdated)
        self._warning = Static("This draft is not saved. Press esc again to discard it.", classes="problem")

    def compose(self) -> ComposeResult:
        save = ("ctrl+s", "save over theirs" if self._is_kept else "try again")
        if isinstance(self._refusal, SecretFound):
            save = ("ctrl+y", "save anyway")
        leave = ("esc", "leave it" if self._is_kept else "discard")
        with self.frame("Not saved"):
            yield Static(one_line(self._document.title, 140), markup=False, classes="subject")
            yield Static(one_line(worded(self._refusal), 800), markup=False)
            yield self._warning
            yield Static(key_hints(("d", "compare"), ("e", "edit the draft"), save, leave), classes="keys")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return parameters != ("insist",) or isinstance(self._refusal, SecretFound)

    async def action_compare(self) -> None:
        await self.app.push_screen(RevisionsDialog(self._desk, self._document, self._draft))

    def action_choose(self, choice: str) -> None:
        self.finish(choice)

    def action_leave(self) -> None:
        if self._is_kept or self._warning.display:
            self.finish(None)
        self._warning.display = True
