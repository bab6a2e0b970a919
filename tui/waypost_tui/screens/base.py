"""Gives screens what they share: the header, the footer, help, the palette and the actions' keys."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import ClassVar

from textual import events, on
from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.widget import Widget

from waypost import results
from waypost.operations import queries, supervision
from waypost.records import Stored
from waypost.util.text import fold
from waypost_tui import keys
from waypost_tui.actions import catalogue
from waypost_tui.actions.catalogue import ACTIONS
from waypost_tui.actions.syncing import Syncer
from waypost_tui.context import AppContext
from waypost_tui.live.refresh import Live, LiveScreen
from waypost_tui.panes.bars import Footer, Header, KeyHint, hint_for
from waypost_tui.panes.detail import DetailPane
from waypost_tui.panes.text_pane import TextPane

KeySections = Mapping[str, Sequence[Binding]]
_WIDE = 100


class TabScreen(LiveScreen, inherit_bindings=False):
    """A screen under a tab. A subclass composes `header` and `footer`, and reads the store in `reload`."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.BOARD, *keys.SCREENS, keys.BACK, *keys.EVERYWHERE]
    # The screen's own keys, by the heading that help gives them.
    KEY_SECTIONS: ClassVar[KeySections] = {}
    # A page lies over a tab's screen, and is closed on the way to another.
    IS_PAGE: ClassVar[bool] = False

    def __init__(self, ctx: AppContext, title: str) -> None:
        super().__init__()
        self.ctx = ctx
        self.tab_title = title
        self.header = Header(ctx, title)
        self.footer = Footer(ctx)

    @property
    def subject(self) -> Stored | None:
        """The record that a key would act on."""
        return None

    def attends(self, live: Live) -> bool:
        return live is self.ctx.live

    def opener(self) -> Callable[[str, str | None], Awaitable[None]]:
        """Return `go_to` for a dialog to call, when the cursor may have moved to another project."""
        return self.go_to

    def arrive(self, subject: Stored | None) -> None:
        """Prepare for the person's arrival from another screen, where `subject` was selected."""

    async def go_to(self, record_id: str, kind: str | None = None) -> None:
        """Show any record on a page, from which Back returns here."""
        with self.ctx.reporting_errors():
            found = await self.ctx.store.run(queries.show, record_id, kind, limit=1, fresh=False)
            await self.show_page(found.record)

    async def show_page(self, record: Stored) -> None:
        if self.is_active:
            await self.ctx.open_page(record)

    async def follow(self, ids: Sequence[str]) -> None:
        """Offer these records, and show the chosen one."""
        from waypost_tui.dialogs.picker import Choice, Picker

        if not ids:
            self.ctx.say(f"This names no other record. {self.ctx.own('s')} searches them all.", "warning")
            return
        store, go_to = self.ctx.store, self.opener()

        async def find(text: str) -> list[Choice[results.Hit]]:
            hits = await store.run(supervision.named, ids)
            wanted = (hit for hit in hits if fold(text) in fold(f"{hit.id} {hit.kind} {hit.title}"))
            return [Choice(hit, hit.title, hit.id if hit.kind == "task" else hit.kind) for hit in wanted]

        async def chosen(choice: Choice[results.Hit] | None) -> None:
            if choice:
                await go_to(choice.value.id, choice.value.kind)

        await self.app.push_screen(Picker("Follow", find), chosen)

    def redraw_header(self) -> None:
        self.header.refresh()

    def repaint(self) -> None:
        for widget in self.walk_children(Widget):
            if isinstance(widget, TextPane):
                widget.lay_out()
            widget.refresh()

    def fit(self, width: int) -> None:
        self.set_class(width < _WIDE, "narrow")

    async def action_act(self, action_id: str) -> None:
        await ACTIONS[action_id].perform(self.ctx, self.subject)

    async def action_new(self) -> None:
        await self.action_act("task.new")

    async def action_pane(self, number: int) -> None:
        await self.app.run_action(f"board({number})")

    async def action_back(self) -> None:
        await self.app.run_action("board")

    def action_sync(self) -> None:
        Syncer(self.ctx).start()

    async def action_help(self) -> None:
        from waypost_tui.dialogs.help import Help

        await self.app.push_screen(Help(self.ctx, self.key_sections()))

    def key_sections(self) -> KeySections:
        return {
            **self.KEY_SECTIONS,
            "Moving": keys.MOVING,
            "Screens": (*keys.BOARD, *keys.SCREENS),
            "Everywhere": keys.EVERYWHERE,
        }

    def named_actions(self) -> Sequence[Binding]:
        """Return the actions that the palette offers."""
        own = (binding for bindings in self.KEY_SECTIONS.values() for binding in bindings)
        return (*own, *keys.BOARD, *keys.SCREENS, *keys.EVERYWHERE[1:])

    def commands(self) -> Iterator[SystemCommand]:
        for binding in self.named_actions():
            key = f"  ({self.hint(binding).shown})" if binding.key else ""
            run = partial(self.app.run_action, binding.action, self)
            yield SystemCommand(binding.tooltip + key, "", run)

    def hint(self, binding: Binding, label: str | None = None) -> KeyHint:
        return hint_for(self.ctx, binding, label)


class RecordScreen(TabScreen):
    """A screen that shows records, with the keys that change them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(action.binding for action in ACTIONS.values() if action.key),
        keys.COMMANDS,
    ]

    detail: DetailPane

    @on(events.Mount)
    def bind_commands(self) -> None:
        keys.bind_commands(self, self.ctx.commands)

    async def action_command(self, index: int | None = None) -> None:
        from waypost_tui.actions.commands import run_on

        await run_on(self.ctx, self.subject, index)

    async def action_follow(self) -> None:
        await self.follow(self.detail.links)

    async def on_detail_pane_followed(self, event: DetailPane.Followed) -> None:
        await self.go_to(event.record_id)

    def key_sections(self) -> KeySections:
        keyed = [action for action in ACTIONS.values() if action.key]
        return {
            "On the selected record": [action.binding for action in keyed if action.takes(self.subject)],
            **self.KEY_SECTIONS,
            "My commands": [
                keys.COMMANDS,
                *(one for one in keys.command_bindings(self.ctx.commands) if one.key),
            ],
            "Moving": keys.MOVING,
            "On other records": [action.binding for action in keyed if not action.takes(self.subject)],
            **super().key_sections(),
        }

    def named_actions(self) -> Sequence[Binding]:
        own = keys.command_bindings(self.ctx.commands)
        return (
            *(action.binding for action in ACTIONS.values()),
            keys.COMMANDS,
            *own,
            *super().named_actions(),
        )

    def action_hints(self) -> list[KeyHint]:
        subject = self.subject
        labelled = ((action, action.hint(subject)) for action in ACTIONS.values())
        return [self.hint(action.binding, label) for action, label in labelled if label]


_ANYWHERE = [action.binding for action in ACTIONS.values() if action.takes(None)]
_KEYED = (catalogue.NEW, *(binding for binding in _ANYWHERE if binding.key))
_ON_A_RECORD = (
    *(action.binding for action in ACTIONS.values() if action.key and not action.takes(None)),
    *(keys.MARK, keys.FOLLOW, keys.PAGE, keys.COMMANDS),
)


class OverviewScreen(TabScreen):
    """A screen on which no record is selected. Keys that need one say why they do nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [*_KEYED]

    def way_to_a_record(self) -> str:
        return f"{self.hint(keys.SEARCH).shown} finds one."

    @on(events.Key)
    def explain_key(self, event: events.Key) -> None:
        # Not bindings, which help and the key reference would list as if they worked here.
        idle = (one for one in _ON_A_RECORD if all(one not in own for own in self.KEY_SECTIONS.values()))
        if meant := next((one for one in idle if event.key in self.ctx.keys_for(one)), None):
            self.ctx.say(f"“{meant.tooltip}” needs a record. {self.way_to_a_record()}", "warning")

    def key_sections(self) -> KeySections:
        return {
            **self.KEY_SECTIONS,
            "Moving": keys.MOVING,
            "With nothing selected": _KEYED,
            **super().key_sections(),
        }

    def named_actions(self) -> Sequence[Binding]:
        return (*_ANYWHERE, *super().named_actions())
