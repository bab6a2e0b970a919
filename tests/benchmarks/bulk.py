"""Long jobs: import, rebuild and sync."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from tests.benchmarks import commands, workload
from tests.benchmarks.harness import Figure, at_most, benchmark, duration
from tests.benchmarks.timing import Failed, to_exit
from tests.support import WAYPOST, git, repository
from waypost.db import schema
from waypost.db.all_tables import DERIVED_TABLES
from waypost.operations import tasks
from waypost.session import Session

_SYNCED_EVENTS = 10
_PAUSE_SECONDS = 0.5


@benchmark
def import_(bench):
    def prepare(size):
        export = bench.scratch / f"beads-{size}.jsonl"
        to_exit([WAYPOST, "export", "--format", "beads", "-o", export], bench.project(size))
        repo = repository(Path(mkdtemp(dir=bench.scratch), "import"))
        Session.make_store(repo)
        return repo, ["import", export]

    return _in_proportion(bench, "`import` of Beads JSONL", prepare)


@benchmark
def rebuild(bench):
    def prepare(size):
        repo = workload.project(size, Path(mkdtemp(dir=bench.scratch), "rebuild"))
        with closing(schema.open_store(str(repo / ".git/waypost"))) as store, store.writing():
            for table in DERIVED_TABLES:
                store.run(table.delete())
            schema.create_missing(store, with_search=True)
        return repo, ["doctor", "--fix"]

    return _in_proportion(bench, "`doctor --fix` of emptied tables", prepare)


def _in_proportion(bench, name, prepare):
    if len(bench.sizes) < 2:
        raise Failed("This benchmark compares two sizes. Give more with --sizes.")
    small, large = bench.sizes[-2:]
    # The small one before and after, as a shared machine's speed drifts within minutes.
    runs = [_while_an_agent_writes(*prepare(size)) for size in (small, large, small)]
    (before, _), (seconds, writes), (after, _) = runs
    usual = (before + after) / 2
    yield at_most(round(1.2 * large / small), name, large, [seconds], f"{small:,} tasks", [usual])
    done = [seconds for seconds in writes if seconds is not None]
    outcome = f"{len(done)} of {len(writes)} succeed; slowest {duration(max(done, default=0))}"
    yield Figure(
        "an agent's writes meanwhile", large, outcome, target="all", met=0 < len(done) == len(writes)
    )


def _while_an_agent_writes(repo, arguments):
    """The job's time, and each write's, or None where it failed."""
    writes = []
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(_long_job, repo, *arguments)
        while not job.done():
            try:
                writes.append(commands.time_create(repo))
            except Failed:
                writes.append(None)
            time.sleep(_PAUSE_SECONDS)
    return job.result(), writes


def _long_job(repo, *arguments):
    return to_exit([WAYPOST, *arguments], repo, reports_progress=True)


@benchmark
def sync(bench):
    """Each task brings about 3.7 events."""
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
        _long_job(clone, "sync")
    return clones


def _send_and_receive(sender, receiver):
    with Session.open(sender) as session:
        for _ in range(_SYNCED_EVENTS):
            session.run(tasks.create, "To be synced")
    sending = to_exit([WAYPOST, "sync", "--json"], sender, f'"sent": {_SYNCED_EVENTS},')
    return sending + to_exit([WAYPOST, "sync", "--json"], receiver, f'"received": {_SYNCED_EVENTS},')
