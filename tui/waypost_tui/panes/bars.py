"""Draws the header above every screen and the footer of key hints below it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from textual import events
from textual.binding import Binding
from textual.strip import Strip
from textual.widget import Widget

from waypost.util.text import counted, one_line
from waypost.util.times import age
from waypost_tui.context import AppContext
from waypost_tui.drawing.palette import fitted, width_of
from waypost_tui.drawing.spans import Role, Span, Spans
from waypost_tui.keys import BOARD_TAB, MOVING, TABS, Tab
from waypost_tui.live.alerts import Waiting

if TYPE_CHECKING:
    from waypost.results.sync import HubState


class KeyHint(NamedTuple):
    key: str
    shown: str
    label: str

    @property
    def spans(self) -> Spans:
        return ((f" {self.shown}", "heading"), (f" {self.label} ", "plain"))


def hint_for(ctx: AppContext, binding: Binding, label: str | None = None) -> KeyHint:
    key = ctx.keys_for(binding)[0]
    return KeyHint(key, ctx.key_shown(key), label or binding.description)


def scroll_hint(ctx: AppContext) -> KeyHint:
    down, up = (hint_for(ctx, binding, "scroll") for binding in MOVING[:2])
    return down._replace(shown=f"{down.shown} {up.shown}")


class Footer(Widget):
    """Shows as many hints as fit. The last two always stay, and a click presses the key."""

    ALLOW_SELECT = False

    def __init__(self, ctx: AppContext) -> None:
        super().__init__()
        self.ctx = ctx
        self.hints: Sequence[KeyHint] = ()

    def show(self, hints: Sequence[KeyHint]) -> None:
        if hints != self.hints:
            self.hints = hints
            self.refresh()

    def render_line(self, y: int) -> Strip:
        spans = tuple(span for hint in self._fitting() for span in hint.spans)
        return self.ctx.palette.line(fitted(spans, self.size.width)).apply_style(self.rich_style)

    def on_click(self, event: events.Click) -> None:
        edge = 0
        for hint in self._fitting():
            edge += width_of(hint.spans)
            if event.x < edge:
                self.app.simulate_key(hint.key)
                return

    def _fitting(self) -> list[KeyHint]:
        hints = list(self.hints)
        while len(hints) > 2 and sum(width_of(hint.spans) for hint in hints) > self.size.width:
            del hints[-3]
        return hints


_SPACE: Span = (" ", "plain")


class Header(Widget):
    """Shows the project, the tabs and the status. A failure or a notice outranks the tabs' names."""

    ALLOW_SELECT = False

    def __init__(self, ctx: AppContext, screen_title: str) -> None:
        super().__init__()
        self.ctx = ctx
        self._screen_title = screen_title

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        name, tabs, right = self._fitting()
        left = (*name, *(span for spans in tabs.values() for span in spans))
        spans = fitted(left, max(width - width_of((right,)), width_of(left)))
        return self.ctx.palette.line(fitted((*spans, right), width)).apply_style(self.rich_style)

    def on_click(self, event: events.Click) -> None:
        name, tabs, _ = self._fitting()
        edge = width_of(name)
        if event.x < edge:
            self.app.call_later(self.app.run_action, "projects")
        for tab, spans in tabs.items():
            if edge <= event.x < edge + width_of(spans):
                self.app.call_later(self.app.run_action, f"visit({tab.key!r})" if tab.key else "board")
            edge += width_of(spans)

    def _fitting(self) -> tuple[Spans, dict[Tab, Spans], Span]:
        product: Span = (" waypost", "heading")
        project = one_line(self._project(), 24)
        count = self._elsewhere()
        others: Spans = ((f"{self.ctx.own('P')} ", "accent"), (f"(+{count:,}) ", "warning")) if count else ()
        names: tuple[Spans, ...] = (
            (product, (" · ", "muted"), (project + "  ", "strong"), *others),
            ((f" {project} ", "strong"), *others),
            (),
        )
        # Among several projects, where the person is matters more than the tabs' names.
        if len(self.ctx.peers) > 1 or self._project() != self.ctx.project:
            names = names[:-1]
        layouts = [
            (name, {tab: self._label(tab, named) for tab in (BOARD_TAB, *TABS)}, right)
            for named in (True, False)
            for statuses in (self._statuses(), self._gist())
            for name in names
            for right in statuses
        ]
        for name, tabs, right in layouts:
            if width_of((*name, right)) + sum(map(width_of, tabs.values())) <= self.size.width:
                return name, tabs, right
        return ((_SPACE,), {}, layouts[-1][2]) if self.ctx.live.problem else layouts[-1]

    def _project(self) -> str:
        return self.ctx.project

    def _waiting(self) -> Waiting:
        return self.ctx.live.alerts.waiting

    def _elsewhere(self) -> int:
        """Count the items that hold work in other projects."""
        others = (one.live for one in self.ctx.peers if one is not self.ctx and not one.live.problem)
        return sum(len(live.alerts.waiting.holding) for live in others)

    def _label(self, tab: Tab, named: bool) -> Spans:
        key = f"{self.ctx.own(tab.key)} " if tab.key else ""
        waiting = self._waiting()
        count = f"({waiting.total}) " if tab.title == "Inbox" and waiting.total.number else ""
        badge: Span = (count, "warning" if waiting.holding else "plain")
        if tab.title == self._screen_title:
            return (_SPACE, (key + tab.title, "current"), _SPACE, badge)
        return (_SPACE, (key, "accent"), (f"{tab.title} " if named or not key else "", "muted"), badge)

    def _sync_wordings(self) -> tuple[str, ...]:
        """Say how the sync stands, longest wording first. There are none for a project that never synced."""
        synced_at, unsent, _ = self.ctx.live.sync
        if self.ctx.live.is_syncing:
            return ("syncing…",)
        if synced_at is None:
            return ()
        ago = age(synced_at, self.ctx.now())
        word = "sync failed" if self.ctx.live.sync_failed else f"synced {ago}"
        long = f"{word}, last {ago}" if self.ctx.live.sync_failed else word
        return (f"{long}, {unsent:,} unsent", f"{word} ↑{unsent}") if unsent else (long, word)

    def _team_statuses(self, hub: "HubState", agents: str) -> tuple[Span, ...]:
        """Return the same for a team's store. The hub outranks git's sync, unless that is in trouble."""
        live, notice = self.ctx.live, one_line(self.ctx.notice or "").partition(". ")[0]
        trouble = "hub refuses writes" if hub.connected else "hub offline"
        word = trouble if hub.problem else "hub connected" if hub.connected else "hub connecting…"
        brief = "hub ✓" if hub.connected and not hub.problem else word
        long, short = (
            (f"{word}, {hub.unsent:,} unsent", f"{brief} ↑{hub.unsent}") if hub.unsent else (word, brief)
        )
        if live.is_syncing or live.sync_failed:
            long = f"{long} · {'syncing…' if live.is_syncing else 'sync failed'}"
        me = one_line(f"{self.ctx.me}@{hub.machine}", 36)
        wordings = [f"{me} · {agents} · {long}", f"{agents} · {long}", f"{agents} · {short}", short]
        if notice:
            wordings = [f"{notice} · {one}" for one in wordings]
        role: Role = "warning" if hub.problem or live.sync_failed else "muted"
        return tuple((f"{words} ", role) for words in wordings)

    def _gist(self) -> tuple[Span, ...]:
        """Return a notice's first sentence, for where the whole would cost the tabs their names."""
        notice = None if self.ctx.live.problem or self.ctx.live.hub else self.ctx.notice
        return ((f"{one_line(notice).partition('. ')[0]} ", "warning"),) if notice else ()

    def _statuses(self) -> tuple[Span, ...]:
        """Return what the right-hand end may say, longest first."""
        ctx = self.ctx
        if ctx.live.problem:
            return ((f"! {one_line(ctx.live.problem)} ", "error"),)
        agents = counted(ctx.live.agents_at_work, "agent")
        if hub := ctx.live.hub:
            return self._team_statuses(hub, agents)
        if ctx.notice:
            notice = one_line(ctx.notice)
            return (f"{notice} · {agents} ", "warning"), (f"{notice} ", "warning")
        if sync := self._sync_wordings():
            role: Role = "error" if ctx.live.sync_failed and not ctx.live.is_syncing else "muted"
            return tuple(
                (f"{words} ", role)
                for words in (
                    f"{one_line(ctx.me, 24)} · {agents} · {sync[0]}",
                    *(f"{agents} · {one}" for one in sync),
                    *sync,
                )
            )
        return (f"{one_line(ctx.me, 24)} · {agents} ", "muted"), (f"{agents} ", "muted")
