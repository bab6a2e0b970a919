"""The journal's lines and the roster."""

import os
from collections.abc import Iterator, Sequence
from datetime import datetime

from waypost.render import attention, trails
from waypost.render.spans import CLAIM_STATES, STUCK, dotted
from waypost.results import ActivityEntry, Member
from waypost.util.text import one_line
from waypost.util.times import age
from waypost_tui.drawing.spans import BLANK, Paragraph, Row, Span, Spans

_BRIEF_LINES = 6
_LAST_WIDTH = 30  # so that it keeps to one line, and the roster holds still
_INDENT: Spans = (("  ", "plain"),)


def entry_row(entry: ActivityEntry, now: datetime, *, is_new: bool) -> Row:
    said: Spans = ((one_line(entry.summary), "plain"),)
    if entry.task and entry.task_title:
        before, found, after = said[0][0].partition(entry.task)
        title = one_line(entry.task_title, 48)
        if found:
            said = ((before, "plain"), (title, "strong"), (after, "plain"))
        else:
            said = (*said, (f" · {title}", "muted"))
    lead: Spans = (
        ("▎" if is_new else " ", "success"),
        (age(entry.at, now).rjust(3) + "  ", "muted"),
        (one_line(entry.actor, 24) + " ", "accent"),
    )
    return Row(lead, said)


def roster(members: Sequence[Member], now: datetime, *, briefly: bool) -> Iterator[Paragraph]:
    # In the few lines of a narrow screen, every agent comes before any claim.
    with_claims = not briefly or sum(1 + len(member.claims) for member in members) <= _BRIEF_LINES
    for member in members:
        # An agent that has gone needs attention only if it left claims behind.
        symbol, role = (
            CLAIM_STATES[member.state] if member.claims or member.state != "lapsed" else ("○", "muted")
        )
        word: Span = (member.state, role)
        if member.doing and member.doing.stuck:
            symbol, word = STUCK[0], attention.state(member.doing, now)
        elif member.free:
            symbol, word = "○", ("free", "accent")
        mark: Span = (f"{symbol} ", word[1])
        name: Span = (one_line(member.address), "strong")
        state: Spans = (word, (f"seen {age(member.last_seen, now)} ago", "muted"))
        place: Spans = (
            (member.host or "", "muted"),
            (os.path.basename(member.worktree or ""), "muted"),
            ("hooks fire", "muted") if member.hooked else ("no hook has fired", "warning"),
        )
        if briefly:
            yield Paragraph(dotted(name, *state, *place), (mark,))
        else:
            yield Paragraph(dotted(name, *state), (mark,))
            yield Paragraph(dotted(*place), _INDENT)
        for task in member.claims if with_claims else ():
            yield Paragraph(((one_line(task.title, 70), "plain"),), (("  ↳ ", "muted"),))
        if not briefly:
            if member.trail and (last := trails.latest(member.trail, _LAST_WIDTH)):
                yield Paragraph(last, _INDENT)
            yield BLANK
