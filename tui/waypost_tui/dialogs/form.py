"""Shows a form and its inputs. It closes only once it is saved, so a refusal never costs the draft."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.reactive import reactive
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, Static, TextArea

from waypost.errors import Outdated, SecretFound, WaypostError
from waypost.session import Session
from waypost.util.text import one_line, printable
from waypost_tui.dialogs.dialog import Dialog, Problem, key_hints
from waypost_tui.forms import Field, Form, Outcome, Picked
from waypost_tui.live.threads import StoreThreads
from waypost_tui.terminal import EditorFailed, edit_text, hold_keys_for, in_terminal, typed_into

INSIST = Binding(
    "ctrl+y", "insist", "Save text that looks like a credential", id="form.insist", priority=True
)


class FormDialog(Dialog[Outcome | None]):
    """Shows a form, and returns what its save reported, or None when cancelled."""

    # With priority, so that these keep their place among keys typed ahead.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "Save", id="form.save", priority=True),
        INSIST,
        Binding("enter", "advance", "Save", id="form.enter", priority=True),
        Binding("ctrl+o", "editor", "Open in $EDITOR", id="form.editor", priority=True),
        Binding("tab", "app.focus_next", "Next field", id="form.next", priority=True),
        Binding("shift+tab", "app.focus_previous", "Previous field", id="form.previous", priority=True),
        Binding("escape", "cancel", "Cancel", id="form.cancel", priority=True),
    ]

    def __init__(self, form: Form, store: StoreThreads) -> None:
        super().__init__()
        self._form = form
        self._store = store
        self._save = form.save
        self._inputs = {field.name: input_for(field) for field in form.fields}
        self._shown = self._typed()
        self._warned_about: dict[str, str] | None = None
        self._saving = False
        self._refused_as_secret: dict[str, str] | None = None
        self._insisted_on: dict[str, str] | None = None
        self._problem = Problem()
        self._keys = Static(classes="keys")

    def compose(self) -> ComposeResult:
        with self.frame(self._form.title):
            if self._form.subject:
                yield Static(one_line(self._form.subject, 140), markup=False, classes="subject")
            if self._form.context:
                with VerticalScroll(classes="fields context", can_focus=False):
                    yield Static(printable(self._form.context), markup=False)
            with VerticalScroll(classes="fields", can_focus=False):
                for field in self._form.fields:
                    with Horizontal(classes="field"):
                        yield Static(field.label, classes="label")
                        yield self._inputs[field.name]
            yield self._problem
            yield self._keys

    def on_mount(self) -> None:
        self.set_class(self.app.size.height < 32, "short")
        self.set_focus(next(iter(self._inputs.values())))
        self.on_descendant_focus()

    def on_descendant_focus(self) -> None:
        hints = [("ctrl+s" if isinstance(self.focused, TextInput | TasksInput) else "enter", self._form.verb)]
        if isinstance(self.focused, TasksInput):
            hints.append(("enter", "pick or remove"))
        if len(self._inputs) > 1:
            hints.append(("tab", "next"))
        if isinstance(self.focused, TextInput):
            hints.append(("ctrl+o", "$EDITOR"))
        if isinstance(self.focused, ChoiceInput):
            hints.append(("←→", "choose"))
        if isinstance(self.focused, LineInput) and self.focused.suggester:
            hints.append(("↑↓", "choose"))
        self._keys.update(key_hints(*hints, ("esc", "cancel")))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "insist":
            return self._refused_as_secret == self._typed()
        return not (action == "advance" and isinstance(self.focused, TextInput))

    async def action_advance(self) -> None:
        await typed_into(*self._inputs.values())
        needed = (self._inputs[field.name] for field in self._form.fields if field.needed)
        if isinstance(self.focused, TasksInput):
            await self.focused.pick()
        elif empty := next((widget for widget in needed if not widget.answer.strip()), None):
            self.set_focus(empty)
        else:
            await self.action_save()

    async def action_save(self) -> None:
        if not self._saving:
            self._saving = True
            await typed_into(*self._inputs.values())
            await hold_keys_for(self.app, self._submit())

    async def action_insist(self) -> None:
        self._insisted_on = self._refused_as_secret
        await self.action_save()

    def action_cancel(self) -> None:
        typed = self._typed()
        if self._saving:
            self._problem.say("Still saving: another process has the store for a moment.")
        elif typed in (self._shown, self._warned_about):
            self.finish(None)
        else:
            self._warned_about = typed
            self._problem.say("This draft is not saved. Press esc again to discard it.")

    def action_editor(self) -> None:
        candidates = (self.focused, *self._inputs.values())
        target = next((widget for widget in candidates if isinstance(widget, TextInput)), None)
        if target is None:
            return
        try:
            edited = printable(in_terminal(self.app, lambda: edit_text(target.text)))
        except EditorFailed as error:
            self._problem.say(error.message)
            return
        target.replace(edited, (0, 0), target.document.end, maintain_selection_offset=False)
        self.set_focus(target)

    async def _submit(self) -> None:
        typed = self._typed()
        # A field left alone keeps its stored value, not the printable form it was shown in.
        answers = {
            field.name: field.value if typed[field.name] == self._shown[field.name] else typed[field.name]
            for field in self._form.fields
        }

        def save(session: Session) -> Outcome:
            return self._save(session.allowing_secrets() if typed == self._insisted_on else session, answers)

        try:
            self.finish(await self._store.write(save))
        except SecretFound as error:
            self._refused_as_secret = typed
            self._problem.say(error.message)
        except Outdated as error:
            self._save = self._form.overwrite or self._save
            self._problem.say(_OUTDATED if self._form.overwrite else error.message)
        except WaypostError as error:
            self._problem.say(error.message)
        finally:
            self._saving = False

    def _typed(self) -> dict[str, str]:
        return {name: widget.answer for name, widget in self._inputs.items()}


_OUTDATED = (
    "Someone changed this after you began, so nothing was saved. "
    "Save again to put your changes over theirs, which stay in the history."
)


_BETWEEN_OPTIONS = "  "
_MOST_TITLES = 4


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


class TasksInput(Widget, can_focus=True):
    """The titles of the tasks that were picked. Enter, a click or typing opens the picker."""

    ALLOW_SELECT = False

    def __init__(self, field: Field) -> None:
        super().__init__()
        self._field = field
        self._picked: Picked = dict(zip(field.value.splitlines(), field.options, strict=True))

    @property
    def answer(self) -> str:
        return "\n".join(self._picked)

    def render(self) -> Content:
        titles = [one_line(title, 200) for title in self._picked.values()]
        if len(titles) > _MOST_TITLES:
            titles[_MOST_TITLES - 1 :] = [f"and {len(titles) - _MOST_TITLES + 1:,} more"]
        return Content("\n".join(titles)) if titles else Content.styled(self._field.hint, "dim")

    async def pick(self, typed: str = "") -> None:
        if self.screen.is_active and self._field.pick:
            await self._field.pick(self._picked, self._take)
        if typed and not self.screen.is_active and isinstance(words := self.app.screen.focused, LineInput):
            words.insert_text_at_cursor(typed)

    # Through the app's queue, so that later keys wait for the picker.
    def on_key(self, event: events.Key) -> None:
        if event.is_printable:
            self.app.call_later(self.pick, event.character)

    def on_paste(self, event: events.Paste) -> None:
        self.app.call_later(self.pick, one_line(event.text))

    def on_click(self) -> None:
        self.app.call_later(self.pick)

    def _take(self, picked: Picked) -> None:
        self._picked = picked
        self.refresh(layout=True)


FieldInput = LineInput | TextInput | ChoiceInput | TasksInput


def input_for(field: Field) -> FieldInput:
    if field.kind == "choice":
        return ChoiceInput(field)
    if field.kind == "tasks":
        return TasksInput(field)
    return TextInput(field) if field.kind == "text" else LineInput(field)
