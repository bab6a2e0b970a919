"""A project of any size that has been used for a year, generated from a seed and kept between runs."""

import hashlib
import inspect
import json
import os
import random
import shutil
import sys
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path
from unittest.mock import patch

from tests.benchmarks import past
from tests.support import git
from waypost.db import events, journal, schema, trail
from waypost.db.merge import ANCHOR, DELETED, STATE
from waypost.db.tables import (
    CheckpointRow,
    DecisionRow,
    InvariantRow,
    LinkRow,
    MemoryRow,
    NoteRow,
    TaskRow,
    VerificationRow,
)

SEED = 1
CLOSED_SHARE = 0.8
EPIC_EVERY = 25
DESCRIPTION_WORDS = 60
# Every title starts with this, which is how a screen with data is told from an empty one.
TITLE_MARK = "Job"
COMMON_WORD = "cache"  # in about half of the tasks

_LONG_TASKS, _HANDOFFS, _CHECKPOINTS_EACH = 50, 10, 10
_MOST_ANCHORED = 5000
_INVARIANTS = 10
_STORE, _LAST_WORK = ".git/waypost", ".git/last-work.json"
_AGENTS = ("claude-amber", "codex-birch", "gemini-coral", "claude-dune")
_LABELS = ("api", "auth", "cart", "docs", "ops", "search", "tests", "ui")
_COMMON = "the to a of and in when for is with cache request user error test page order index retry token"
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


class Generator:
    def __init__(self, size, seed=SEED):
        self.size = size
        self.random = random.Random(seed)
        self.at, self.step = past.START * 1000, 60_000
        rare = ["".join(self.random.choices(_SYLLABLES, k=self.random.randint(2, 4))) for _ in range(5000)]
        # As in prose, a word's frequency falls with its rank.
        words = [*_COMMON.split(), *rare]
        self.words = [word for rank, word in enumerate(words, 1) for _ in range(max(2000 // rank, 1))]

    def lines(self):
        work = []
        for number in range(self.size):
            task = self.record_id()
            if number % EPIC_EVERY == 0:
                epic = task
                yield self.create(task, number, type="epic")
            else:
                kind = self.random.choice(("task", "task", "bug", "feature", "chore"))
                yield self.create(task, number, type=kind, parent=epic)
                if work:
                    yield self.link(task, self.random.choice(work[-200:]))
                work.append(task)
            # At random, not oldest first: that leaves far more tasks ready, which is the harder case.
            if self.random.random() < CLOSED_SHARE:
                yield from self.finish(task, claimed=task != epic)
            if number % 10 == 0:
                yield self.decision(task)
                yield self.event(
                    MemoryRow, f"memory-{number}", "remember", {"text": self.text(25)} | self.scope()
                )

    def create(self, task, number, **fields):
        usual = {
            "title": f"{TITLE_MARK} {number} {self.text(6)}",
            "description": self.text(DESCRIPTION_WORDS),
            "priority": self.random.choice((0, 1, 1, 2, 2, 2, 2, 3, 3, 4)),
            **events.element_changes("labels", (), self.random.sample(_LABELS, self.random.randint(0, 2))),
        }
        return self.event(TaskRow, task, "create", usual | fields, task)

    def link(self, task, blocker):
        fields = {"source": task, "type": "blocks", "target": blocker, DELETED: False}
        return self.event(LinkRow, LinkRow.identity(task, "blocks", blocker), "link", fields, task)

    def finish(self, task, claimed):
        replaces = {}
        if claimed:
            state = {"status": "in_progress", "holder": _AGENTS[0], "claim": self.id(10), "since": self.at}
            yield self.event(TaskRow, task, "claim", {STATE: state}, task)
            replaces = {STATE: [self.last_event]}
        state = {"status": "closed", "since": self.at, "reason": self.text(8)}
        yield self.event(TaskRow, task, "close", {STATE: state}, task, replaces)

    def decision(self, task):
        fields = {"choice": self.text(7), "why": self.text(25), "task": task}
        fields["rejected"] = [[self.text(3), self.text(10)]]
        return self.event(DecisionRow, self.record_id(), "decide", fields | self.scope(), task)

    def scope(self):
        """Where a decision or a memory applies."""
        return {}

    def event(self, table, record, action, fields, task=None, replaces=None, actor=None):
        self.at += self.step
        self.last_event = self.id(20)
        return events.Event(
            clock=self.at * 1000,
            id=self.last_event,
            batch=self.id(12),
            at=self.at,
            origin="benchmark",
            actor=actor or self.random.choice(_AGENTS),
            actor_kind=events.AGENT,
            kind=table.kind,
            record=record,
            action=action,
            task=task,
            fields=fields,
            replaces=replaces or {},
        ).encode()

    def text(self, words):
        return " ".join(self.random.choices(self.words, k=words))

    def id(self, length):
        return f"{self.random.getrandbits(4 * length):0{length}x}"

    def record_id(self):
        return events.ID_PREFIX + self.id(10)


class Year(Generator):
    """The same tasks over a year of commits, with anchored records and the histories of real work."""

    def __init__(self, size, commits):
        super().__init__(size)
        self.commits = commits
        # A task brings some four events, and a long one three for each checkpoint at most.
        self.step = past.YEAR * 1000 // (5 * size + 3 * _LONG_TASKS * _HANDOFFS * _CHECKPOINTS_EACH)
        self.anchored_share = min(0.5, _MOST_ANCHORED / (size / 5))
        self.worked_on = []

    def lines(self):
        for _ in range(_INVARIANTS):
            yield self.event(InvariantRow, self.record_id(), "add", {"text": self.text(15), "reviewed": True})
        self.size -= _LONG_TASKS
        yield from super().lines()
        for number in range(_LONG_TASKS):
            yield from self.long_task(self.size + number)

    def create(self, task, number, **fields):
        paths = self.paths(2) if self.random.random() < 0.3 else {}
        return super().create(task, number, **fields, **paths)

    def finish(self, task, claimed):
        """One in ten goes through a review."""
        if not claimed or self.random.random() > 0.1:
            yield from super().finish(task, claimed)
            return
        agent, self.states = self.random.choice(_AGENTS), []
        self.worked_on.append(task)
        yield self.claim(task, agent)
        yield self.checkpoint(task, agent, "checkpoint")
        run = {"task": task, "command": "make test", "exit_code": 0, "output": self.text(40), **self.place()}
        yield self.event(VerificationRow, self.record_id(), "verify", run, task, actor=agent)
        yield self.move(task, agent, "submit", status="review", handed_off_by=agent, **self.place())
        yield self.checkpoint(task, agent, "submission")
        yield self.move(task, agent, "close", status="closed", since=self.at, reason=self.text(8))

    def long_task(self, number):
        """An urgent task that has changed hands many times, so that it heads the ready work."""
        task, self.states = self.record_id(), []
        self.worked_on.append(task)
        yield super().create(task, number, type="task", priority=0, **self.paths(3))
        for _ in range(_HANDOFFS):
            agent = self.random.choice(_AGENTS)
            yield self.claim(task, agent)
            for _ in range(_CHECKPOINTS_EACH):
                yield self.checkpoint(task, agent, "checkpoint")
                note = {"task": task, "text": self.text(20)}
                yield self.event(NoteRow, self.record_id(), "note", note, task, actor=agent)
            yield self.move(task, agent, "handoff", status="open", handed_off_by=agent)
            yield self.checkpoint(task, agent, "handoff", seen=True)

    def claim(self, task, agent):
        state = {"status": "in_progress", "holder": agent, "claim": self.id(10), "since": self.at}
        return self.move(task, agent, "claim", **state, **self.place())

    def move(self, task, agent, action, **state):
        replaces = {STATE: self.states} if self.states else {}
        line = self.event(TaskRow, task, action, {STATE: state}, task, replaces, agent)
        self.states = [self.last_event]
        return line

    def checkpoint(self, task, agent, kind, **more):
        fields = {
            "type": kind,
            "task": task,
            "done": self.text(20),
            "next": self.text(10),
            **self.place(),
            **more,
        }
        return self.event(CheckpointRow, self.record_id(), kind, fields, task, actor=agent)

    def scope(self):
        if self.random.random() > self.anchored_share:
            return {}
        commit = self.place()["commit"]
        return {
            "when": self.text(10),
            ANCHOR: {"commit": commit, "trunk": [commit], "at": self.at},
        } | self.paths(2)

    def paths(self, count):
        chosen = self.random.sample(past.FILES, count)
        if self.random.random() < 0.1:
            chosen[0] = chosen[0].rpartition("/")[0]
        return events.element_changes("paths", (), chosen)

    def place(self):
        """Where the trunk stands at this time of the year."""
        share = (self.at / 1000 - past.START) / past.YEAR
        return {"branch": "main", "commit": self.commits[min(int(share * past.COMMITS), past.COMMITS - 1)]}


def project(size, repo):
    """Make a copy of the project at `repo`, which a run is free to change."""
    shutil.copytree(_cached(size), repo)
    git(repo, "status")  # or each later one would read all the copied files
    os.sync()  # or the first commits to be timed would wait for the copy
    return repo


@cache
def _cached(size):
    sources = inspect.getsource(Generator) + inspect.getsource(Year) + inspect.getsource(past)
    digest = hashlib.sha256((sources + _schema_text()).encode()).hexdigest()[:12]
    repo = Path(tempfile.gettempdir(), "waypost-benchmarks", f"{size}-{digest}")
    if not repo.exists():
        print(f"Generating {size:,} tasks into {repo.parent}", file=sys.stderr)
        repo.parent.mkdir(exist_ok=True)
        for stale in repo.parent.glob(f"{size}-*"):
            shutil.rmtree(stale)
        _generate(size, draft := repo.with_suffix(".draft"))
        draft.rename(repo)
    # Trails expire, so each run makes them anew.
    shutil.rmtree(repo / _STORE / "trail", ignore_errors=True)
    for agent, task in json.loads((repo / _LAST_WORK).read_text()):
        past.fill_trail(repo / _STORE, agent, task)
    return repo


def _generate(size, repo):
    year = Year(size, past.commit_history(repo))
    schema.create(str(repo / _STORE))
    with closing(schema.open_store(str(repo / _STORE))) as store:
        # Nobody else uses the store yet, so one transaction with a large cache spares most of the writing.
        store.sql("PRAGMA journal_mode = MEMORY")
        with patch.dict("waypost.db.store._BULK", cache_size=-2_000_000), store.writing():
            journal.receive(store, year.lines())
        store.sql("PRAGMA journal_mode = WAL")
    tasks = (year.worked_on[-past.AGENTS :] * past.AGENTS)[-past.AGENTS :]
    last_work = [*zip(past.past_agents(repo, tasks), tasks, strict=True)][-trail.MOST_TRAILS :]
    (repo / _LAST_WORK).write_text(json.dumps(last_work))


def _schema_text():
    """The schema's number changes only between releases."""
    with tempfile.TemporaryDirectory() as folder:
        schema.create(folder)
        with closing(schema.open_store(folder)) as store:
            return str(store.sql("SELECT sql FROM sqlite_master ORDER BY name").fetchall())
