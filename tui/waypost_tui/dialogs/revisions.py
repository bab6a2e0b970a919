"""Compares a document's revisions, and keeps a refused edit until the person decides on it."""

from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from waypost.errors import NotFound, Outdated, SecretFound, WaypostError
from waypost.operations import documents
from waypost.records import Document
from waypost.render.spans import byline
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.context import AppContext
from waypost_tui.dialogs.dialog import Dialog, key_line
from waypost_tui.dialogs.help import Help
from waypost_tui.drawing.parts import Part
from waypost_tui.drawing.side_by_side import captions, changes
from waypost_tui.keys import HELP, MOVING, bind
from waypost_tui.panes.bars import Footer, KeyHint, hint_for, scroll_hint
from waypost_tui.panes.text_pane import LongPane

_KEYS = (
    bind("revisions.older", "left_square_bracket", "step(-1, -1)", "older", "Previous change"),
    bind("revisions.newer", "right_square_bracket", "step(1, 1)", "newer", "Next change"),
    bind("revisions.widen", "left_curly_bracket", "step(-1, 0)", "from", "Compare with an older revision"),
    bind("revisions.narrow", "right_curly_bracket", "step(1, 0)", "from", "Compare with a newer revision"),
    bind("revisions.back", "escape,q,d", "cancel", "back", "Back"),
    HELP,
)


class _Version(NamedTuple):
    """Names a stored revision by its `number`, or else holds the `text` itself."""

    caption: str
    number: int | None = None
    text: str = ""


class RevisionsDialog(Dialog[None]):
    """Compares two revisions, starting with the latest change. A `draft` counts as the latest."""

    AUTO_FOCUS = "LongPane"
    BINDINGS: ClassVar[list[BindingType]] = [*_KEYS]

    def __init__(self, ctx: AppContext, document: Document, draft: str | None = None) -> None:
        super().__init__()
        self._ctx, self._document, self._draft = ctx, document, draft
        self._pane = LongPane(ctx, "Comparing…", id="revisions")
        self._footer = Footer(ctx)
        self._versions: list[_Version] = []
        self._pair = (0, 0)

    def compose(self) -> ComposeResult:
        yield from (self._pane, self._footer)

    def on_mount(self) -> None:
        self._pane.border_title = Content(f"Revisions of {one_line(self._document.title, 60)}")
        self._footer.show(
            [
                KeyHint("left_square_bracket", "[", "older"),
                KeyHint("right_square_bracket", "]", "newer"),
                KeyHint("left_curly_bracket", "{ }", "move only the old side"),
                scroll_hint(self._ctx),
                KeyHint("escape", "esc", "back"),
                hint_for(self._ctx, HELP),
            ]
        )
        self.run_worker(self._show())

    def action_step(self, old_step: int, new_step: int) -> None:
        old, new = self._pair[0] + old_step, self._pair[1] + new_step
        old = new - 1 if new_step else old
        if 0 <= old < new < len(self._versions):
            self._pair = old, new
            self.run_worker(self._show(), exclusive=True)

    async def action_help(self) -> None:
        await self.app.push_screen(Help(self._ctx, {"Revisions": _KEYS, "Moving": MOVING}, symbols=False))

    async def _show(self) -> None:
        store = self._ctx.store
        with self._ctx.reporting_errors():
            if not self._versions:
                self._versions = await store.read_slowly(self._list_versions)
                self._pair = max(len(self._versions) - 2, 0), len(self._versions) - 1
            old, new = (self._versions[index] for index in self._pair)
            parts = await store.read_slowly(lambda session: self._compare(session, old, new))
            self._pane.scroll_to(y=0, animate=False, immediate=True)
            self._pane.write(())
            self._pane.continue_with((captions(old.caption, new.caption), *parts))
            place = f"{self._pair[1]} of {len(self._versions) - 1}"
            self._pane.border_subtitle = place if parts else f"They are the same · {place}"

    def _list_versions(self, session: Session) -> list[_Version]:
        versions = [_Version("Nothing yet")]
        for one in session.run(documents.revisions, self._document.id):
            facts = (
                f"Revision {one.number}",
                (one.commit or "")[:8],
                byline(one.author, one.at, session.now())[0],
            )
            versions.append(_Version(" · ".join(filter(None, facts)), one.number))
        if self._draft is not None:
            versions.append(_Version("Your draft", text=self._draft))
        elif self._document.file:
            try:
                now = session.run(documents.read, self._document.id, fresh=False).text
            except NotFound:  # its commits can still be read
                return versions
            if now != self._text(session, versions[-1]):
                versions.append(_Version("Not committed", text=now))
        return versions

    def _compare(self, session: Session, old: _Version, new: _Version) -> tuple[Part, ...]:
        return changes(self._text(session, old), self._text(session, new))

    def _text(self, session: Session, version: _Version) -> str:
        if version.number is None:
            return version.text
        return session.run(documents.read, self._document.id, version.number, fresh=False).text


class DraftDialog(Dialog[str | None]):
    """Says why an edit was refused, and returns "edit", "save", "insist", or None to leave it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("d", "compare", "Compare", id="draft.compare", priority=True),
        Binding("e", "choose('edit')", "Edit the draft", id="draft.edit", priority=True),
        Binding("ctrl+s", "choose('save')", "Save", id="draft.save", priority=True),
        Binding("ctrl+y", "choose('insist')", "Save anyway", id="draft.insist", priority=True),
        Binding("escape", "leave", "Leave it", id="draft.leave", priority=True),
    ]

    def __init__(self, ctx: AppContext, document: Document, draft: str, refusal: WaypostError) -> None:
        super().__init__(classes="holds-draft")
        self._ctx, self._document, self._draft, self._refusal = ctx, document, draft, refusal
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
            yield Static(one_line(self._refusal.message, 800), markup=False)
            yield self._warning
            yield key_line(("d", "compare"), ("e", "edit the draft"), save, leave)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return parameters != ("insist",) or isinstance(self._refusal, SecretFound)

    async def action_compare(self) -> None:
        await self.app.push_screen(RevisionsDialog(self._ctx, self._document, self._draft))

    def action_choose(self, choice: str) -> None:
        self.finish(choice)

    def action_leave(self) -> None:
        if self._is_kept or self._warning.display:
            self.finish(None)
        self._warning.display = True
