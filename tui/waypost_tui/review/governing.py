"""Shows under each file's header the records that govern it, and those that the agent was not told of."""

from collections.abc import Iterator, Sequence

from waypost.operations import diffs
from waypost.render.rounds import HEARD, headline
from waypost.results import Rule
from waypost.util.text import counted
from waypost_tui.drawing.spans import Paragraph, Span, Spans
from waypost_tui.review.rows import Block
from waypost_tui.review.screen import ReviewScreen
from waypost_tui.review.source import Listing

_MOST = 3  # for each file; the summary lists the rest
_LEAD: Spans = (("  § ", "accent"),)


class Governing(ReviewScreen):
    def on_diff_pane_shown(self) -> None:
        if listing := self.diff.listing:
            self.run_worker(self._show_rules(listing))

    async def _show_rules(self, listing: Listing) -> None:
        with self.ctx.reporting_errors():
            rules = await self.ctx.store.read_slowly(
                lambda session: session.run(diffs.governing, listing.listed)
            )
            if listing is not self.diff.listing:
                return
            now_at = {file.old_path: file.path for file in listing.files if file.old_path}
            found: dict[str, list[Rule]] = {}
            for rule in rules:
                for path in dict.fromkeys(now_at.get(path, path) for path in rule.files):
                    found.setdefault(path, []).append(rule)
            self.diff.set_blocks("governing", (Block(path, [*_lines(found[path])]) for path in found))
            self.diff.set_badges("governing", {path: _badge(found[path]) for path in found})


def _lines(rules: Sequence[Rule]) -> Iterator[Paragraph]:
    for rule in rules[:_MOST]:
        word, role = HEARD[rule.heard]
        what: Spans = ((f"{rule.kind} ", "muted"), (headline(rule), "plain"))
        yield Paragraph((*what, (word and f"  {word}", role)), _LEAD)
    if (more := len(rules) - _MOST) > 0:
        yield Paragraph(((f"and {counted(more, 'other')}", "muted"),), _LEAD)


def _badge(rules: Sequence[Rule]) -> Span:
    if any(rule.heard in ("no", "later") for rule in rules):
        return f"§{len(rules)}!", "warning"
    return f"§{len(rules)}", "muted"
