"""Shows the help, which is written from the bindings themselves."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from waypost_tui.context import AppContext
from waypost_tui.dialogs.dialog import Dialog, key_line

_SYMBOLS = (
    ("● ◐ ! ◆", "A claim that is working, waiting, lapsed, or has no lease"),
    ("↪ ⊘ ◷ ✓", "A task that is handed off, blocked, deferred, closed"),
    ("§ ▎", "An invariant; a row that someone else has just changed"),
    ("mouse", "Click selects, the wheel scrolls, shift+drag selects text"),
)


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
        blocks = (
            Content("\n").join(
                [
                    Content.styled(heading, "b"),
                    *(Content.assemble((f"{keys:>12}  ", "$primary"), meaning) for keys, meaning in entries),
                ]
            )
            for heading, entries in self._sections.items()
            if entries
        )
        with self.frame("Keys"):
            with VerticalScroll():
                yield Static(Content("\n\n").join(blocks))
            yield key_line(("↑↓", "scroll"), ("esc", "close"))

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False, immediate=True)
