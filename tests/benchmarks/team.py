"""What a team costs one store: real relays and a real server that syncs to disk, on loopback."""

import json
import os
import sqlite3
import sysconfig
import time
import venv
from contextlib import ExitStack, closing
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from tests.benchmarks import commands, hub_load, workload, workstation
from tests.benchmarks.harness import Figure, at_most, benchmark, duration
from tests.benchmarks.timing import Failed, to_exit
from tests.benchmarks.workload import TITLE_MARK
from tests.support import WAYPOST, repository
from tests.team.conftest import execute
from tests.team.proxy import Proxy
from waypost.api import Agent
from waypost.db import membership, schema
from waypost.db.hub import connection
from waypost.operations import claims, tasks
from waypost.session import Arrival, Session
from waypost.system import postgres
from waypost.team import ledger, link

_TASKS = 1000
_DELAY, _MOST_ROUND_TRIPS = 0.05, 4
_NO_SLOWER = 1.05  # two runs of one command differ by this much
_JOURNALS, _SENT = (1000, 1_000_000), 10
_FEWER_RUNS = 11
_PATIENCE_SECONDS = 60
_names = (f"claude-birch{number}" for number in count())


@benchmark
def team(bench):
    with postgres.throwaway(durable=True) as server:
        with ExitStack() as stack:
            url, alone = server.url(), workload.project(_TASKS, bench.scratch / "team-alone")
            first = workload.project(_TASKS, bench.scratch / "team-first")
            _enter(stack, first, "create", url, "shop")
            with ExitStack() as briefly:
                second = _enter(briefly, repository(bench.scratch / "team-second"), "join", url, "shop")
                yield _to_screen(bench, alone, first, second)
            yield from _claims(bench, alone, first)
            far = workload.project(_TASKS, bench.scratch / "team-far")
            with Proxy(url) as proxy:
                _enter(stack, far, "create", proxy.url, "far")
                yield from _round_trips(bench, far, proxy)
            yield from _everyday(bench, alone, first, cut_off=far)
        yield _ten_events(bench, server.url())
        yield from hub_load.figures(server, bench.scratch)


def _folder(repo):
    return str(repo / ".git" / "waypost")


def _enter(stack, repo, how, url, project):
    stack.callback(_leave, _folder(repo))
    to_exit([WAYPOST, "team", how, url, "--project", project], repo, reports_progress=True)
    _flush(repo)
    return repo


def _leave(folder):
    membership.remove(folder)
    while link.status(folder).is_running:
        time.sleep(0.02)


def _flush(repo):
    if link.flush(_folder(repo), _PATIENCE_SECONDS):
        raise Failed(f"{repo} did not reach its hub: {link.status(_folder(repo)).problem}")


def _to_screen(bench, alone, first, second):
    with ExitStack() as stack:
        task = workstation.first_rows(first)[1].id
        session = stack.enter_context(Session.open(first, "renamer"))
        terminal = stack.enter_context(workstation.opened(second))
        across = workstation.renaming(terminal, lambda name: session.run(tasks.update, task, title=name))
        ours, theirs = bench.in_turns([across, workstation.renaming_ours(stack, alone)])
    return at_most(4, "a write to another store's screen", _TASKS, ours, "on one machine", theirs)


def _claims(bench, alone, joined):
    ours, theirs = bench.in_turns([partial(commands.time_claim, repo) for repo in (joined, alone)])
    yield at_most(2, "`claim` through the hub", _TASKS, ours, "alone", theirs)
    watches = [partial(commands.time_close, repo) for repo in (joined, alone)]
    ours, theirs = bench.in_turns(watches, min(bench.runs, _FEWER_RUNS))
    yield at_most(2, "`close`, which waits for the hub", _TASKS, ours, "alone", theirs)._replace(
        target="", met=True
    )


def _round_trips(bench, repo, proxy):
    """By the clock, and by the proxy's count, which takes in whatever else the relay does meanwhile."""

    def claim(delay, is_busy):
        task, proxy.delay = commands.first_ready(repo), delay
        if is_busy:
            agent.note(task, "Still on its way")
        trips, start = proxy.round_trips, time.perf_counter()
        agent.claim(task)
        seconds, trips = time.perf_counter() - start, proxy.round_trips - trips
        proxy.delay = 0
        agent.release(task)
        _flush(repo)
        return seconds, trips

    with Agent("amber", repo) as agent:
        for measure, is_busy in (
            ("a claim at 50 ms of delay", False),
            ("the same, right after a write", True),
        ):
            watches = [partial(claim, delay, is_busy) for delay in (_DELAY, 0)]
            far, near = bench.in_turns(watches, min(bench.runs, _FEWER_RUNS))
            slow, quick = (median(seconds for seconds, _ in series) for series in (far, near))
            waited, counted = (slow - quick) / _DELAY, max(trips for _, trips in far)
            yield Figure(
                *(measure, _TASKS, duration(slow), f"no delay: {duration(quick)}"),
                *(f"{waited:.1f} round trips; at most {counted} counted", f"≤ {_MOST_ROUND_TRIPS}"),
                met=max(waited, counted) <= _MOST_ROUND_TRIPS,
            )


def _everyday(bench, alone, joined, cut_off):
    bare, full = _python(bench.scratch / "bare", without="psycopg"), _python(bench.scratch / "full")
    cases = {"with the extra": alone, "joined": joined, "joined, the server down": cut_off}
    task = commands.first_ready(alone)
    for name, stopwatch in {
        "`ready`": partial(_command, ["ready"], TITLE_MARK),
        "`note`": partial(_command, ["note", task, "Timed"], ""),
        "`prime`": partial(_command, ["prime"], "You are"),
        "prompt hook": partial(_hook, "prompt"),
        "tool hook": partial(_hook, "tool"),
    }.items():
        watches = [
            partial(stopwatch, bare, alone),
            *(partial(stopwatch, full, one) for one in cases.values()),
        ]
        baseline, *times = bench.in_turns(watches)
        for case, series in zip(cases, times, strict=True):
            yield at_most(_NO_SLOWER, f"{name}, {case}", _TASKS, series, "without the extra", baseline)
    if link.status(_folder(cut_off)).connected or not link.status(_folder(joined)).connected:
        raise Failed("One store should have been connected, and the other not.")


def _python(folder, without=None):
    """An environment of links to this one's packages. Both sides get one, as links cost a little."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not (without and entry.name.startswith(without)):
            os.symlink(entry, packages / entry.name)
    python = folder / "bin" / "python"
    probe = "import importlib.util as u; print(bool(u.find_spec('psycopg')))"
    to_exit([python, "-c", probe], folder, str(not without))
    return python


def _command(arguments, prints, python, repo):
    return _then_rest(to_exit([python, WAYPOST, "--as", "amber", *arguments], repo, prints))


def _hook(stage, python, repo):
    said = json.dumps({"session_id": (session_id := next(_names)), "prompt": "Go on"})
    arrival = Arrival("hook", "claude", session_id)
    with Session.open(repo, clock=commands.a_minute_ago, arrival=arrival) as session:
        session.run(claims.heartbeat)
    _then_rest(0)
    return _then_rest(to_exit([python, WAYPOST, "hook", stage, "--host", "claude"], repo, said=said))


def _then_rest(seconds):
    time.sleep(0.02)  # so that a relay's work does not fall in the next one's turn
    return seconds


def _ten_events(bench, url):
    def send(repo):
        with Session.open(repo) as session:
            start = time.perf_counter()
            for _ in range(_SENT):
                session.run(tasks.create, "To be sent")
            _flush(repo)
            return time.perf_counter() - start

    with ExitStack() as stack:
        repos = [_long_history(stack, bench.scratch, url, size) for size in _JOURNALS]
        small, large = bench.in_turns([partial(send, repo) for repo in repos])
    for size in _JOURNALS:
        if execute(url, f"SELECT last_seq FROM waypost_of{size}.project") != [
            (size + _SENT * (len(small) + 1),)
        ]:
            raise Failed("The hub did not get the events.")
    measure = f"writing and sending {_SENT} events, among {_JOURNALS[1]:,}"
    return at_most(1.25, measure, None, large, f"among {_JOURNALS[0]:,}", small)


def _long_history(stack, scratch, url, size):
    """A joined store and its hub, with the same notes put straight into both journals."""
    project, repo = f"of{size}", repository(scratch / f"journal-{size}")
    Session.make_store(repo)
    before, between, after = hub_load.note("@", "@").split("@")
    line = f"'{before}' || n || '{between}' || n || '{after}'"
    numbers = (
        f"WITH RECURSIVE ns (n) AS (SELECT {size} UNION ALL SELECT n + 1 FROM ns WHERE n < {2 * size - 1})"
    )
    with closing(sqlite3.connect(f"{_folder(repo)}/waypost.db")) as database, database:
        database.execute(
            f"{numbers} INSERT INTO events (id, kind, record, actor, line) "
            f"SELECT n, 'note', n, 'amber', {line} FROM ns"
        )
    with connection.create(url, project) as hub:
        execute(
            url,
            f"{numbers} INSERT INTO waypost_{project}.events (seq, mark, id, kind, record, line) "
            f"SELECT n - {size - 1}, 'mark', n, 'note', n, {line} FROM ns; "
            f"UPDATE waypost_{project}.project SET last_seq = {size}; CHECKPOINT",
        )
        with closing(schema.open_store(_folder(repo))) as store:
            ledger.advance(store, hub.send([]), range(1, size + 1))
    stack.callback(_leave, _folder(repo))
    membership.write(_folder(repo), membership.Membership(url, project, project))
    _flush(repo)
    return repo
