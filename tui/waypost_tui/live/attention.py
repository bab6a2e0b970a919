"""How much waits in the Inbox, and ringing the terminal when more of it holds work."""

from datetime import datetime
from typing import NamedTuple

from textual.app import App

from waypost import results, settings
from waypost.session import Call, reading
from waypost.util.text import one_line
from waypost.views import inbox, listing


class Waiting(NamedTuple):
    total: int = 0
    holding: tuple[results.InboxItem, ...] = ()
    rings: bool = False


@reading
def read_waiting(call: Call) -> Waiting:
    total = listing.count(call, "inbox")
    return Waiting(total, inbox.holding_work(call) if total else (), settings.get(call, "notify"))


class Attention:
    def __init__(self, app: App[int]) -> None:
        self._app = app
        self.waiting = Waiting()
        # With the time, since work that is submitted again keeps its id. None until the first read.
        self._announced: set[tuple[str, datetime]] | None = None

    def update(self, waiting: Waiting) -> None:
        self.waiting = waiting
        raised = {(item.id, item.created_at): item for item in waiting.holding}
        if self._announced is None:
            self._announced = set(raised)
        new = [item for key, item in raised.items() if key not in self._announced]
        self._announced.update(raised)
        if new and waiting.rings:
            verb = "asks" if new[0].kind == "question" else "submitted"
            self._ring(f"Waypost: {new[0].author} {verb}: {new[0].title}")

    def _ring(self, words: str) -> None:
        self._app.bell()
        # OSC 9 is a desktop notification; a terminal without them ignores it. Textual has no call for it.
        if driver := self._app._driver:
            driver.write(f"\x1b]9;{one_line(words, 160)}\x1b\\")
