"""Reads what waits in the Inbox, and rings when new work waits on the person."""

from datetime import datetime
from typing import NamedTuple

from textual.app import App

from waypost.operations import lists, settings, supervision
from waypost.operations.lists import Count
from waypost.render import attention
from waypost.results import InboxItem
from waypost.session import Session
from waypost.util.text import one_line


class Waiting(NamedTuple):
    """How many items the Inbox has, and those among them that hold up work."""

    total: Count = Count()
    holding: tuple[InboxItem, ...] = ()
    rings: bool = False
    has_prompts: bool = False


def read_waiting(session: Session) -> Waiting:
    total = session.run(lists.count, "inbox")
    holding = session.run(supervision.holding_work) if total.number else ()
    return Waiting(total, holding, session.run(settings.get, "notify"), session.run(supervision.has_prompts))


class InboxAlerts:
    """Rings once for each item that comes to hold up work."""

    def __init__(self, app: App[int]) -> None:
        self._app = app
        self.waiting = Waiting()
        self.project = ""  # its name, where there are several
        # With the time, since work that is submitted again keeps its id. None until the first read.
        self._announced: set[tuple[str, datetime]] | None = None

    @property
    def stuck(self) -> set[tuple[str, datetime]]:
        """The stuck agents, each with since when."""
        return {(item.author, item.created_at) for item in self.waiting.holding if item.doing}

    def update(self, waiting: Waiting) -> None:
        self.waiting = waiting
        raised = {(item.id, item.created_at): item for item in waiting.holding}
        if self._announced is None:
            self._announced = set(raised)
        new = [item for key, item in raised.items() if key not in self._announced]
        self._announced.update(raised)
        if new and waiting.rings:
            self._ring(new[0])

    def _ring(self, item: InboxItem) -> None:
        sender = f"Waypost, {self.project}" if self.project else "Waypost"
        verb = "asks" if item.kind == "question" else "submitted"
        verb = attention.sentence(item.doing, 60) if item.doing else verb
        words = one_line(f"{sender}: {item.author} {verb}: {item.title}", 160)
        self._app.bell()
        # OSC 9 is a desktop notification; a terminal without them ignores it. Textual has no call for it.
        if driver := self._app._driver:
            driver.write(f"\x1b]9;{words}\x1b\\")
