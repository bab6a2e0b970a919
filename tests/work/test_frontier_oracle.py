"""After any sequence of commands, the store and a naive model agree on what is ready and what is held."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.db.clones import clone, seeded
from tests.support import Clock
from tests.work.oracle import LEASE, Item, Oracle
from waypost.errors import NotFound, Refused
from waypost.operations import claims, handoffs, links, messages, reviews, status, tasks
from waypost.views import listing
from waypost.work import frontier

NAMES = ("dev", "amber", "birch")
TYPES = ("task", "bug", "feature", "chore", "epic")


class Run:
    """Each command goes to the store, and to the oracle if the store took it."""

    def __init__(self, copy):
        self.copy = copy
        self.oracle = Oracle(copy.clock)

    def step(self, command, name, first, second):
        known = list(self.oracle.items)
        self.name, self.number = name, second
        self.task, self.other = (known[n % len(known)] if known else None for n in (first, second))
        self.item = self.oracle.items.get(self.task)
        if command != "wait":
            self.oracle.last_call[name] = self.copy.clock()
        getattr(self, command)()

    def call(self, operation, *args, **kwargs):
        return self.copy.session(self.name).run(operation, *args, **kwargs)

    def accepted(self, operation, *args, **kwargs):
        before = len(self.copy.lines())
        try:
            self.call(operation, *args, **kwargs)
        except (Refused, NotFound):
            # All that a refusal may leave behind is a late holder's note.
            assert all('"kind":"note"' in line for line in self.copy.lines()[before:])
            return False
        return True

    def wait(self):
        self.copy.clock.advance(minutes=(1, 15, 29, 30, 60)[self.number % 5])

    def create(self, parent=None):
        kind, priority = TYPES[self.number % 5], self.number % 2
        task = self.call(tasks.create, "Work", type=kind, priority=priority, parent=parent)
        self.oracle.items[task.id] = Item(kind, priority, parent)

    def split(self):
        self.create(self.task)

    def edit(self):
        self.item.type, self.item.priority = TYPES[self.number % 5], self.number % 3
        self.call(tasks.update, self.task, type=self.item.type, priority=self.item.priority)

    def move(self):
        is_sound = not self.oracle.freezes(self.task, parent=self.other)
        assert self.accepted(tasks.update, self.task, parent=self.other) == is_sound
        if is_sound:
            self.item.parent = self.other

    def detach(self):
        self.call(tasks.update, self.task, parent="")
        self.item.parent = None

    def link(self):
        is_sound = not self.oracle.freezes(self.task, blocker=self.other)
        assert self.accepted(links.add, self.task, self.other) == is_sound
        if is_sound:
            self.item.blockers.add(self.other)

    def relate(self):
        kind = ("related", "discovered-from")[self.number % 2]
        assert self.accepted(links.add, self.task, self.other, kind) == (self.task != self.other)

    def unlink(self):
        blocker = next((task for task in self.oracle.items if task in self.item.blockers), self.other)
        assert self.accepted(links.remove, self.task, blocker, "blocks") == bool(self.item.blockers)
        self.item.blockers.discard(blocker)

    def claim(self):
        is_ready = self.oracle.is_ready(self.task, self.name)
        assert self.accepted(claims.claim, self.task) == is_ready
        if is_ready:
            self.item.become("in_progress", holder=self.name)

    def take(self):
        is_takeable = self.oracle.takeable(self.task)
        assert self.accepted(claims.claim, self.task, take=True) == is_takeable
        if is_takeable:
            self.item.become("in_progress", holder=self.name)

    def next(self):
        if ready := self.oracle.ready(self.name):
            assert self.call(claims.claim_next).id == ready[0]
            self.oracle.items[ready[0]].become("in_progress", holder=self.name)
        else:
            with pytest.raises(NotFound):
                self.call(claims.claim_next)

    def let_go(self, **details):
        stays = self.item.status in ("blocked", "deferred")
        self.item.become(self.item.status if stays else "open", until=self.item.until, **details)

    def release(self):
        if self.accepted(claims.release, self.task):
            self.let_go()

    def hand_off(self):
        to = (None, "amber", "birch")[self.number % 3]
        if self.accepted(handoffs.hand_off, self.task, done="Half", next="The rest", to=to):
            self.let_go(handed_off=True, reserved=to and (to, self.copy.clock() + LEASE))

    def block(self):
        if self.accepted(status.block, self.task, reason="No key"):
            self.item.status, self.item.until = "blocked", None

    def unblock(self):
        was = self.oracle.status(self.task)
        if not self.accepted(status.unblock, self.task):
            return
        if was in ("blocked", "deferred"):
            self.item.status, self.item.until = "in_progress" if self.item.holder else "open", None
        else:
            self.item.blockers -= set(self.oracle.unfinished(self.item.blockers))

    def defer(self):
        minutes = (0, 15, 60)[self.number % 3]
        if self.accepted(status.defer, self.task, until=f"+{minutes}m" if minutes else None):
            self.item.become("deferred", until=self.copy.clock() + minutes * 60 if minutes else None)

    def close(self):
        may = self.item.status != "closed" and (
            self.name in ("dev", self.item.holder) or not self.item.holder
        )
        if self.accepted(status.close, [self.task], reason="Done"):
            assert may
            assert self.name == "dev" or self.item.status != "review"
            self.item.become("closed")

    def reopen(self):
        is_closed = self.item.status == "closed"
        assert self.accepted(status.reopen, self.task) == is_closed
        if is_closed:
            self.item.become("open")

    def ask(self):
        if self.item.status != "closed":
            asked = self.call(messages.ask, "Which?", task=self.task, hold=self.number % 3 > 0)
            self.item.questions += [asked] if asked.hold else []
        else:
            assert not self.accepted(messages.ask, "Which?", task=self.task, hold=True)

    def answer(self):
        item = next((item for item in self.oracle.items.values() if item.questions), None)
        if item is None:
            self.ask()
            return
        is_own = self.name == item.questions[0].author != "dev"
        assert self.accepted(messages.answer, item.questions[0].id, "That") != is_own
        del item.questions[: not is_own]

    def submit(self):
        if self.accepted(handoffs.submit, self.task, done="All"):
            self.item.become("review", submitter=self.item.holder or self.name)

    def rule(self):
        task = next((task for task, item in self.oracle.items.items() if item.submitter), None)
        if task is None:
            self.submit()
            return
        item = self.oracle.items[task]
        may = self.name == "dev" or self.name != item.submitter
        assert self.accepted((reviews.approve, reviews.send_back)[self.number % 2], task, reason="So") == may
        if may and self.number % 2:
            item.become("in_progress", holder=item.submitter)
        elif may:
            item.become("closed")

    def check(self, name):
        ready = self.copy.peek(name, listing.page, "ready").items
        assert [task.id for task in ready] == self.oracle.ready(name)
        held = self.copy.peek(name, listing.page, "blocked").items
        assert {task.id for task in held} == set(filter(self.oracle.held, self.oracle.items))

    def check_every_task(self, name):
        for task in self.copy.peek(name, listing.page, "all").items:
            assert task.status == self.oracle.status(task.id)
            assert task.assignee == self.oracle.items[task.id].holder
            assert task.held == self.oracle.held(task.id)
            assert task.ready == self.oracle.is_ready(task.id, name)
            assert task.ready != bool(self.copy.peek(name, frontier.why_not_ready, task.id))


COMMANDS = (
    *("wait", "wait", "wait", "create", "split", "edit", "move", "move", "detach", "link", "link", "relate"),
    *("unlink", "claim", "take", "next", "next", "release", "hand_off", "block", "unblock", "unblock"),
    *("defer", "close", "reopen", "ask", "answer", "submit", "rule", "rule"),
)
numbers = st.integers(0, 29)
steps = st.tuples(st.sampled_from(COMMANDS), st.sampled_from(NAMES), numbers, numbers)


@seeded(24)
@given(st.lists(steps, min_size=30, max_size=50))
def test_the_frontier_equals_the_oracle(script):
    with clone(Clock(1_800_000_000)) as copy:
        run = Run(copy)
        for number in range(4):
            run.step("create", "dev", 0, number)
        for command, name, first, second in script:
            run.step(command, name, first, second)
            run.check(NAMES[first % 3])
        run.check_every_task("amber")
        assert copy.tables() == copy.rebuilt()


@seeded(10)
@given(
    st.lists(
        st.tuples(st.sampled_from(("link", "move", "unlink")), numbers, numbers), min_size=20, max_size=30
    )
)
def test_exactly_the_changes_that_would_freeze_work_are_refused(script):
    with clone(Clock(1_800_000_000)) as copy:
        run = Run(copy)
        for _ in range(6):
            run.step("create", "dev", 0, 0)
        for command, first, second in script:
            run.step(command, "dev", first, second)
        run.check_every_task("dev")
