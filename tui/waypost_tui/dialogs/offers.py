"""Offers what was found in a new store's project. A digit accepts one offer, and nothing else does."""

import asyncio
from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from waypost.errors import Refused, WaypostError
from waypost.hosts.setup import check, install
from waypost.operations import imports
from waypost.operations.first_run import ABOUT_HOSTS, MOST_OFFERS, Offer
from waypost.session import Session
from waypost.util.text import counted, one_line
from waypost_tui.context import AppContext
from waypost_tui.dialogs.dialog import Dialog, Problem, key_hints, key_line

_MOST_LETTERS = 250  # what fits under nine offers in 24 rows


class Offers(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(place + 1), f"accept({place})", "Accept") for place in range(MOST_OFFERS)),
        Binding("enter,escape,q", "cancel", "Go on to the Board", id="offers.done"),
    ]

    def __init__(self, ctx: AppContext, offers: Sequence[Offer], remark: str) -> None:
        super().__init__()
        self._ctx, self._offers = ctx, offers
        self._marks: dict[Offer, str] = {}
        self._warned: Offer | None = None  # the import whose decisions would bind agents
        self._turn = asyncio.Lock()  # two hosts may write the same file
        self._rows, self._problem, self._keys = Static(), Problem(), key_line()
        about = [ABOUT_HOSTS] * any(one.verb == "setup" for one in offers)
        self._outcome = Static(" ".join((*about, remark)).strip(), markup=False, classes="outcome")

    def compose(self) -> ComposeResult:
        with self.frame("First steps"):
            yield Static("The store is ready. From what is here, you can:", classes="subject")
            yield from (self._rows, self._outcome, self._problem, self._keys)

    def on_mount(self) -> None:
        self._show()

    def action_accept(self, place: int) -> None:
        if place < len(self._offers) and (offer := self._offers[place]) not in self._marks:
            self._marks[offer] = "…"
            self._show()
            # The app's worker, so that a long import goes on once the dialog is closed.
            self.app.run_worker(self._carry_out(offer), group="offers")

    async def _carry_out(self, offer: Offer) -> None:
        has_agreed, self._warned = self._warned == offer, None
        binding: list[str] = []

        def consent(found: imports.Summary) -> bool:
            binding.extend(() if has_agreed else found.binding)
            return has_agreed

        def work(session: Session) -> str:
            if offer.verb == "setup":
                return _connect(session.cwd, offer.argument)
            return _imported(session.run(imports.import_path, offer.argument, consent=consent))

        said, problem = "", ""
        try:
            async with self._turn:
                said = await self._ctx.store.detached(work)
            self._marks[offer] = "✓"
        except WaypostError as error:
            del self._marks[offer]
            if isinstance(error, Refused) and binding:
                self._warned = offer
                said = _warning(binding, self._offers.index(offer) + 1)
            else:
                problem = error.message
        if self.is_attached:
            self._outcome.update(one_line(said, _MOST_LETTERS + 80))
            self._problem.say(problem)
            self._show()
        elif self._warned == offer:
            self._ctx.say(f"{offer.argument} was not imported, since you had not agreed to it.", "warning")
        else:
            self._ctx.say(problem or said, "error" if problem else "information")

    def _show(self) -> None:
        width = max(len(one.title) for one in self._offers)
        rows = (
            Content.assemble(
                (self._marks.get(one, str(number)), "$success" if one in self._marks else "b $primary"),
                f"  {one.title:{width}}  ",
                (one_line(one.argument, 38) if one.verb == "import" else "", "dim"),
            )
            for number, one in enumerate(self._offers, 1)
        )
        self._rows.update(Content("\n").join(rows))
        last = len(self._offers)
        accept = [(f"1–{last}" if last > 1 else "1", "do it now")] * (len(self._marks) < last)
        self._keys.update(key_hints(*accept, ("enter", "go on to the Board")))


def _connect(cwd: str, host: str) -> str:
    install.install(cwd, host)
    left = " ".join(one.message for one in check.findings(cwd, host) if one.state != "ok")
    if len(left) > _MOST_LETTERS:
        left = f"{one_line(left, _MOST_LETTERS)} To read it all, run: waypost setup {host} --check"
    return f"Connected. Left for you: {left}" if left else "Connected."


def _imported(done: imports.Summary) -> str:
    tallies = (
        (done.tasks, "task", None),
        (done.decisions, "decision", None),
        (done.memories, "memory", "memories"),
        (done.documents, "document", None),
    )
    counts = ", ".join(counted(tally.total, one, many) for tally, one, many in tallies if tally.total)
    left_out = (f"{one.message}: {one.count:,}." for one in done.remarks if one.skipped)
    return " ".join((f"Imported {counts or 'its records'}.", *left_out))


def _warning(binding: list[str], number: int) -> str:
    count = counted(len(binding), "decision")
    first = one_line(binding[0], 100)
    return f"Agents would be told to follow {count}, such as “{first}”. Press {number} again to import."
