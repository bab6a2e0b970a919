"""The widgets that a form's fields become. Each has an `answer`."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.reactive import reactive
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, TextArea

from waypost.util.text import one_line, printable
from waypost_tui.dialogs.questions import Field

_BETWEEN_OPTIONS = "  "


class LineInput(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)", "Next option", id="field.next-option", priority=True),
        Binding("up", "step(-1)", "Previous option", id="field.previous-option", priority=True),
    ]

    def __init__(self, field: Field) -> None:
        self._options = ["", *map(one_line, field.options)]
        super().__init__(
            one_line(field.value),
            placeholder=one_line(field.hint),
            suggester=SuggestFromList(self._options[1:]) if field.options else None,
            select_on_focus=False,
            compact=True,
        )
        self.cursor_blink = False

    @property
    def answer(self) -> str:
        return self.value

    def action_step(self, step: int) -> None:
        if len(self._options) > 1:
            index = self._options.index(self.value) if self.value in self._options else 0
            self.value = self._options[(index + step) % len(self._options)]
            self.action_end()


class TextInput(TextArea):
    def __init__(self, field: Field) -> None:
        super().__init__(
            printable(field.value), placeholder=field.hint, compact=True, highlight_cursor_line=False
        )
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    @property
    def answer(self) -> str:
        return self.text


class ChoiceInput(Widget, can_focus=True):
    """A few options side by side, picked with the arrows, an option's first character or a click."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,down", "step(1)", "Next option", id="choice.next"),
        Binding("left,up", "step(-1)", "Previous option", id="choice.previous"),
    ]
    index = reactive(0)

    def __init__(self, field: Field) -> None:
        super().__init__()
        # An imported record may hold a value that is not on offer.
        self._options = [one_line(option) for option in dict.fromkeys([*field.options, field.value])]
        self.index = self._options.index(one_line(field.value))

    @property
    def answer(self) -> str:
        return self._options[self.index]

    def render(self) -> Content:
        chosen = "b reverse $primary" if self.has_focus else "b"
        return Content(_BETWEEN_OPTIONS).join(
            Content.styled(f"● {option}", chosen)
            if index == self.index
            else Content.styled(f"○ {option}", "dim")
            for index, option in enumerate(self._options)
        )

    def action_step(self, step: int) -> None:
        self.index = (self.index + step) % len(self._options)

    def on_key(self, event: events.Key) -> None:
        initials = [option[:1] for option in self._options]
        if event.character in initials:
            self.index = initials.index(event.character)

    def on_click(self, event: events.Click) -> None:
        edge = self.gutter.left
        for index, option in enumerate(self._options):
            edge += len(f"○ {option}{_BETWEEN_OPTIONS}")
            if event.x < edge:
                self.index = index
                return


FieldInput = LineInput | TextInput | ChoiceInput


def input_for(field: Field) -> FieldInput:
    if field.kind == "choice":
        return ChoiceInput(field)
    return TextInput(field) if field.kind == "text" else LineInput(field)
