"""Picks a task's parent, what it waits on and what it blocks, by title."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from waypost.errors import WaypostError
from waypost.operations import lists
from waypost.records import Relation
from waypost.session import Session
from waypost.util.text import fold, one_line
from waypost_tui.dialogs.dialog import key_hints
from waypost_tui.dialogs.picker import Finder, Found
from waypost_tui.forms import Field, Outcome
from waypost_tui.live.threads import StoreThreads
from waypost_tui.terminal import hold_keys_for, typed_into

TABS: dict[Relation, str] = {"parent": "Part of", "blocked-by": "Waits on", "blocks": "Blocks"}
_OFFERED = 50


class Offer(NamedTuple):
    """A task to pick. `linked` counts the tasks in hand that it is already linked with."""

    id: str
    title: str
    linked: int = 0
    is_epic: bool = False


def offers(
    session: Session, text: str, linked: Sequence[Offer], own: Sequence[str], *, epics_first: bool
) -> list[Offer]:
    """The linked tasks that hold the words, and then the unfinished ones, apart from those in hand."""
    found = {
        one.id: one for one in linked if all(w in fold(f"{one.id} {one.title}") for w in fold(text).split())
    }
    taken = {*own, *(one.id for one in linked)}
    for filter in (f"type:epic {text}", text) if epics_first and "type:" not in text else (text,):
        for task in session.run(lists.first, "unfinished", filter, _OFFERED + len(taken)):
            if task.id not in taken:
                found.setdefault(task.id, Offer(task.id, task.title, is_epic=task.type == "epic"))
    # The filter also looks in descriptions, and a title is what the person has in mind.
    return sorted(found.values(), key=lambda one: not one.linked and fold(text) not in fold(one.title))


class RelationsDialog(Finder[Outcome, Offer]):
    """Lists the present links above the tasks on offer. Choosing one removes it or makes it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)", "Next task", id="relations.next", priority=True),
        Binding("up", "step(-1)", "Previous task", id="relations.previous", priority=True),
        Binding("tab", "turn(1)", "Next relation", id="relations.next-tab", priority=True),
        Binding("shift+tab", "turn(-1)", "Previous relation", id="relations.previous-tab", priority=True),
        Binding("enter", "choose", "Link or unlink", id="relations.choose", priority=True),
        Binding("escape", "cancel", "Cancel", id="relations.cancel", priority=True),
    ]

    def __init__(
        self,
        store: StoreThreads,
        subject: str,
        own: Sequence[str],
        linked: Mapping[Relation, Sequence[Offer]],
        relation: Relation,
        save: Callable[[Session, Relation, Offer], Outcome],
    ) -> None:
        super().__init__(Field("find", "Find", hint="Words of its title"))
        self._store, self._subject, self._own, self._linked = store, subject, own, linked
        self._relation, self._save = relation, save
        self._saving = False
        self._tabs, self._keys = Static(classes="subject"), Static(classes="keys")

    def compose(self) -> ComposeResult:
        with self.frame("Parent and dependencies"):
            yield Static(one_line(self._subject, 70), markup=False)
            yield from (self._tabs, self.words, self.options, self.problem, self._keys)

    async def find(self, text: str) -> Found[Offer]:
        relation = self._relation
        found = await self._store.read(
            lambda session: offers(
                session, text, self._linked[relation], self._own, epics_first=relation == "parent"
            )
        )
        self._tabs.update(Content("   ").join(map(self._tab, TABS)))
        self._show_keys(found[0] if found else None)
        return Found([(one, self._line(one)) for one in found], "" if found else "No match.")

    def on_option_list_option_highlighted(self) -> None:
        self._show_keys(self.highlighted)

    async def action_turn(self, step: int) -> None:
        order = [*TABS]
        await typed_into(self.words)
        self._relation = order[(order.index(self._relation) + step) % len(order)]
        await self.search_again()

    def action_cancel(self) -> None:
        if self._saving:
            self.remark("Still saving: another process has the store for a moment.")
        else:
            self.finish(None)

    async def take(self, value: Offer) -> None:
        if not self._saving:
            self._saving = True
            await hold_keys_for(self.app, self._write(self._relation, value))

    async def _write(self, relation: Relation, offer: Offer) -> None:
        try:
            self.finish(await self._store.write(lambda session: self._save(session, relation, offer)))
        except WaypostError as error:
            self.remark(error.message)
        finally:
            self._saving = False

    def _show_keys(self, offer: Offer | None) -> None:
        verb = "remove" if offer and offer.linked == len(self._own) else "pick"
        self._keys.update(key_hints(("enter", verb), ("↑↓", "move"), ("tab", "relation"), ("esc", "cancel")))

    def _tab(self, relation: Relation) -> Content:
        count = len(self._linked[relation])
        label = TABS[relation] + f" {count:,}" * bool(count)
        is_shown = relation == self._relation
        return Content.styled(f"{'●' if is_shown else '○'} {label}", "b $primary" if is_shown else "dim")

    def _line(self, offer: Offer) -> Content:
        some = f"{offer.linked:,} of {len(self._own):,}" if 0 < offer.linked < len(self._own) else ""
        return Content.assemble(
            ("✓ " if offer.linked == len(self._own) else "  ", "$success"),
            one_line(offer.title, 48).ljust(50),
            (some or ("plan" if offer.is_epic else one_line(offer.id)), "dim"),
        )
