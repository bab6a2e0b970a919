"""Which tasks are ready, as docs/concepts.md words it: slow, plain, and sharing no code with the store."""

from dataclasses import dataclass, field

LEASE = 30 * 60


@dataclass
class Item:
    type: str
    priority: int
    parent: str | None = None
    blockers: set = field(default_factory=set)
    questions: list = field(default_factory=list)  # open ones that hold it
    status: str = "open"
    until: float | None = None
    holder: str | None = None
    handed_off: bool = False
    submitter: str | None = None
    reserved: tuple[str, float] | None = None

    def become(self, status, **details):
        self.status, self.until, self.holder = status, None, None
        self.handed_off, self.reserved, self.submitter = False, None, None
        vars(self).update(details)


class Oracle:
    def __init__(self, clock):
        self.clock = clock
        self.items = {}  # oldest first
        self.last_call = {}

    def status(self, task):
        item = self.items[task]
        is_due = item.status == "deferred" and item.until is not None and item.until <= self.clock()
        return "open" if is_due else item.status

    def lineage(self, task):
        return [] if task is None else [task, *self.lineage(self.items[task].parent)]

    def children(self, task):
        return {other for other, item in self.items.items() if item.parent == task}

    def unfinished(self, tasks):
        return [task for task in tasks if self.status(task) != "closed"]

    def held(self, task):
        if self.status(task) == "closed":
            return False
        return (
            self.status(task) in ("blocked", "deferred")
            or bool(self.unfinished(self.items[task].blockers))
            or bool(self.items[task].questions)
            or any(map(self.held, self.lineage(task)[1:]))
        )

    def lapsed(self, task):
        holder = self.items[task].holder
        return holder not in (None, "dev") and self.clock() >= self.last_call[holder] + LEASE

    def takeable(self, task):
        return (
            self.status(task) not in ("closed", "review")
            and not self.held(task)
            and self.items[task].type != "epic"
            and not self.unfinished(self.children(task))
        )

    def is_ready(self, task, name):
        reserved_for, until = self.items[task].reserved or (name, 0)
        return (
            self.takeable(task)
            and (self.status(task) == "open" or self.lapsed(task))
            and (reserved_for == name or until <= self.clock())
        )

    def ready(self, name):
        def urgency(task):
            return self.items[task].priority, not (self.items[task].handed_off or self.lapsed(task))

        return sorted((task for task in self.items if self.is_ready(task, name)), key=urgency)

    def freezes(self, task, *, parent=None, blocker=None):
        """Whether, with that change and everything open, some task could never be finished."""
        if parent and task in self.lineage(parent):
            return True
        trial = Oracle(self.clock)
        trial.items = {key: Item("task", 0, i.parent, set(i.blockers)) for key, i in self.items.items()}
        if parent:
            trial.items[task].parent = parent
        if blocker:
            trial.items[task].blockers.add(blocker)
        while ready := trial.ready("dev"):
            trial.items[ready[0]].status = "closed"
        return bool(trial.unfinished(trial.items))
