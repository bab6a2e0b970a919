"""The digest as sections, which the terminal, Markdown and the workstation all show, and the counts."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from math import ceil
from typing import TypeVar

from waypost.exchange.writers import inline
from waypost.hints import Hint, as_command
from waypost.records import Decision, Page
from waypost.render import attention
from waypost.render.layout import advice, joined, lines
from waypost.render.paint import faint, strong
from waypost.render.spans import Line, Role, Section, Sheet, Span, Spans, bracketed, dotted, state_word
from waypost.results import InboxItem
from waypost.results.digest import AgentShare, Digest, Finished, PlanShare, Stats
from waypost.util.text import counted, one_line
from waypost.util.times import age

Item = TypeVar("Item")

CHART = "chart"
_BARS = "·▁▂▃▄▅▆▇█"
_CHART_WIDTH = 50
_LONGEST_TITLE = 100
_LONGEST_COMMAND = 60
_LONGEST_NAME = 30
_AXIS = {"hour": "%a %H:%M", "day": "%a %d %b", "week": "%d %b", "month": "%b %Y", "year": "%Y"}


def sheet(found: Digest) -> Sheet:
    """What needs the person comes first. An empty section is left out."""
    now, start = found.until, found.since.astimezone()
    when = start.strftime("%a %d %b %H:%M" if start.year == now.astimezone().year else "%d %b %Y %H:%M")
    width = max((len(_name(one.name)) for one in found.by_agent.items), default=0)
    sections = (
        Section(CHART, "", _chart(found)),
        _section("Needs you", found.needs_you, lambda one: _waiting(one, now)),
        _section("Stuck", found.stuck, lambda one: _stuck(one, now)),
        _section("Unmerged", found.unmerged, lambda one: _unmerged(one, now)),
        _section("Finished", found.finished, lambda one: _finished(one, now)),
        _section("Decided", found.decided, lambda one: _decided(one, now)),
        _section("By agent", found.by_agent, lambda one: _agent(one, width)),
        _section("By plan", found.by_plan, _plan),
    )
    return Sheet(f"What happened since {when} ({age(found.since, now)} ago)", summary(found), sections)


def summary(found: Digest) -> Spans:
    """The digest in one line."""
    needed = found.needs_you.total
    counts: tuple[tuple[int, str, Role], ...] = (
        (needed, "needs you" if needed == 1 else "need you", "warning"),
        (found.stuck.total, "stuck", "error"),
        (found.unmerged.total, "unmerged", "warning"),
        (found.finished.total, "finished", "plain"),
        (found.opened, "opened", "plain"),
        (found.decided.total, "decided", "plain"),
    )
    said: list[Span] = [(f"{count:,} {words}", role) for count, words, role in counts if count]
    return dotted(*said) or (("Nothing needs you, and nothing was opened, finished or decided.", "muted"),)


def markdown(found: Digest) -> str:
    """The digest as Markdown, in which no stored text can pass for markup."""
    whole = sheet(found)
    zone = found.since.astimezone().strftime("UTC%z")
    blocks = [f"# {inline(whole.title)}", f"{inline(_words(whole.facts))} · times are {zone}"]
    for part in whole.sections:
        if part.lines and part.name == CHART:
            blocks.append(lines("```text", *(_words(line.body) for line in part.lines), "```"))
        elif part.lines:
            blocks += [f"## {part.heading} ({part.aside[0]})", lines(*map(_bullet, part.lines))]
    return "\n\n".join(blocks)


def stats(found: Stats) -> str:
    def count(label: str, number: int) -> str:
        return f"  {faint(f'{label:14}')}{number:>9,}"

    # "Blocked" alone means what it does on the Board, and the status is only one cause of that.
    labels = {status: state_word(status) for status in found.by_status} | {"blocked": "set to blocked"}
    return lines(
        strong(f"{counted(found.total, 'task')}, by status"),
        *(count(labels[status], number) for status, number in found.by_status.items()),
        strong("Of the unfinished"),
        count("ready", found.ready),
        count("blocked", found.blocked),
        strong("Other records"),
        count("in the Inbox", found.inbox),
        *(count(name, getattr(found, name)) for name in ("decisions", "invariants", "memories", "documents")),
    )


def _section(heading: str, page: Page[Item], line: Callable[[Item], Line]) -> Section:
    left = page.total - len(page.items)
    more = Line(((f"And {left:,} more.", "muted"),), hint=Hint("see them all", limit=0)) if left else None
    return Section(heading.lower(), heading, (*map(line, page.items), more), (f"{page.total:,}", "muted"))


def _entry(record: str, title: str, *facts: object, before: Spans = (), after: Spans = ()) -> Line:
    body: Spans = (*before, (one_line(title, _LONGEST_TITLE), "plain"), *after, bracketed(*facts))
    return Line(body, id=one_line(record))


def _waiting(one: InboxItem, now: datetime) -> Line:
    kind: Span = (f"{one.kind}: ", "warning" if one.holds_work else "muted")
    return _entry(one.id, one.title, _name(one.author), age(one.created_at, now), _held(one), before=(kind,))


def _stuck(one: InboxItem, now: datetime) -> Line:
    trouble = attention.sentence(one.doing, _LONGEST_COMMAND) if one.doing else "let its claim lapse"
    why: Span = (f": {_name(one.author)} {trouble}", attention.role(one.doing) if one.doing else "error")
    record = one.id if one.task else ""
    return _entry(record, one.title, age(one.created_at, now), _held(one), after=(why,))


def _held(one: InboxItem) -> str:
    return f"holds up {counted(one.waiting, 'task')}" if one.waiting > 1 else ""


def _unmerged(one: InboxItem, now: datetime) -> Line:
    files = one.landing.conflicts if one.landing else ()
    clash: Spans = ((f"  conflicts in {counted(len(files), 'file')}", "error"),) if files else ()
    return _entry(one.id, one.title, f"approved {age(one.created_at, now)} ago", after=clash)


def _finished(one: Finished, now: datetime) -> Line:
    reason: Spans = ((f": {one_line(one.reason, _LONGEST_TITLE)}", "muted"),) if one.reason else ()
    return _entry(one.id, one.title, one.by and _name(one.by), age(one.closed_at, now), after=reason)


def _decided(one: Decision, now: datetime) -> Line:
    return _entry(one.id, one.choice, _name(one.author), age(one.created_at, now))


def _agent(one: AgentShare, width: int) -> Line:
    held = one.claims and f"holds {counted(one.claims, 'task')}"
    done = joined(_tally(finished=one.finished, opened=one.opened, decided=one.decided), held, by=", ")
    return Line(((_name(one.name).ljust(width) + "  ", "strong"), (done, "plain")))


def _plan(one: PlanShare) -> Line:
    done: Span = (f": {_tally(finished=one.finished, opened=one.opened)}", "plain")
    return _entry(one.id, one.title, f"{one.closed_count:,} of {one.step_count:,} done", after=(done,))


def _tally(**counts: int) -> str:
    return joined(*(f"{verb} {count:,}" for verb, count in counts.items() if count), by=", ")


def _name(name: str) -> str:
    return one_line(name, _LONGEST_NAME)


def _chart(found: Digest) -> Iterator[Line]:
    """Two rows of bars on one scale, over the times at which the first and the last bar start."""
    opened, closed = [one.opened for one in found.chart], [one.closed for one in found.chart]
    if not (tallest := max((*opened, *closed), default=0)):
        return
    cells = min(max(_CHART_WIDTH // len(found.chart), 1), 4)

    def row(label: str, counts: Sequence[int], role: Role) -> Line:
        heights = (ceil(count * (len(_BARS) - 1) / tallest) for count in counts)
        bars: list[Span] = [
            ((_BARS[height] * (max(cells - 1, 1) if height else 1)).ljust(cells), role if height else "muted")
            for height in heights
        ]
        return Line(((f"{label}  ", "muted"), *bars, (f" {sum(counts):,}", "plain")))

    yield row("Opened", opened, "accent")
    yield row("Closed", closed, "success")
    first = found.chart[0].start.astimezone().strftime(_AXIS[found.chart_unit])
    scale = f"from {first} to now, by {found.chart_unit}; the tallest is {tallest:,}"
    yield Line(((" " * len("Opened  ") + scale, "muted"),))


def _words(spans: Spans) -> str:
    return "".join(text for text, _ in spans)


def _bullet(line: Line) -> str:
    if line.hint:
        return f"- {advice(as_command, _words(line.body), line.hint)}"
    return f"- {inline(joined(line.id, _words(line.body), by=' '))}"
