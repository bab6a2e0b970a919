"""The Inbox lists what needs the person, with the most work waiting on it first."""

from typing import ClassVar

from waypost.records import Checkpoint, Stored, Task
from waypost.results import InboxItem
from waypost_tui import keys
from waypost_tui.actions import verdicts
from waypost_tui.actions.catalogue import ACTIONS
from waypost_tui.context import AppContext
from waypost_tui.live import sources
from waypost_tui.panes.board_pane import BoardPane
from waypost_tui.screens.base import KeySections
from waypost_tui.screens.pane_screen import PaneScreen

_APPROVE, _END, _EDIT, _TELL = "record.approve", "record.end", "record.edit", "agent.tell"
_RETURN = {"work.send-back": "send back", "task.hand-off": "reassign"}
_CLEAR = {"inbox.clear": "clear", "inbox.clear-all": "clear all info"}
_PAIR = {"record.merge": "merge", _END: "withdraw", _APPROVE: "keep both", _EDIT: "edit", **_CLEAR}
_STUCK = {"agent.window": "window", _TELL: "tell", "inbox.clear": "clear"}
_CLAIMED = {"work.diff": "diff", "task.release": "release"}
# The footer for each kind of item, with what it would rather keep first.
_HINTS = {
    "conflict": {_APPROVE: "choose a side", _TELL: "tell"},
    **dict.fromkeys(("prompt", "failing", "silent"), _STUCK | _CLAIMED),
    "agent": _STUCK,  # stuck with no claim
    "redaction": {**_CLEAR, _EDIT: "edit"},
    "question": {_APPROVE: "answer", _END: "withdraw", _TELL: "tell"},
    "review": {_APPROVE: "approve", "work.diff": "diff", **_RETURN},
    "unmerged": {
        "record.merge": "merge",
        "work.send-back": "send back",
        "work.diff": "diff",
        "inbox.clear": "clear",
    },
    "proposal": {_APPROVE: "approve", _END: "turn down", _TELL: "tell"},
    "lapsed": {"task.release": "release", "task.hand-off": "reassign", **_CLEAR, "work.diff": "diff"},
    "handoff": {_APPROVE: "mark read", "work.diff": "diff", **_RETURN, **_CLEAR},
    "memo": {_APPROVE: "mark read", _TELL: "reply", **_CLEAR},
    "invariant": {_APPROVE: "approve", _END: "retire", _EDIT: "edit", **_CLEAR},
    "document": {_APPROVE: "approve", "work.diff": "revisions", _END: "withdraw", _EDIT: "edit", **_CLEAR},
    "decision": {_APPROVE: "approve", _END: "withdraw", _EDIT: "edit", **_CLEAR},
    "contrary": _PAIR,
    "duplicate": _PAIR,
}
_REVIEWED = ("review", "unmerged", "handoff")


def _has_landed(before: Stored, now: Stored | None) -> bool:
    return isinstance(before, InboxItem) and before.kind == "unmerged" and not (now and now.id == before.id)


class InboxScreen(PaneScreen):
    KEY_SECTIONS: ClassVar[KeySections] = {"Inbox": (keys.OPEN, keys.FILTER, keys.BACK)}

    def __init__(self, ctx: AppContext) -> None:
        super().__init__(ctx, "Inbox", [BoardPane(ctx, 5, (sources.INBOX,), id="inbox")])

    async def reload(self) -> None:
        before = self.pane.selected
        was_read = before if self._reading else None
        await super().reload()
        if before and _has_landed(before, self.pane.selected) and before.id not in self.ctx.live.fresh:
            # The cursor followed the work down when it was approved, past items that still wait.
            await self.pane.action_edge(False)
        following = self.pane.selected
        if not was_read or was_read.id in self.ctx.live.fresh or (following and following.id == was_read.id):
            return
        # The person has dealt with the item that they were reading.
        if following:
            await self.detail.show(following)
            self._show_hints()
        else:
            self.enter(self.pane)

    async def action_act(self, action_id: str) -> None:
        self._notice_selected()
        await super().action_act(action_id)

    def _notice_selected(self) -> None:
        # An item that leaves while marked as new is taken to have left by another's hand, and keeps the keys.
        if item := self.pane.selected:
            self.ctx.live.fresh.pop(item.id, None)

    async def action_mark(self) -> None:
        self._notice_selected()
        await super().action_mark()

    async def action_open(self) -> None:
        self._notice_selected()
        item = self.pane.aimed_at
        if not (isinstance(item, InboxItem) and item.kind in _REVIEWED):
            await super().action_open()
            return
        with self.ctx.reporting_errors():
            work = await self.ctx.store.read(lambda session: sources.record_behind(session, item))
            assert isinstance(work, Task | Checkpoint)
            await verdicts.review(self.ctx, work, at_diff=False)

    def _show_hints(self) -> None:
        item, subject = self.pane.selected, self.subject
        is_elsewhere = not (item and subject and subject.id == item.id)
        if is_elsewhere if self._reading else self.pane.marked:
            super()._show_hints()
            return
        kind = item.kind if isinstance(item, InboxItem) else ""
        if isinstance(item, InboxItem) and item.record_kind == "agent":
            kind = "agent"
        labels = {**_HINTS.get(kind, {_TELL: "tell"}), "app.undo": "undo"}
        if self.ctx.just_answered:
            labels = {"question.decide": "make it a decision", **labels}
        hints = [self.hint(ACTIONS[action].binding, label) for action, label in labels.items()]
        if self._reading or self.pane.filter:
            way = self.hint(keys.BACK, "back" if self._reading else "clear filter")
        elif item:
            way = self.hint(keys.OPEN, "review" if kind in _REVIEWED else "read")
            hints.append(self.hint(keys.FILTER))
        else:
            way = self.hint(keys.BACK)
        self.footer.show([*hints, way, self.hint(keys.HELP)])
