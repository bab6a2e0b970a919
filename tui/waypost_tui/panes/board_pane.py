"""Shows one list, or several as tabs, in a numbered pane whose border names and counts them."""

from collections.abc import Sequence

from textual import events
from textual.content import Content

from waypost.operations import lists, supervision
from waypost.operations.lists import Count, Order
from waypost.util.text import one_line
from waypost_tui.context import AppContext
from waypost_tui.live.sources import ALL, CLAIMS, SURVEYING, TASK_TERMS, TENDING, Listing, describe
from waypost_tui.panes.record_list import RecordList, matches

_BETWEEN_TABS = " · "
_TITLE_STARTS_AT = len("╭─ ")


class BoardPane(RecordList):
    def __init__(self, ctx: AppContext, number: int | None, tabs: Sequence[Listing], *, id: str) -> None:
        super().__init__(ctx, tabs[0], id=id)
        self._key = f"{ctx.own(str(number))} " if number else ""
        self.tabs = tabs
        self._counts: dict[str, Count] = {}
        # It falls only when the person moves, so that panes do not jump about as agents come and go.
        self.most_rows = 0
        self._free: tuple[str, ...] = ()
        self._labelled: object = None
        self.label_border()

    @property
    def lists_tasks(self) -> bool:
        return self.listing.name in ("ready", "blocked", "all", "claims")

    @property
    def takes_marks(self) -> bool:
        others = ("decisions", "knowledge", "documents", "inbox", "tending")
        return self.lists_tasks or self.listing.name in others

    @property
    def _awaits_survey(self) -> bool:
        return self.listing is TENDING and not self.ctx.live.upkeep.has_surveyed

    @property
    def filter_terms(self) -> str:
        return TASK_TERMS if self.lists_tasks else ""

    async def narrow(self, filter: str) -> None:
        await self.show(self.listing, filter)

    async def reload(self) -> None:
        if self.listing is CLAIMS:
            with self.ctx.live.reading():
                self._free = await self.ctx.store.run(supervision.free_agents)
        await super().reload()
        await self._count_other_tabs()
        self.most_rows = max([self.most_rows, self.total, *(one.number for one in self._counts.values())])

    async def show(self, listing: Listing, filter: str) -> None:
        await super().show(listing, filter)
        await self._count_other_tabs()

    async def show_from_top(self, listing: Listing, filter: str, order: Order) -> None:
        await super().show_from_top(listing, filter, order)
        await self._count_other_tabs()

    def give_up_room(self) -> None:
        """Stop asking for the room of rows that have gone."""
        if not self.filter:
            self.most_rows = max([self.total, *(one.number for one in self._counts.values())])

    async def turn_tab(self, step: int) -> None:
        await self.show(self.tabs[(self.tabs.index(self.listing) + step) % len(self.tabs)], self.filter)

    def label_border(self) -> None:
        current = self.has_class("current")
        count = Count(self.total - len(self.headings), self.has_more)
        if self.window:
            self._counts[self.listing.name] = count
        place = self.cursor + 1 - sum(line < self.cursor for line in self.headings)
        position = f"{place:,} of {count}" if current and count.number else ""
        notes = (
            self.marked and f"{len(self.marked):,} marked",
            self.has_class("zoomed") and "zoomed",
            describe(self.order),
        )
        marks = "".join(f"{note} · " for note in notes if note)
        folded = self.has_class("folded")
        labels = (
            self._tab_labels(),
            self.listing,
            current,
            folded,
            self.filter,
            self.problem,
            position,
            marks,
            self._free,
        )
        if labels == self._labelled:
            return
        self._labelled = labels
        if not self.total:
            self.refresh()  # its tip depends on the counts
        lit = "b $primary" if current else "b $foreground"
        tabs = (
            Content.styled(label, lit if tab is self.listing else "$foreground 60%")
            for tab, label in zip(self.tabs, self._tab_labels(), strict=True)
        )
        title = Content.styled(self._key, lit) + Content(_BETWEEN_TABS).join((*tabs, *self._free_label()))
        # A border without corners does not indent its title.
        self.border_title = Content.assemble(("─ ", "$foreground 25%"), title, " ") if folded else title
        if self.filter:
            # An empty pane has room to say it in full.
            ignored = self.problem.partition(". ")[0] if self.total else ""
            self.border_subtitle = Content.styled(
                f"{marks}/{one_line(self.filter, 24)} · {ignored or matches(count)}", "$warning"
            )
        else:
            self.border_subtitle = (marks + position).removesuffix(" · ")

    def on_record_list_changed(self) -> None:
        self.label_border()

    async def on_mouse_down(self, event: events.MouseDown) -> None:
        left = _TITLE_STARTS_AT + len(self._key)
        for tab, label in zip(self.tabs, self._tab_labels(), strict=True):
            if event.y == 0 and left <= event.x < left + len(label):
                await self.show(tab, self.filter)
            left += len(label + _BETWEEN_TABS)

    def _empty_tip(self) -> str:
        if self._awaits_survey:
            return SURVEYING
        # With no tasks at all, how to get some matters more than why none is ready.
        return (
            ALL if ALL in self.tabs and self._counts.get(ALL.name) == Count(0) else self.listing
        ).when_empty

    def _free_label(self) -> list[Content]:
        label = f"{len(self._free):,} free: {one_line(', '.join(self._free), 44)}"
        return [Content.styled(label, "$foreground 60%")] if self._free else []

    def _tab_labels(self) -> list[str]:
        counts = dict(self._counts)
        if counts.get(TENDING.name) == Count(0) and (
            self._awaits_survey or self.ctx.live.upkeep.is_survey_put_off
        ):
            del counts[TENDING.name]  # it has not looked yet
        return [f"{tab.title} {counts[tab.name]}" if tab.name in counts else tab.title for tab in self.tabs]

    async def _count_other_tabs(self) -> None:
        others = [tab.name for tab in self.tabs if tab is not self.listing]
        if others and not self.ctx.live.problem:
            with self.ctx.live.reading():
                self._counts |= await self.ctx.store.read(
                    lambda session: {name: session.run(lists.count, name, self.filter) for name in others}
                )
        self.label_border()
