"""Says why a draft did not become a plan, and asks what to do with it."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from waypost.util.text import one_line
from waypost_tui.dialogs.dialog import Dialog, Problem, key_line


class PlanDraftDialog(Dialog[str | None]):
    """Returns "edit", "save", "insist", "discard", or None to keep the draft for later."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e,enter", "choose('edit')", "Edit the draft", id="plan-draft.edit", priority=True),
        Binding("ctrl+s", "choose('save')", "Make the plan", id="plan-draft.save", priority=True),
        Binding("ctrl+y", "choose('insist')", "Make it anyway", id="plan-draft.insist", priority=True),
        Binding("x", "discard", "Discard the draft", id="plan-draft.discard", priority=True),
        Binding("escape", "cancel", "Keep it for later", id="plan-draft.keep", priority=True),
    ]

    def __init__(self, why: str, line: int | None, quoted: str, *, is_secret: bool) -> None:
        super().__init__()
        self._why, self._line, self._quoted, self._is_secret = why, line, quoted, is_secret
        self._warning = Problem()

    def compose(self) -> ComposeResult:
        with self.frame("No plan yet"):
            if self._quoted.strip() and not self._is_secret:
                yield Static(f"{self._line} ▏{one_line(self._quoted, 130)}", markup=False, classes="subject")
            yield Static(one_line(self._why, 800), markup=False)
            yield self._warning
            yield key_line(
                ("e", f"edit line {self._line}" if self._line else "edit"),
                ("ctrl+y", "make it anyway") if self._is_secret else ("ctrl+s", "make it as it is"),
                ("x", "discard"),
                ("esc", "keep"),
            )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return parameters != ("insist",) or self._is_secret

    def action_choose(self, choice: str) -> None:
        self.finish(choice)

    def action_discard(self) -> None:
        if self._warning.display:
            self.finish("discard")
        else:
            self._warning.say("That cannot be undone. Press x again to discard the draft.")
