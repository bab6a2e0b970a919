"""The Python door: what an agent does, for orchestrators. docs/python.md describes it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ParamSpec, Self, TypeVar

from waypost.briefing import prime as briefing
from waypost.corrections import write_back
from waypost.errors import NothingReady
from waypost.knowledge import memories, revisions, staleness
from waypost.operations import (
    claims,
    documents,
    evidence,
    handoffs,
    knowledge,
    links,
    messages,
    plans,
    status,
    tasks,
)
from waypost.records import (
    DEFAULT_PRIORITY,
    Checkpoint,
    Decision,
    Document,
    Invariant,
    Memo,
    Memory,
    News,
    Note,
    Page,
    Proposal,
    Question,
    Task,
    Verification,
)
from waypost.results import Hit
from waypost.session import Operation, Session
from waypost.views import listing
from waypost.views import search as searching
from waypost.work import discussion, frontier, lookup
from waypost.work.filters import TaskFilter

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Agent:
    """The store that serves `path`, opened as the agent `name`. Every call renews its lease.

    `path` is the agent's worktree, the current directory by default. `create` makes a missing store.
    """

    def __init__(
        self, name: str, path: str | os.PathLike[str] | None = None, *, create: bool = False
    ) -> None:
        self._session = (Session.create if create else Session.open)(path, name or "")
        self._warnings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self._session.caller.name

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the last call had to say beside its result."""
        return self._warnings

    def disconnect(self) -> None:
        """Close this thread's connection. Claims stay until they lapse."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.disconnect()

    def prime(self, *, task: str | None = None, budget: int | None = None) -> str:
        """The briefing, to put in a prompt. The news in it counts as heard."""
        briefed = self._run(briefing.prime, task=task, budget=budget)
        self._session.heard(briefed.receipt)
        return briefed.briefing.text

    def news(self) -> tuple[News, ...]:
        """Answers, memos and corrections since the last `news` or `prime`."""
        self.heartbeat()
        delivery = self._session.news()
        self._session.heard(delivery.receipt)
        return delivery.items

    def ready(self, *, labels: Sequence[str] = (), parent: str | None = None, limit: int = 50) -> Page[Task]:
        """What can be claimed now, best first. A `limit` of 0 means all."""
        return self._run(listing.page, "ready", TaskFilter(labels=_many(labels), parent=parent), limit)

    def tasks(self, query: str = "", *, parent: str | None = None, limit: int = 50) -> Page[Task]:
        """Tasks of any status. `query` is a filter such as `label:auth status:review`."""
        wanted = replace(TaskFilter.parse(query), parent=parent)
        return self._run(listing.page, "all", wanted, limit)

    def task(self, task: str, /) -> Task:
        return self._run(lookup.task, task)

    def why_not_ready(self, task: str, /) -> tuple[str, ...]:
        return self._run(frontier.why_not_ready, task)

    def search(self, query: str, *, limit: int = 20) -> Page[Hit]:
        return self._run(searching.search, query, limit)

    def create(
        self,
        title: str,
        *,
        description: str = "",
        type: str = "task",
        priority: int = DEFAULT_PRIORITY,
        labels: Sequence[str] = (),
        parent: str | None = None,
        deps: Sequence[str] = (),
        acceptance: Sequence[str] = (),
        prompt: str = "",
        paths: Sequence[str] = (),
    ) -> Task:
        """Each of `deps` is an id that the task waits on, or `TYPE:ID`."""
        return self._run(
            tasks.create,
            title,
            description=description,
            type=type,
            priority=priority,
            labels=labels,
            parent=parent,
            deps=_many(deps),
            acceptance=acceptance,
            prompt=prompt,
            paths=paths,
        )

    def create_plan(self, markdown: str, *, variables: Mapping[str, str] | None = None) -> Task:
        """Make an epic and its steps from a plan file's text, and return the epic."""
        plan = self._run(plans.create, markdown, source="The plan", variables=variables or {})
        return self._session.run(lookup.task, plan.id or "")

    def update(
        self,
        task: str,
        /,
        *,
        title: str | None = None,
        description: str | None = None,
        priority: int | None = None,
        labels: Sequence[str] | None = None,
        parent: str | None = None,
        acceptance: Sequence[str] | None = None,
        prompt: str | None = None,
        paths: Sequence[str] | None = None,
        if_version: int | None = None,
    ) -> Task:
        """None leaves a field as it is. A task that has changed since `if_version` raises `Outdated`."""
        return self._run(
            tasks.update,
            task,
            title=title,
            description=description,
            priority=priority,
            labels=labels,
            parent=parent,
            acceptance=acceptance,
            prompt=prompt,
            paths=paths,
            if_version=if_version,
        )

    def link(self, task: str, other: str, /, *, type: str = "blocks") -> Task:
        """By default, `task` then waits on `other`."""
        return self._run(links.add, task, other, type)

    def unlink(self, task: str, other: str, /) -> Task:
        return self._run(links.remove, task, other)

    def block(self, task: str, /, *, reason: str) -> Task:
        return self._run(status.block, task, reason=reason)

    def unblock(self, task: str, /) -> Task:
        return self._run(status.unblock, task)

    def defer(self, task: str, /, *, until: str | None = None) -> Task:
        return self._run(status.defer, task, until=until)

    def reopen(self, task: str, /, *, reason: str = "") -> Task:
        return self._run(status.reopen, task, reason=reason)

    def claim(self, task: str, /, *, take: bool = False) -> Task:
        return self._run(claims.claim, task, take=take)

    def claim_next(self, *, labels: Sequence[str] = (), parent: str | None = None) -> Task | None:
        """The best ready task, now claimed, or None when there is none."""
        try:
            return self._run(claims.claim_next, TaskFilter(labels=_many(labels), parent=parent))
        except NothingReady:
            return None

    def release(self, task: str, /) -> Task:
        return self._run(claims.release, task)

    def heartbeat(self) -> tuple[Task, ...]:
        """Renew the lease, and return the tasks that this agent holds."""
        return self._run(claims.heartbeat)

    def note(self, task: str, /, text: str) -> Note:
        return self._run(messages.note, task, text)

    def checkpoint(self, task: str | None = None, /, *, next: str, done: str = "") -> Checkpoint:
        return self._run(handoffs.checkpoint, task, next=next, done=done)

    def handoff(
        self, task: str, /, *, done: str, next: str, tried: str = "", unsure: str = "", to: str | None = None
    ) -> Checkpoint:
        return self._run(handoffs.hand_off, task, done=done, next=next, tried=tried, unsure=unsure, to=to)

    def check(self, task: str, /, *numbers: int) -> Task:
        """Tick acceptance criteria, counted from 1."""
        return self._run(evidence.check, task, numbers)

    def report(self, task: str, /, command: str, *, exit_code: int, output: str = "") -> Verification:
        """Record the result of a command that the caller ran."""
        return self._run(evidence.report, task, command, exit_code=exit_code, output=output)

    def submit(self, task: str, /, *, done: str, tried: str = "", unsure: str = "") -> Checkpoint:
        return self._run(write_back.submit, task, done=done, tried=tried, unsure=unsure)

    def close(self, task: str, /, *, reason: str = "", force: bool = False) -> Task:
        return self._run(write_back.close, [task], reason=reason, force=force).closed[0]

    def ask(
        self, text: str, *, task: str | None = None, options: Sequence[str] = (), hold: bool = False
    ) -> Question:
        return self._run(messages.ask, text, task=task, options=_many(options), hold=hold)

    def question(self, question: str, /) -> Question:
        return self._run(discussion.question, question)

    def tell(self, to: str, text: str) -> Memo:
        """`to` is an agent's name, `all` or `person`."""
        return self._run(messages.tell, to, text)

    def decide(
        self,
        choice: str,
        *,
        why: str,
        rejected: Sequence[str] = (),
        task: str | None = None,
        supersedes: str | None = None,
        paths: Sequence[str] | None = None,
    ) -> Decision | Proposal:
        """Each of `rejected` is `OPTION: why not`. Superseding a person's decision is only a proposal."""
        return self._run(
            knowledge.decide,
            choice,
            why=why,
            rejected=_many(rejected),
            task=task,
            supersedes=supersedes,
            paths=paths,
        )

    def decisions(self, query: str = "", *, limit: int = 50) -> Page[Decision]:
        return self._knowledge("decisions", query, limit)

    def add_invariant(self, text: str, *, paths: Sequence[str] = ()) -> Invariant:
        return self._run(knowledge.add_invariant, text, paths=paths)

    def invariants(self) -> tuple[Invariant, ...]:
        return self._knowledge("invariants", "", 0).items

    def remember(
        self, text: str, *, key: str | None = None, paths: Sequence[str] | None = None
    ) -> Memory | Proposal:
        return self._run(knowledge.remember, text, key=key, paths=paths)

    def recall(self, key: str, /) -> Memory:
        self._run(staleness.refresh)
        return self._run(memories.recall, key)

    def memories(self, query: str = "", *, limit: int = 50) -> Page[Memory]:
        return self._knowledge("memories", query, limit)

    def forget(self, key: str, /) -> Memory | Proposal:
        return self._run(knowledge.forget, key)

    def confirm(self, record: str, /) -> None:
        """Say that a stale record still holds."""
        self._run(knowledge.confirm, [record])

    def add_document(
        self, title: str, text: str, *, type: str = "spec", tasks: Sequence[str] = ()
    ) -> Document:
        return self._run(documents.add, title, text=text, type=type, tasks=_many(tasks))

    def read_document(self, document: str, /) -> str:
        return self._run(revisions.read, document).text

    def _knowledge(self, name: listing.ListName, query: str, limit: int) -> Page[Any]:
        self._run(staleness.refresh)
        return self._run(listing.page, name, query, limit)

    def _run(
        self, operation: Operation[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        self._warnings = ()
        result, self._warnings = self._session.ask(operation, *args, **kwargs)
        return result


def _many(values: Sequence[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)
