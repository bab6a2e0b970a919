"""Shows the help, which is written from the bindings themselves."""

from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from waypost_tui.context import AppContext
from waypost_tui.dialogs.dialog import Dialog, key_line

_KEYS_WIDTH, _USUAL_WIDTH = 12, 68
_SYMBOLS = (
    ("● ◐ ! ◆", "A claim that is working, waiting, lapsed, or has no lease"),
    ("▲", "An agent that is stuck: at a permission prompt, failing, or silent"),
    ("↪ ⊘ ◷ ✓", "A task that is handed off, blocked, deferred, closed"),
    ("§ ▎", "An invariant; a row that someone else has just changed"),
    ("mouse", "Click selects, the wheel scrolls, shift+drag selects text"),
)


class _KeyList(Static):
    """Keys and their meanings, in which a long meaning wraps under itself."""

    def __init__(self, sections: Mapping[str, Sequence[tuple[str, str]]]) -> None:
        super().__init__()
        self._sections = sections

    def on_mount(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        room = max((self.size.width or _USUAL_WIDTH) - _KEYS_WIDTH - 2, _KEYS_WIDTH)
        lines = []
        for heading, entries in self._sections.items():
            lines += [Content(), Content.styled(heading, "b")] * bool(entries)
            for keys, meaning in entries:
                for at, part in enumerate(wrap(meaning, room - max(len(keys) - _KEYS_WIDTH, 0)) or [""]):
                    lines.append(
                        Content.assemble((f"{'' if at else keys:>{_KEYS_WIDTH}}  ", "$primary"), part)
                    )
        self.update(Content("\n").join(lines[1:]))


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark", "cancel", "Close", id="help.close"),
        Binding("j", "scroll(1)", "Down", id="help.down"),
        Binding("k", "scroll(-1)", "Up", id="help.up"),
    ]

    def __init__(
        self, ctx: AppContext, sections: Mapping[str, Sequence[Binding]], *, symbols: bool = True
    ) -> None:
        super().__init__()
        self._sections: dict[str, Sequence[tuple[str, str]]] = {
            heading: [(" ".join(map(ctx.key_shown, ctx.keys_for(one))), one.tooltip) for one in bindings]
            for heading, bindings in sections.items()
        }
        if symbols:
            self._sections["Symbols and mouse"] = _SYMBOLS

    def compose(self) -> ComposeResult:
        with self.frame("Keys"):
            with VerticalScroll():
                yield _KeyList(self._sections)
            yield key_line(("↑↓", "scroll"), ("esc", "close"))

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False, immediate=True)
