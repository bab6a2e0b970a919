"""A screen that shows records, with the keys that change them."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from waypost import results
from waypost.util.text import fold
from waypost.views import search
from waypost_tui.actions.catalogue import ACTIONS
from waypost_tui.panes.bars import Hint
from waypost_tui.panes.detail import DetailPane
from waypost_tui.screens.tab_screen import TabScreen


class RecordScreen(TabScreen):
    BINDINGS: ClassVar[list[BindingType]] = [action.binding for action in ACTIONS.values() if action.key]

    async def choose_link(self, detail: DetailPane) -> None:
        from waypost_tui.dialogs.picker import Choice, Picker

        ids = detail.links
        if not ids:
            self.desk.say(f"This names no other record. {self.desk.own('s')} searches them all.", "warning")
            return

        async def find(text: str) -> list[Choice[results.Hit]]:
            hits = await self.desk.link.read(lambda session: session.run(search.named, ids))
            wanted = (hit for hit in hits if fold(text) in fold(f"{hit.id} {hit.kind} {hit.title}"))
            return [Choice(hit, hit.title, hit.id if hit.kind == "task" else hit.kind) for hit in wanted]

        async def chosen(choice: Choice[results.Hit] | None) -> None:
            if choice:
                await self.go_to(choice.value.id, choice.value.kind)

        await self.app.push_screen(Picker("Follow", find), chosen)

    async def on_detail_pane_followed(self, event: DetailPane.Followed) -> None:
        await self.go_to(event.record_id)

    def key_sections(self) -> Mapping[str, Sequence[Binding]]:
        keyed = [action for action in ACTIONS.values() if action.key]
        return {
            "On the selected record": [action.binding for action in keyed if action.takes(self.subject)],
            **self.KEY_SECTIONS,
            "On other records": [action.binding for action in keyed if not action.takes(self.subject)],
            **super().key_sections(),
        }

    def named_actions(self) -> Sequence[Binding]:
        return (*(action.binding for action in ACTIONS.values()), *super().named_actions())

    def action_hints(self) -> list[Hint]:
        subject = self.subject
        labelled = ((action, action.hint(subject)) for action in ACTIONS.values())
        return [self.hint(action.binding, label) for action, label in labelled if label]
