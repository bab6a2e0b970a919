"""The line above every screen: the project, the tabs, and who is about."""

from textual import events
from textual.strip import Strip
from textual.widget import Widget

from waypost.util.text import counted, one_line
from waypost_tui.desk import Desk
from waypost_tui.drawing.palette import fitted, width_of
from waypost_tui.drawing.spans import Role, Span, Spans
from waypost_tui.screens.registry import BOARD, TABS, Tab

_SPACE: Span = (" ", "plain")


class Header(Widget):
    """When space is short, a failure or a notice's gist outranks the tabs' names, which outrank the rest."""

    ALLOW_SELECT = False

    def __init__(self, desk: Desk, screen_title: str) -> None:
        super().__init__()
        self.desk = desk
        self._screen_title = screen_title

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        name, tabs, right = self._fitting()
        left = (*name, *(span for spans in tabs.values() for span in spans))
        spans = fitted(left, max(width - width_of((right,)), width_of(left)))
        return self.desk.palette.line(fitted((*spans, right), width)).apply_style(self.rich_style)

    def on_click(self, event: events.Click) -> None:
        name, tabs, _ = self._fitting()
        edge = width_of(name)
        for tab, spans in tabs.items():
            if edge <= event.x < edge + width_of(spans):
                self.app.call_later(self.app.run_action, f"visit({tab.key!r})" if tab.key else "board")
            edge += width_of(spans)

    def _fitting(self) -> tuple[Spans, dict[Tab, Spans], Span]:
        product: Span = (" waypost", "heading")
        project = one_line(self.desk.project, 24)
        names: tuple[Spans, ...] = (
            (product, (" · ", "muted"), (project + "  ", "strong")),
            ((f" {project} ", "strong"),),
            (),
        )
        layouts = [
            (name, {tab: self._label(tab, named) for tab in (BOARD, *TABS)}, right)
            for named in (True, False)
            for standings in (self._standings(), self._gist())
            for name in names
            for right in standings
        ]
        for name, tabs, right in layouts:
            if width_of((*name, right)) + sum(map(width_of, tabs.values())) <= self.size.width:
                return name, tabs, right
        return ((_SPACE,), {}, layouts[-1][2]) if self.desk.live.problem else layouts[-1]

    def _label(self, tab: Tab, named: bool) -> Spans:
        key = f"{self.desk.own(tab.key)} " if tab.key else ""
        waiting = self.desk.live.attention.waiting
        count = f"({waiting.total:,}) " if tab.title == "Inbox" and waiting.total else ""
        badge: Span = (count, "warning" if waiting.holding else "plain")
        if tab.title == self._screen_title:
            return (_SPACE, (key + tab.title, "current"), _SPACE, badge)
        return (_SPACE, (key, "accent"), (f"{tab.title} " if named or not key else "", "muted"), badge)

    def _gist(self) -> tuple[Span, ...]:
        """A notice's first clause, for where the whole would cost the tabs their names."""
        notice = None if self.desk.live.problem else self.desk.notice
        return ((f"{one_line(notice).partition('. ')[0]} ", "warning"),) if notice else ()

    def _standings(self) -> tuple[Span, ...]:
        """What the right-hand end may say, longest first."""
        desk = self.desk
        if desk.live.problem:
            return ((f"! {one_line(desk.live.problem)} ", "error"),)
        agents = counted(desk.live.agents_at_work, "agent")
        if desk.notice:
            notice = one_line(desk.notice)
            return (f"{notice} · {agents} ", "warning"), (f"{notice} ", "warning")
        if sync := desk.syncer.wordings():
            role: Role = "error" if desk.syncer.has_failed and not desk.syncer.is_running else "muted"
            return tuple(
                (f"{words} ", role)
                for words in (
                    f"{one_line(desk.me, 24)} · {agents} · {sync[0]}",
                    *(f"{agents} · {one}" for one in sync),
                    *sync,
                )
            )
        return (f"{one_line(desk.me, 24)} · {agents} ", "muted"), (f"{agents} ", "muted")
