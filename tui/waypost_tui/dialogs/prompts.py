"""Asks the questions that one key answers: yes or no, an agent's options, a conflict's sides."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from waypost.results import Conflict, Side
from waypost.util.text import one_line, printable
from waypost_tui.dialogs.dialog import Dialog, key_line

_MOST_ITEMS = 10


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)", "Yes", id="confirm.yes"),
        Binding("n,escape,enter", "answer(False)", "Cancel", id="confirm.no"),
    ]

    def __init__(
        self,
        title: str,
        subject: str,
        consequence: str,
        verb: str,
        items: Sequence[str] = (),
        otherwise: str = "cancel",
    ) -> None:
        super().__init__()
        self._heading, self._subject, self._consequence, self._verb = title, subject, consequence, verb
        self._items, self._otherwise = items, otherwise

    def compose(self) -> ComposeResult:
        with self.frame(self._heading):
            yield Static(one_line(self._subject, 140), markup=False, classes="subject")
            yield Static(one_line(self._consequence, 400), markup=False)
            for item in self._items[:_MOST_ITEMS]:
                yield Static(one_line(item, 70), markup=False)
            if len(self._items) > _MOST_ITEMS:
                yield Static(f"and {len(self._items) - _MOST_ITEMS:,} more")
            yield key_line(("y", self._verb), ("esc", self._otherwise))

    def action_answer(self, agreed: bool) -> None:
        self.finish(agreed)


IN_WORDS = -1
_DIGITS = range(1, 10)


def numbered(text: str, options: Sequence[str]) -> str:
    listed = "\n".join(f"{number}  {one_line(option)}" for number, option in enumerate(options, 1))
    return f"{printable(text)}\n\n{listed}".rstrip()


class _Option(Static):
    ALLOW_SELECT = False

    def __init__(self, index: int, option: str) -> None:
        super().__init__(
            Content.assemble((f"{index + 1}  ", "b $primary"), one_line(option)), classes="option"
        )
        self._index = index

    async def on_click(self) -> None:
        await self.run_action(f"screen.pick({self._index})")


class Options(Dialog[int | None]):
    """Shows a question's options, and returns the chosen index, `IN_WORDS`, or None when cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(digit), f"pick({digit - 1})", "Pick", priority=True) for digit in _DIGITS),
        Binding("tab", f"pick({IN_WORDS})", "Type an answer", id="options.type", priority=True),
        Binding("escape", "cancel", "Cancel", id="options.cancel", priority=True),
    ]

    def __init__(self, title: str, text: str, options: Sequence[str]) -> None:
        super().__init__()
        self._heading, self._text, self._options = title, text, options

    def compose(self) -> ComposeResult:
        digits = f"1–{min(len(self._options), _DIGITS[-1])}" if len(self._options) > 1 else "1"
        with self.frame(self._heading):
            with VerticalScroll(classes="fields"):
                yield Static(printable(self._text) + "\n", markup=False)
                for index, option in enumerate(self._options):
                    yield _Option(index, option)
            yield key_line((digits, "answer"), ("tab", "type an answer"), ("esc", "cancel"))

    def action_pick(self, index: int) -> None:
        if index < len(self._options):
            self.finish(index)


# The detail behind the dialog has all of a longer text.
_LINES, _LETTERS = 4, 240
_EFFECTS = {
    "field": "The other text stays in the history.",
    "double claim": "The other holder loses the claim.",
    "fork": "The other is withdrawn, with whatever superseded it.",
    "loop": "Cutting any one link ends the loop.",
}


class Sides(Dialog[int | None]):
    """Shows a conflict's sides, and returns the chosen one's number, or None when cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(digit), f"pick({digit})", "Pick", priority=True) for digit in _DIGITS),
        Binding("escape", "cancel", "Cancel", id="sides.cancel", priority=True),
    ]

    def __init__(self, conflict: Conflict) -> None:
        super().__init__()
        self._conflict = conflict

    def compose(self) -> ComposeResult:
        conflict = self._conflict
        verb = "cut" if conflict.type == "loop" else "keep"
        with self.frame("Cut a link" if conflict.type == "loop" else "Keep a side"):
            yield Static(one_line(conflict.title, 140), markup=False, classes="subject")
            ruled = (part for side in conflict.sides for part in (_option(side), None))
            yield OptionList(*ruled, compact=True)
            yield Static(_EFFECTS[conflict.type], classes="effect")
            digits = f"1–{min(len(conflict.sides), _DIGITS[-1])}"
            yield key_line((digits, verb), ("↑↓", "move"), ("enter", verb), ("esc", "cancel"))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(event.option_index + 1)

    def action_pick(self, number: int) -> None:
        if number <= len(self._conflict.sides):
            self.finish(number)


class Keep(Dialog[int | None]):
    """Shows two records, each as who wrote it and its text. Returns the index of the one to keep."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(index + 1), f"pick({index})", "Pick", priority=True) for index in range(2)),
        Binding("escape", "cancel", "Cancel", id="keep.cancel", priority=True),
    ]

    def __init__(self, records: Sequence[tuple[str, str]]) -> None:
        super().__init__()
        self._records = records

    def compose(self) -> ComposeResult:
        with self.frame("Merge: which one stays?"):
            shown = (_numbered(number, *one) for number, one in enumerate(self._records, 1))
            yield OptionList(*(part for option in shown for part in (option, None)), compact=True)
            yield Static(
                "It gets the other's paths, rejected options and when. The other ends.", classes="effect"
            )
            yield key_line(("1–2", "keep"), ("↑↓", "move"), ("enter", "keep"), ("esc", "cancel"))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(event.option_index)

    def action_pick(self, index: int) -> None:
        self.finish(index)


def _option(side: Side) -> Content:
    who = f"{side.author} on {side.machine}" if side.machine else side.author
    return _numbered(side.number, who, side.text)


def _numbered(number: int, who: str, text: str) -> Content:
    whole = printable(text).rstrip()
    shown = "\n".join(whole[:_LETTERS].split("\n")[:_LINES])
    return Content.assemble((f"{number}  {one_line(who, 60)}\n", "b"), shown + "…" * (shown != whole))
