"""What panes and actions share: the store, the palette, and ways to ask and tell the person."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime

from textual.app import App
from textual.binding import Binding
from textual.message import Message
from textual.notifications import SeverityLevel

from waypost.errors import WaypostError
from waypost.records import Task
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.dialogs.questions import Form, Outcome
from waypost_tui.drawing.palette import Palette
from waypost_tui.drawing.spans import Spans
from waypost_tui.live.link import StoreLink
from waypost_tui.live.refresh import Live
from waypost_tui.live.syncer import Syncer
from waypost_tui.terminal.type_ahead import hold_keys_for

Change = Callable[[Session], Outcome]

_LETTERS_A_SECOND = 20
_KEY_IN_TIP = re.compile(r"\{(\w+)\}")


class Created(Message):
    """Sent to the screen when the person has made a record that the cursor should go to."""

    def __init__(self, record_id: str) -> None:
        super().__init__()
        self.record_id = record_id


class Desk:
    def __init__(
        self, app: App[int], session: Session, notice: str | None, keymap: Mapping[str, str]
    ) -> None:
        self._keymap = keymap
        self._instead_of = _replacements(keymap) if keymap else {}
        self.app = app
        self.notice = notice
        self.project = session.project
        self.me = session.caller.name
        self.link = StoreLink(session)
        self.syncer = Syncer(self)
        self.live: Live = Live(app, self.link, self.syncer.start_if_due)
        self.palette = Palette(app.get_css_variables(), app.console)
        # The question that the person's last write answered.
        self.just_answered: str | None = None

    def now(self) -> datetime:
        return self.link.session.now()

    def keys_for(self, binding: Binding) -> list[str]:
        """The person's own keys, if they remapped these."""
        return self._keymap.get(binding.id or "", binding.key).split(",")

    def key_shown(self, key: str) -> str:
        return key if "+" in key or key == "enter" else self.app.get_key_display(Binding(key, ""))

    def own(self, default: str) -> str:
        """How to name the key that now does what `default` does unless remapped."""
        return self.key_shown(self._instead_of.get(default, default))

    def tip(self, words: str) -> Spans:
        """Our own words, never stored text, with each default key in braces: `{n} makes a task`."""
        parts = enumerate(_KEY_IN_TIP.split(words))
        return tuple((self.own(part), "heading") if place % 2 else (part, "muted") for place, part in parts)

    def say(self, message: str, severity: SeverityLevel = "information") -> None:
        # One toast at a time: a stack of them would cover the rows being worked on.
        self.app.clear_notifications()
        seconds = max(3 if severity == "information" else 8, len(message) / _LETTERS_A_SECOND)
        self.app.notify(one_line(message, 600), severity=severity, timeout=seconds, markup=False)

    async def do(self, change: Change) -> None:
        """Write at once, and report the result or the refusal."""
        await hold_keys_for(self.app, self._write(change))

    async def ask(self, form: Form) -> None:
        from waypost_tui.dialogs.form import FormDialog

        await self.app.push_screen(FormDialog(form, self.link), self.report)

    def declines_closed(self, task: Task) -> bool:
        """Spares the person a form that the store is sure to refuse."""
        if task.status == "closed":
            self.say(f"That task is closed. {self.own('x')} reopens it.", "warning")
        return task.status == "closed"

    async def confirm(self, title: str, subject: str, consequence: str, verb: str, change: Change) -> None:
        from waypost_tui.dialogs.confirm import Confirm

        async def answered(agreed: bool | None) -> None:
            if agreed:
                await self.do(change)

        await self.app.push_screen(Confirm(title, subject, consequence, verb), answered)

    async def report(self, outcome: Outcome | None) -> None:
        if outcome is None:
            return
        if outcome.undoable or outcome.select:
            self.just_answered = outcome.answered
        self.say(
            outcome.message + f" {self.own('u')} undoes it." * outcome.undoable,
            "warning" if outcome.warns else "information",
        )
        await self.live.catch_up()
        if outcome.select:
            self.app.screen.post_message(Created(outcome.select))

    async def _write(self, change: Change) -> None:
        try:
            await self.report(await self.link.write(change))
        except WaypostError as error:
            self.say(error.message, "error")


def _replacements(keymap: Mapping[str, str]) -> dict[str, str]:
    from waypost_tui.key_reference import every_key

    # Where screens share a default, the Board's meaning wins: it is listed first.
    known = (key for key in reversed(every_key()) if key.remappable)
    return {key.keys[0]: keymap.get(key.id, key.keys[0]).split(",")[0] for key in known}
