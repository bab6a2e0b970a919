"""A second round: its diff opens on what changed since the last review, under what that review asked."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import BindingType

from waypost.operations import supervision
from waypost.records import Checkpoint, Comment
from waypost.render.comments import MARKS
from waypost.results import Review
from waypost.session import Session
from waypost.util.text import counted, one_line
from waypost_tui.drawing.spans import Paragraph, Spans
from waypost_tui.keys import bind
from waypost_tui.panes.bars import KeyHint
from waypost_tui.review.screen import ReviewScreen
from waypost_tui.review.source import Choice, Listing
from waypost_tui.terminal import hold_keys_for

_SINCE = bind(
    "diff.since-review",
    "L",
    "since",
    "since",
    "Show the whole diff, or only what is new since the last review",
)
_MOST_COMMENTS = 6
_LONGEST = 300


class Rounds(ReviewScreen):
    BINDINGS: ClassVar[list[BindingType]] = [_SINCE]
    HELP_TITLE = "Files and commits"

    def read_diff(self, session: Session, choice: Choice) -> Listing:
        is_opening = self.diff.listing is None and choice == Choice()
        if not (is_opening or choice.since_review):
            return super().read_diff(session, choice)
        work = session.run(supervision.review, self.task_id, fresh=False)
        is_waiting = not work.record.claim and work.record.status != "closed"
        if work.sent_back is None or not (is_waiting or choice.since_review):
            return super().read_diff(session, choice)
        listing = super().read_diff(session, Choice(since_review=True))
        if listing.listed.span is None:
            why, listing = listing.remarks, super().read_diff(session, Choice())
            instead = ["This is the whole diff instead."] * bool(listing.files)
            listing.remarks = tuple(dict.fromkeys((*listing.remarks, *why, *instead)))
        listing.preface = tuple(_asked(work, work.sent_back))
        return listing

    def hints(self) -> list[KeyHint]:
        listing = self.diff.listing
        if not (self.at_diff and listing and listing.listed.round.asked):
            return super().hints()
        return [
            self.hint(_SINCE, "whole diff" if self.choice.since_review else "since review"),
            *super().hints(),
        ]

    async def action_since(self) -> None:
        listing = self.diff.listing
        if listing and listing.listed.round.asked is None:
            self.ctx.say("This work has not been sent back, so this is its first review.")
            return
        self.turn_to(self.diff)
        if listing:
            await hold_keys_for(self, self._switch())

    async def _switch(self) -> None:
        place = self.diff.place
        await self.show_diff(Choice(since_review=not self.choice.since_review))
        if place and place.line:
            # The two diffs number their old lines differently.
            await self.diff.go_to(place.path, place.line if place.side == "new" else None)


def _asked(work: Review, back: Checkpoint) -> Iterator[Paragraph]:
    """The reason, and the comments that are open or were answered since. The summary has them in full."""
    lead: Spans = (f"Round {work.round} ", "heading"), (f"{one_line(back.author, 20)} asked: ", "muted")
    yield Paragraph((*lead, (one_line(back.next, _LONGEST), "plain")))
    found = [
        one
        for one in work.comments
        if one.status == "open" or any(reply.created_at >= back.created_at for reply in one.replies)
    ]
    for one in found[:_MOST_COMMENTS]:
        yield from _comment(one)
    if (more := len(found) - _MOST_COMMENTS) > 0:
        yield Paragraph(((f"The summary has {counted(more, 'more comment')}.", "muted"),))


def _comment(one: Comment) -> Iterator[Paragraph]:
    mark, role = MARKS[one.status]
    place = f"{one_line(one.place, 80)} "
    yield Paragraph(((place, "strong"), (one_line(one.text, _LONGEST), "plain")), ((f"{mark} ", role),))
    if one.replies:
        last = one.replies[-1]
        text = one_line(last.text, _LONGEST) or ("resolved it" if last.resolves else "reopened it")
        yield Paragraph(((f"{one_line(last.author, 20)}: ", "accent"), (text, "plain")), (("  ↳ ", "muted"),))
    else:
        yield Paragraph((("no answer", "warning"),), (("  ↳ ", "muted"),))
