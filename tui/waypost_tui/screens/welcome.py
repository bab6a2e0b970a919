"""Says that there is no store here, and offers to make one."""

import os
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Static

from waypost.errors import WaypostError
from waypost.hints import in_a_terminal
from waypost.operations import first_run, sync
from waypost.render import reports
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.dialogs.dialog import Dialog, Problem, key_line
from waypost_tui.live.threads import detached


class Welcome(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,y", "create", "Make a store", id="welcome.create"),
        Binding("P", "app.projects", "Go to a known project", id="welcome.projects"),
        Binding("q,n,escape", "app.quit", "Quit", id="welcome.quit"),
    ]

    _is_making = False

    def __init__(self, *, has_projects: bool) -> None:
        super().__init__()
        self._has_projects = has_projects

    class StoreMade(Message):
        def __init__(self, session: Session, report: str, offers: tuple[first_run.Offer, ...]) -> None:
            super().__init__()
            self.offers = offers
            self.report = report
            self.session = session

    def compose(self) -> ComposeResult:
        folder = one_line(os.path.basename(os.getcwd()) or "/", 60)
        with self.frame("waypost"):
            yield Static(f"There is no Waypost store in {folder} yet.", markup=False, classes="subject")
            yield Static(
                "A store keeps this project's tasks, claims, decisions and memories, for you and for your "
                "agents. If the project has a sync branch, the store is filled from it. Nothing is "
                "sent until you sync.\n\nYou can then connect your agent hosts, and import what the project "
                "already has.\n\nTo look around first, quit and run: waypost demo"
            )
            yield Problem()
            others = [("P", "go to a known project")] * self._has_projects
            yield key_line(("enter", "make a store"), *others, ("q", "quit"))

    def action_create(self) -> None:
        if not self._is_making:
            self._is_making = True
            self.query_one(Problem).say("Making the store, and looking for a sync branch…")
            self.run_worker(self._create())

    async def _create(self) -> None:
        try:
            self.app.post_message(self.StoreMade(*await detached(_make_store)))
        except WaypostError as error:
            self._is_making = False
            self.query_one(Problem).say(error.message)


def _make_store() -> tuple[Session, str, tuple[first_run.Offer, ...]]:
    with Session.create() as session:  # closes this passing thread's connection
        session.wording = in_a_terminal
        found, warnings = session.ask(sync.pick_up)
        offers, more = session.ask(first_run.offers)
    return session, " ".join((reports.received(found) if found else "", *warnings, *more)).strip(), offers
