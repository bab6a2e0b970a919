"""Long jobs: import, rebuild, a first sync and a team join, and what a later sync costs."""

import json
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from tests.benchmarks import commands, plain_import, workload
from tests.benchmarks.harness import Figure, at_most, benchmark, duration
from tests.benchmarks.timing import Failed, to_exit
from tests.support import WAYPOST, git, repository
from waypost.db import journal, membership, schema
from waypost.db.all_tables import DERIVED_TABLES
from waypost.operations import tasks
from waypost.session import Session
from waypost.system import postgres
from waypost.team import link

_TIMES_THE_SCRIPT = 8
_MOST_MB = 200
_LONGEST_WRITE_SECONDS = 1.5  # a second for the lock, and the command itself
_PAUSE_SECONDS = 1.0
_SYNCED_EVENTS = 10
# A child starts with its parent's peak, so a small process stands between. The peak covers git's too.
_WITH_PEAK = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[2:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
open(sys.argv[1], "w").write(str(peak if sys.platform == "darwin" else peak * 1024))
sys.exit(code)
"""


class Job(NamedTuple):
    seconds: float
    megabytes: float


@benchmark
def bulk(bench):
    """Every job works on the same tasks, which come from one Beads export, and has the same baseline."""
    if len(bench.sizes) < 2:
        raise Failed("This benchmark compares two sizes. Give more with --sizes.")
    small, size = bench.sizes[-2:]
    little = _import(*_source_and_repo(bench, small))
    export, repo = _source_and_repo(bench, size)
    against = _AgainstTheScript(export, size)

    job, writes = _while_an_agent_writes(repo, partial(_import, export, repo))
    yield from against.figures("`import` of Beads JSONL", job, f"{small:,} tasks: {little.megabytes:.0f} MB")
    yield _writes(writes, size)
    yield _size(repo, export, against.database_bytes, size)

    _empty_tables(repo)
    job, writes = _while_an_agent_writes(repo, partial(_job, repo, "doctor", "--fix", prints="Rebuilt"))
    yield from against.figures("`doctor --fix` of emptied tables", job)
    yield _writes(writes, size)

    remote, clone = bench.scratch / "bulk-remote.git", repository(bench.scratch / "bulk-clone")
    git(bench.scratch, "init", "--bare", remote)
    for one in (repo, clone):
        git(one, "remote", "add", "origin", f"file://{remote}")
    yield from against.figures("a first `sync`", _job(repo, "sync", "--remote", "origin"))
    yield from against.figures("`init` in a fresh clone", _job(clone, "init"))
    _require_same_events(repo, clone)

    with postgres.throwaway(durable=True) as server, ExitStack() as stack:
        joiner = repository(bench.scratch / "bulk-joiner")
        for one, how in ((repo, "create"), (joiner, "join")):
            stack.callback(_leave, one)
            job = _job(one, "team", how, server.url(), "--project", "bulk")
            yield from against.figures(f"`team {how}`", job)
    _require_same_events(repo, joiner)
    for one in (repo, remote, clone, joiner):
        shutil.rmtree(one)


class _AgainstTheScript:
    """The plain script runs before and after each job, as a shared machine's speed drifts within minutes."""

    def __init__(self, export, size):
        self._export, self._size = export, size
        self._before = self._run()

    def _run(self):
        database = self._export.with_suffix(".db")
        seconds = to_exit([sys.executable, plain_import.__file__, self._export, database], database.parent)
        self.database_bytes = database.stat().st_size
        database.unlink()
        return seconds

    def figures(self, name, job, smaller=""):
        before, self._before = self._before, self._run()
        usual = mean((before, self._before))
        yield at_most(_TIMES_THE_SCRIPT, name, self._size, [job.seconds], "a plain script's import", [usual])
        peak, target = f"{job.megabytes:.0f} MB", f"< {_MOST_MB} MB"
        yield Figure(
            "its peak memory", self._size, peak, smaller, target=target, met=job.megabytes < _MOST_MB
        )


def _source_and_repo(bench, size):
    export = bench.scratch / f"beads-{size}.jsonl"
    to_exit(
        [WAYPOST, "export", "--format", "beads", "-o", export], bench.project(size), reports_progress=True
    )
    repo = repository(bench.scratch / f"bulk-{size}")
    Session.make_store(repo)
    return export, repo


def _import(export, repo):
    with export.open() as lines:
        issues = sum("id" in json.loads(line) for line in lines)
    return _job(repo, "import", export, prints=f"{issues:,} tasks ({issues:,} new)")


def _job(repo, *arguments, prints=""):
    peak = repo.parent / "peak"
    command = [sys.executable, "-c", _WITH_PEAK, peak, WAYPOST, *arguments]
    return Job(to_exit(command, repo, prints, reports_progress=True), int(peak.read_text()) / 1e6)


def _while_an_agent_writes(repo, work):
    """The job, and each write's time, or None where it failed."""
    writes = []
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(work)
        while not job.done():
            try:
                writes.append(commands.time_create(repo))
            except Failed:
                writes.append(None)
            time.sleep(_PAUSE_SECONDS)
    return job.result(), writes


def _writes(writes, size):
    done = [seconds for seconds in writes if seconds is not None]
    slowest = max(done, default=0)
    outcome = f"{len(done)} of {len(writes)} succeed; slowest {duration(slowest)}"
    is_met = 0 < len(done) == len(writes) and slowest <= _LONGEST_WRITE_SECONDS
    target = f"all, in {_LONGEST_WRITE_SECONDS} s"
    return Figure("an agent's writes meanwhile", size, outcome, target=target, met=is_met)


def _size(repo, export, plain, size):
    ours, source = sum(one.stat().st_size for one in _folder(repo).glob("waypost.db*")), export.stat().st_size
    against = f"the export: {source / 1e6:.0f} MB; the script's database: {plain / 1e6:.0f} MB"
    return Figure("the store's size", size, f"{ours / 1e6:.0f} MB", against, f"{ours / source:.2f}x")


def _folder(repo):
    return Path(repo, ".git", "waypost")


def _empty_tables(repo):
    with closing(schema.open_store(str(_folder(repo)))) as store, store.writing():
        for table in DERIVED_TABLES:
            store.run(table.delete())
        schema.create_missing(store, with_search=True)


def _require_same_events(*repos):
    counts = set()
    for repo in repos:
        with closing(schema.open_store(str(_folder(repo)))) as store:
            counts.add(journal.last_seq(store))
    if len(counts) > 1:
        raise Failed(f"The stores should have the same events, but have {sorted(counts)}.")


def _leave(repo):
    membership.remove(str(_folder(repo)))
    while link.status(str(_folder(repo))).is_running:
        time.sleep(0.02)


@benchmark
def sync(bench):
    """Each task brings about four events."""
    sizes = bench.sizes[0], bench.sizes[-1]
    pairs = [_two_clones(bench, size) for size in sizes]
    small, large = bench.in_turns([partial(_send_and_receive, *pair) for pair in pairs])
    name = f"`sync` of {_SYNCED_EVENTS} events, out and in"
    yield at_most(1.5, name, sizes[1], large, f"{sizes[0]:,} tasks", small)


def _two_clones(bench, size):
    remote = bench.scratch / f"remote-{size}.git"
    git(bench.scratch, "init", "--bare", remote)
    clones = [workload.project(size, bench.scratch / f"{name}-{size}") for name in ("sender", "receiver")]
    for clone in clones:
        git(clone, "remote", "add", "origin", f"file://{remote}")
        _job(clone, "sync", "--remote", "origin")
    return clones


def _send_and_receive(sender, receiver):
    with Session.open(sender) as session:
        for _ in range(_SYNCED_EVENTS):
            session.run(tasks.create, "To be synced")
    sending = to_exit([WAYPOST, "sync", "--json"], sender, f'"sent": {_SYNCED_EVENTS},')
    return sending + to_exit([WAYPOST, "sync", "--json"], receiver, f'"received": {_SYNCED_EVENTS},')
