"""Searches every record as the person types."""

from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from waypost import results
from waypost.operations import queries, supervision, why
from waypost.operations.queries import TaskFilter
from waypost.records import Page
from waypost.util.text import counted, one_line
from waypost_tui.context import AppContext
from waypost_tui.dialogs.dialog import key_line
from waypost_tui.dialogs.picker import Finder, Found
from waypost_tui.forms import Field
from waypost_tui.live.sources import TASK_TERMS

_MOST = 40
_KIND_WIDTH = 11
_TIP = f"Narrow to tasks with {TASK_TERMS}"
# On a shorter screen the dialog takes every line.
_TALL = 30


class SearchDialog(Finder[None, results.Hit | str]):
    DEFAULT_CSS = """
    SearchDialog OptionList {
        height: 1fr;
        margin-top: 1;
        background: $background;
        text-wrap: nowrap;
        text-overflow: ellipsis;
    }
    SearchDialog OptionList > .option-list--option-highlighted {
        background: $primary 24%;
        color: $foreground;
    }
    SearchDialog OptionList:nocolor > .option-list--option-highlighted { text-style: reverse; }
    SearchDialog #status { color: $foreground 60%; padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)", "Next", id="search.next", priority=True),
        Binding("up", "step(-1)", "Previous", id="search.previous", priority=True),
        Binding("enter", "choose", "Open", id="search.open", priority=True),
        Binding("escape", "cancel", "Cancel", id="search.cancel", priority=True),
    ]

    def __init__(
        self,
        ctx: AppContext,
        go_to: Callable[[str, str], Awaitable[None]],
        explain: Callable[[str], Awaitable[None]],
    ) -> None:
        super().__init__(Field("query", "Search", hint="Words, a question, an id, a path or PATH:LINE"))
        self._ctx, self._go_to, self._explain = ctx, go_to, explain
        self._status = Static(_TIP, markup=False, id="status")

    def compose(self) -> ComposeResult:
        with self.frame("Search") as frame:
            frame.styles.width, frame.styles.height = 110, "100%" if self.app.size.height < _TALL else "90%"
            yield from (self.words, self._status, self.options)
            yield key_line(("↑↓", "move"), ("enter", "open"), ("esc", "cancel"))

    async def find(self, text: str) -> Found[results.Hit | str]:
        if not text:
            return Found((), _TIP)
        page = await self._ctx.store.run(queries.search, text, _MOST, is_finished=False)
        words = TaskFilter.parse(text, keeps_flags=True).words if page.items else ()
        offers: list[tuple[results.Hit | str, Content]] = [(hit, _option(hit, words)) for hit in page.items]
        is_there = await self._ctx.store.run(why.is_path, text)
        if is_there or ("/" in text and " " not in text):
            # A plain word that is also a folder's name is more likely a search.
            offers.insert(0 if is_there and not text.isalnum() else len(offers), (text, _why_option(text)))
        return Found(offers, _tally(page) if page.items or not offers else "")

    def remark(self, words: str) -> None:
        self._status.update(one_line(words, 300))

    async def take(self, value: results.Hit | str) -> None:
        self.finish(None)
        await (self._explain(value) if isinstance(value, str) else self._go_to(value.id, value.kind))


def _why_option(path: str) -> Content:
    said = "What governs it, and the task that wrote it"
    head = ("why".ljust(_KIND_WIDTH), "$primary"), one_line(path)
    return Content.assemble(*head, "\n" + " " * _KIND_WIDTH, (said, "$foreground 60%"))


def _tally(page: Page[results.Hit]) -> str:
    if not page.items:
        return "Nothing matches."
    partial = sum(hit.partial for hit in page.items)
    matches = counted(page.total - partial, "match", "matches")
    if partial == page.total:
        return f"Nothing holds every word; {counted(partial, 'partial match', 'partial matches')}"
    if partial:
        return f"{matches}, and {partial} partial"
    return matches if page.total <= len(page.items) else f"The best {len(page.items)} of {matches}"


def _option(hit: results.Hit, words: tuple[str, ...]) -> Content:
    status = "" if hit.status in (None, "open", "standing", "sent") else f"{hit.status} · ".replace("_", " ")
    status = "partial match · " * hit.partial + status
    return Content.assemble(
        (hit.kind.ljust(_KIND_WIDTH), "$primary"),
        _highlighted(hit.title, words, ""),
        "\n" + " " * _KIND_WIDTH,
        (one_line(status) + " " * bool(status), "dim italic"),
        _highlighted(hit.snippet or f"{hit.id} · {hit.author}", words, "$foreground 60%"),
    )


def _highlighted(text: str, words: tuple[str, ...], style: str) -> Content:
    line = one_line(text)
    content = Content.styled(line, style) if style else Content(line)
    for start, stop in supervision.spans(line, words):
        content = content.stylize("bold underline $warning", start, stop)
    return content
