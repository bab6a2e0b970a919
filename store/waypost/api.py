"""The Python door: what an agent does, for orchestrators. docs/python.md describes it."""

import inspect
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import waypost.system.light_peewee  # noqa: F401 (before anything that loads Peewee)
from waypost import limits
from waypost.errors import NothingReady, WaypostError
from waypost.hints import Hint, in_a_terminal
from waypost.operations import (
    briefing,
    claims,
    digest,
    documents,
    evidence,
    handoffs,
    knowledge,
    links,
    messages,
    plans,
    queries,
    status,
    supervision,
    tasks,
    tending,
    why,
)
from waypost.operations.queries import TaskFilter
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
from waypost.results import Hit, InboxItem, Member, Why
from waypost.results.digest import Digest, Stats
from waypost.results.starts import Start
from waypost.results.team import TeamStatus
from waypost.session import Arguments, Operation, Result, Session
from waypost.system import installation

_UPGRADED = (
    "Waypost was upgraded while this program was running, so the call did nothing. Restart the program."
)


class Agent:
    """The store that serves `path`, opened as the agent `name`. Every call renews its lease.

    `path` is the agent's worktree, the current directory by default. `create` makes a missing store.
    `allow_secret` lets it write text that only looks like a credential.
    """

    def __init__(
        self,
        name: str,
        path: str | os.PathLike[str] | None = None,
        *,
        create: bool = False,
        allow_secret: bool = False,
    ) -> None:
        installation.require_unchanged(_UPGRADED)
        try:
            session = (Session.create if create else Session.open)(path, name or "")
        except WaypostError as error:
            error.wording = _as_method
            raise
        session.wording = _as_method
        self._session = session.allowing_secrets() if allow_secret else session
        self._warnings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The name that this agent writes and claims under."""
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

    def ready(
        self,
        *,
        labels: Sequence[str] = (),
        parent: str | None = None,
        limit: int = 50,
        exclude: Sequence[str] = (),
    ) -> Page[Task]:
        """What can be claimed now, best first. A `limit` of 0 means all; `exclude` takes terms like `p4`."""
        wanted = TaskFilter(labels=limits.several(labels), parent=parent).excluding(limits.several(exclude))
        return self._run(queries.page, "ready", wanted, limit)

    def tasks(
        self,
        query: str = "",
        *,
        parent: str | None = None,
        limit: int = 50,
        sort: str | None = None,
        reverse: bool = False,
    ) -> Page[Task]:
        """Tasks of any status. `query` is a filter such as `label:auth status:review -type:bug`.

        `sort` is priority, created or updated (the latest first), title, type, status, holder or id.
        """
        wanted = replace(TaskFilter.of(query), parent=parent)
        return self._run(queries.page, "all", wanted, limit, sort=sort, reverse=reverse)

    def task(self, task: str, /) -> Task:
        """The task with this id."""
        return self._run(queries.task, task)

    def why_not_ready(self, task: str, /) -> tuple[str, ...]:
        """Why the task cannot be claimed now. Each reason completes "It ..."."""
        return self._run(queries.why_not_ready, task)

    def agents(self, *, limit: int = 50) -> tuple[Member, ...]:
        """The agents seen here, most recent first, each with what it is doing and whether it is free."""
        return self._run(supervision.roster, limit).items

    def inbox(self, *, limit: int = 50) -> tuple[InboxItem, ...]:
        """What needs the person, stuck agents included, with the most work waiting first."""
        return self._run(queries.page, "inbox", limit=limit).items

    def search(self, query: str, *, limit: int = 20) -> Page[Hit]:
        """Records for words, a question, a path or an id, best first. A `partial` hit lacks some words."""
        return self._run(queries.search, query, limit)

    def why(self, path: str, *, limit: int = why.SHOWN) -> Why:
        """What governs `PATH`, `PATH:LINE` or `PATH:LINE-END`, and the tasks that wrote it."""
        return self._run(why.why, path, limit)

    def digest(self, since: str = digest.SINCE, *, limit: int = digest.SHOWN) -> Digest:
        """What needs the person now, and what was done since a time such as `7d` or `2027-03-01`."""
        return self._run(digest.digest, since, limit)

    def stats(self) -> Stats:
        """How many tasks there are in each status, and how many other records are in force."""
        return self._run(digest.stats)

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
        rework: str | None = None,
    ) -> Task:
        """Make a task. Each of `deps` is an id that it waits on, or `TYPE:ID`.

        `rework` is an overruled decision. The task describes it, and is linked to the work done under it.
        """
        return self._run(
            tasks.create,
            title,
            description=description,
            type=type,
            priority=priority,
            labels=labels,
            parent=parent,
            deps=deps,
            rework=rework,
            acceptance=acceptance,
            prompt=prompt,
            paths=paths,
        )

    def create_plan(self, markdown: str, *, variables: Mapping[str, str] | None = None) -> Task:
        """Make an epic and its steps from a plan file's text, and return the epic."""
        plan = self._run(plans.create, markdown, source="The plan", variables=variables or {})
        return self._session.run(queries.task, plan.id or "")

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
        """Edit a task; None leaves a field as it is. A task changed since `if_version` raises `Outdated`."""
        edits: dict[str, Any] = {"title": title, "description": description, "priority": priority}
        edits |= {
            "labels": labels,
            "parent": parent,
            "acceptance": acceptance,
            "prompt": prompt,
            "paths": paths,
        }
        if if_version is None and all(value is None for value in edits.values()):
            return self.task(task)
        return self._run(tasks.update, task, if_version=if_version, **edits)

    def update_all(
        self,
        ids: Sequence[str],
        /,
        *,
        priority: int | None = None,
        parent: str | None = None,
        add_labels: Sequence[str] | None = None,
        remove_labels: Sequence[str] | None = None,
    ) -> tuple[Task, ...]:
        """Make one edit to several tasks, all or none. An empty `parent` takes them out of theirs."""
        labels = {"add_labels": add_labels, "remove_labels": remove_labels}
        return self._run(tasks.update_all, ids, priority=priority, parent=parent, **labels)

    def link(self, task: str, other: str, /, *, type: str = "blocks") -> Task:
        """Link two tasks. By default, `task` then waits on `other`."""
        return self._run(links.add, task, other, type)

    def unlink(self, task: str, other: str, /) -> Task:
        """Remove every link from `task` to `other`."""
        return self._run(links.remove, task, other)

    def block(self, task: str, /, *, reason: str) -> Task:
        """Hold a task until it is unblocked. A claim on it stays."""
        return self._run(status.block, task, reason=reason)

    def unblock(self, task: str, /) -> Task:
        """Lift a block or a deferral; failing those, drop the task's unfinished blockers."""
        return self._run(status.unblock, task)

    def defer(self, task: str, /, *, until: str | None = None) -> Task:
        """Put a task aside until a time such as `+2h`, or until it is unblocked. A claim on it ends."""
        return self._run(status.defer, task, until=until)

    def reopen(self, task: str, /, *, reason: str = "") -> Task:
        """Open a closed task again."""
        return self._run(status.reopen, task, reason=reason)

    def claim(self, task: str, /, *, take: bool = False, offline: bool = False) -> Task:
        """Take a task. `take` overrides another agent's live claim or reservation.

        In a team, an `offline` claim does not ask the hub, and loses to any that the hub has granted.
        """
        return self._run(claims.claim, task, take=take, offline=offline)

    def claim_next(
        self, *, labels: Sequence[str] = (), parent: str | None = None, offline: bool = False
    ) -> Task | None:
        """Claim the best ready task and return it, or return None when there is none."""
        try:
            return self._run(
                claims.claim_next, TaskFilter(labels=limits.several(labels), parent=parent), offline=offline
            )
        except NothingReady:
            return None

    def release(self, task: str, /) -> Task:
        """Give up a claim, leaving no word for the next holder. `handoff` leaves one."""
        return self._run(claims.release, task)

    def heartbeat(self) -> tuple[Task, ...]:
        """Renew the lease, and return the tasks that this agent holds."""
        return self._run(claims.heartbeat)

    def note(
        self,
        task: str | None = None,
        /,
        text: str | None = None,
        *,
        at: str | None = None,
        resolve: bool | None = None,
    ) -> Note:
        """Add a note to a task. `note(text)` adds it to this agent's only claim.

        With `at`, such as "src/app.py:12", it is a review comment. Given a comment's id, it answers that
        comment, and `resolve` resolves or reopens it. Both return the `Comment`.
        """
        if text is None:
            task, text = None, task or ""
        return self._run(messages.note, task, text, at=at, resolve=resolve)

    def checkpoint(
        self, task: str | None = None, /, *, next: str | None = None, done: str = ""
    ) -> Checkpoint:
        """Save where a task stands: by default this agent's only claim, or else the agent itself."""
        return self._run(handoffs.checkpoint, task, next=next, done=done)

    def handoff(
        self,
        task: str | None = None,
        /,
        *,
        done: str,
        next: str,
        tried: str = "",
        unsure: str = "",
        to: str | None = None,
    ) -> Checkpoint:
        """Give up a claim, leaving what the next holder needs. `to` reserves the task for that agent."""
        return self._run(handoffs.hand_off, task, done=done, next=next, tried=tried, unsure=unsure, to=to)

    def check(self, task: str, /, *numbers: int) -> Task:
        """Tick acceptance criteria, counted from 1."""
        return self._run(evidence.check, task, numbers)

    def report(
        self, task: str | None = None, /, command: str | None = None, *, exit_code: int, output: str = ""
    ) -> Verification:
        """Record the result of a command that the caller ran, by default on its only claim."""
        if command is None:
            task, command = None, task or ""
        return self._run(evidence.report, task, command, exit_code=exit_code, output=output)

    def submit(
        self, task: str | None = None, /, *, done: str, tried: str = "", unsure: str = ""
    ) -> Checkpoint:
        """Give up a claim and ask for a review of the work, as it stands at this commit."""
        return self._run(handoffs.submit, task, done=done, tried=tried, unsure=unsure)

    def close(self, task: str | None = None, /, *, reason: str = "", force: bool = False) -> Task:
        """Finish a task, by default this agent's only claim. `force` skips unmet acceptance criteria."""
        return self._run(status.close, None if task is None else [task], reason=reason, force=force).closed[0]

    def ask(
        self, text: str, *, task: str | None = None, options: Sequence[str] = (), hold: bool = False
    ) -> Question:
        """Ask the person. With `hold`, the task waits for the answer, which comes as news."""
        return self._run(messages.ask, text, task=task, options=options, hold=hold)

    def question(self, question: str, /) -> Question:
        """The question with this id, and its answer if it has one."""
        return self._run(messages.question, question)

    def tell(self, to: str, text: str) -> Memo:
        """Send a memo. `to` is an agent's name, `all` or `person`."""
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
        when: str | None = None,
    ) -> Decision | Proposal:
        """Record a decision. Each of `rejected` is `OPTION: why not`.

        `when` names the future work that should be shown it, in that work's words and not the decision's.
        Superseding a decision that a person wrote or approved only makes a proposal.
        """
        return self._run(
            knowledge.decide,
            choice,
            why=why,
            rejected=rejected,
            task=task,
            supersedes=supersedes,
            paths=paths,
            when=when,
        )

    def set_when(self, record: str, when: str, /) -> Decision | Memory | Invariant | Proposal:
        """Change only a decision's or a memory's `when`. For a person's record, this makes a proposal."""
        return self._run(knowledge.set_when, record, when)

    def decisions(self, query: str = "", *, limit: int = 50) -> Page[Decision]:
        """The decisions in force that hold the query's words, newest first."""
        return self._run(queries.page, "decisions", TaskFilter.of(query), limit)

    def add_invariant(self, text: str, *, paths: Sequence[str] = ()) -> Invariant:
        """Add a rule that every change must keep."""
        return self._run(knowledge.add_invariant, text, paths=paths)

    def invariants(self) -> tuple[Invariant, ...]:
        """Every invariant in force, oldest first."""
        return self._run(queries.page, "invariants", "", 0).items

    def remember(
        self,
        text: str,
        *,
        key: str | None = None,
        paths: Sequence[str] | None = None,
        when: str | None = None,
    ) -> Memory | Proposal:
        """Keep a fact; `when` is as in `decide`. Overwriting a person's memory only makes a proposal."""
        return self._run(knowledge.remember, text, key=key, paths=paths, when=when)

    def recall(self, key: str, /) -> Memory:
        """The memory with this exact key."""
        return self._run(knowledge.recall, key)

    def memories(self, query: str = "", *, limit: int = 50) -> Page[Memory]:
        """The memories that hold the query's words, newest first."""
        return self._run(queries.page, "memories", TaskFilter.of(query), limit)

    def forget(self, key: str, /) -> Memory | Proposal:
        """Drop a memory. For one that a person wrote, this only makes a proposal."""
        return self._run(knowledge.forget, key)

    def merge_duplicate(self, record: str, /, *, into: str) -> None:
        """End a duplicate decision, invariant or memory. The one that is kept gets its paths and the like."""
        self._run(tending.merge, record, into)

    def start(self, task: str, /, *, host: str, opener: Sequence[str] = ()) -> Start:
        """Start another agent on a task, in a new worktree and tmux window, or through `opener`."""
        installation.require_unchanged(_UPGRADED)
        from waypost.operations import starting

        return self._run(starting.start, task, host=host, opener=limits.several(opener))

    def join_team(self, url: str, /, *, project: str | None = None) -> TeamStatus:
        """Join this store to a project on a team's hub, and wait until both have everything."""
        installation.require_unchanged(_UPGRADED)
        from waypost.operations import team

        try:
            with team.reached(self._session.cwd, url, project) as found:
                self._run(team.join, found)
        except WaypostError as error:
            error.wording = _as_method
            raise
        return self._session.run(team.status)

    def team_status(self) -> TeamStatus:
        """Send what is unsent, waiting a few seconds at most, and say how the store stands with its hub."""
        installation.require_unchanged(_UPGRADED)
        from waypost.operations import team

        return self._run(team.status)

    def confirm(self, record: str, /) -> None:
        """Say that a stale record still holds."""
        self._run(knowledge.confirm, [record])

    def add_document(
        self, title: str, text: str, *, type: str = "spec", tasks: Sequence[str] = ()
    ) -> Document:
        """Store a Markdown document, for the `tasks` that must read it."""
        return self._run(documents.add, title, text=text, type=type, tasks=tasks)

    def read_document(self, document: str, /) -> str:
        """The text of a document, or of the file that it points to."""
        return self._run(documents.read, document).text

    def _run(
        self, operation: Operation[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        self._warnings = ()
        installation.require_unchanged(_UPGRADED)
        result, self._warnings = self._session.ask(operation, *args, **kwargs)
        return result


# The operations that have no method of their name.
_METHODS = {
    "list": "tasks",
    "verify": "report",
    "dep add": "link",
    "dep remove": "unlink",
    "plan create": "create_plan",
    "invariant add": "add_invariant",
    "doc add": "add_document",
    "doc show": "read_document",
    "team join": "join_team",
    "team status": "team_status",
}
# The flags that a method takes as a list, and its name for each.
_LISTS = {"path": "paths", "option": "options", "deps": "deps", "rejected": "rejected"}
# What the constructor takes, in place of an operation or an option.
_ON_OPENING = {"init": "create", "allow_secret": "allow_secret"}


def _as_method(hint: Hint) -> str | None:
    """The call that does what the hint says, checked against the method's real arguments."""
    for name in _ON_OPENING.keys() & {hint.operation, *hint.options}:
        return f"open the Agent with {_ON_OPENING[name]}=True"
    if "as" in hint.options:
        return None  # an Agent is opened under its name
    options = {
        _LISTS.get(key, key): [value] if key in _LISTS else value for key, value in hint.options.items()
    }
    if "var" in options:
        options["variables"] = dict([str(options.pop("var")).split("=", 1)])
    keywords = [f"{name}={value!r}" for name, value in options.items()]
    if not hint.operation:
        return f"pass {', '.join(keywords)}"
    name = _METHODS.get(hint.operation, hint.operation)
    try:
        inspect.signature(getattr(Agent, name)).bind_partial(None, *hint.subjects, **options)
    except (AttributeError, TypeError):
        return in_a_terminal(hint)
    subjects = ("N" if subject == "N" else repr(subject) for subject in hint.subjects)
    return f"{name}({', '.join((*subjects, *keywords))})"
