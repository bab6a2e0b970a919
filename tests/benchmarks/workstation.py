"""The workstation in a real pseudo-terminal. Every stopwatch stops only on the right text."""

import itertools
import json
import random
import re
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import median, quantiles

from tests.benchmarks import crowd, peers, workload
from tests.benchmarks.harness import Figure, at_most, benchmark, duration, faster
from tests.benchmarks.terminal import Terminal, to_screen
from tests.benchmarks.timing import Failed
from tests.benchmarks.workload import TITLE_MARK
from tests.support import WAYPOST
from waypost.operations import claims, queries, status, tasks
from waypost.session import Session
from waypost.views import listing

_RACED_AT = 10_000
_BOARD = "`backlog board`"
_PAINT_RUNS = 7
_AGENTS, _WRITES_A_SECOND = 10, 50
_KEY_ROUNDS, _ROUND_SECONDS = 3, 3
_UP, _DOWN = "\x1b[A", "\x1b[B"
_LONG_PLAN, _SHORT_PLAN, _STEPS_LEFT = 1000, 60, 50
_IDLE_SECONDS = 15
_WARMING_WRITES, _WRITES = 4_000, 50_000
_MOST_MEGABYTES, _MOST_IDLE_SHARE, _MOST_GROWTH = 95, 0.03, 0.02
# Each screen's key, and what it draws only once it has read the store.
_SCREENS = {"5": "Why", "6": "Timeline", "7": "No documents yet", "8": "1 of ", "9": "Sections"}
_ONE_WIDGET_APP = """
from textual.app import App
from textual.widgets import Static

class OneWidget(App):
    def compose(self):
        yield Static("painted")

OneWidget().run()
"""


@benchmark
def first_paint(bench):
    plain = partial(to_screen, [sys.executable, "-c", _ONE_WIDGET_APP], bench.scratch, "painted")
    ours = {
        size: partial(
            to_screen, [WAYPOST], bench.project(size), first_rows(bench.project(size))[1].title[:20]
        )
        for size in bench.sizes
    }
    baseline, *times = bench.in_turns([plain, *ours.values()])
    for size, series in zip(bench.sizes, times, strict=True):
        yield at_most(2, "first paint", size, series, "a one-widget app", baseline)
    if _RACED_AT in ours:
        backlog, repo = peers.backlog(bench, _RACED_AT)
        board = partial(to_screen, [backlog, "board"], repo, TITLE_MARK)
        series, theirs = bench.in_turns([ours[_RACED_AT], board], min(bench.runs, _PAINT_RUNS))
        yield faster(5, "first paint", _RACED_AT, series, _BOARD, theirs)


@benchmark
def commit_to_screen(bench):
    measure = "another process's commit to the screen"
    with ExitStack() as stack:
        ours = {size: renaming_ours(stack, bench.project(size)) for size in bench.sizes}
        times = dict(zip(ours, bench.in_turns(ours.values()), strict=True))
        smallest, largest = bench.sizes[0], bench.sizes[-1]
        if largest > smallest:
            yield at_most(1.5, measure, largest, times[largest], f"at {smallest:,}", times[smallest])
        if _RACED_AT in ours:
            board = _renaming_theirs(stack, *peers.backlog(bench, _RACED_AT))
            series, theirs = bench.in_turns([ours[_RACED_AT], board])
            yield faster(10, measure, _RACED_AT, series, _BOARD, theirs)


@benchmark
def key_to_screen(bench):
    size = bench.sizes[-1]
    project, idle, busy = bench.project(size), [], []
    first, second = (_top_of_detail(project, task) for task in first_rows(project))
    presses = itertools.cycle([(_DOWN, second), (_UP, first)])
    with opened(project) as terminal, crowd.Crowd(project, _AGENTS) as agents:
        for _ in range(_KEY_ROUNDS):
            idle += _pressing(terminal, presses)
            start = time.perf_counter()
            with agents.writing(_WRITES_A_SECOND * _ROUND_SECONDS, _WRITES_A_SECOND):
                busy += _pressing(terminal, presses)
                if crowd.TITLE not in terminal.drawn(start):
                    raise Failed("The agents' work never reached the screen.")
            if time.perf_counter() - start > _ROUND_SECONDS * 1.2:
                raise Failed(f"This machine could not make {_WRITES_A_SECOND} writes a second.")
            terminal.settle()
    measure = f"cursor key to screen, under {_WRITES_A_SECOND} writes a second"
    ratio = median(busy) / median(idle)
    against = f"idle: {duration(median(idle))}"
    yield Figure(measure, size, duration(median(busy)), against, f"{ratio:.2f}x", "≤ 2x", ratio <= 2)
    slow, slow_idle = (quantiles(series, n=10)[-1] for series in (busy, idle))
    against = f"idle: {duration(slow_idle)}"
    yield Figure("the same, 90th percentile", size, duration(slow), against, f"{slow / slow_idle:.2f}x")


@benchmark
def word_filter(bench):
    """From an edit of the filter until the list is drawn. Emptying the filter is the unfiltered refresh."""
    size = bench.sizes[-1]
    project, common = bench.project(size), workload.COMMON_WORD
    rare = _rare_word(project)
    filters = {
        "a rare word": rare,
        "a common word": common,
        "a word in no task": "zzyzx",
        "a half-typed word": rare[:4],
        "three words": f"{common} retry token",
        "leaving out a word": f"-{common}",
    }
    with opened(project) as terminal:
        for screen, key, shows in (("the Board's All tab", "]]", "All"), ("Activity", "8", "1 of ")):
            terminal.press(key, shows)
            terminal.settle()
            terminal.press("/", "Words, or")
            for measure, text in filters.items():
                edits = (f"\x1b[200~{text}\x1b[201~", f"/{text} · "), ("\x15", " of ")  # a paste, and Ctrl+U
                watches = [partial(_press_at_rest, terminal, *edit) for edit in edits]
                filtered, whole = bench.in_turns(watches, min(bench.runs, _PAINT_RUNS))
                yield at_most(3, f"filter in {screen}: {measure}", size, filtered, "unfiltered", whole)
            terminal.press("\r", "filter")


@benchmark
def long_plan(bench):
    size, against = bench.sizes[0], f"{_SHORT_PLAN} steps"
    with ExitStack() as stack:
        screens = [_PlanScreen(stack, bench, steps) for steps in (_LONG_PLAN, _SHORT_PLAN)]
        long, short = bench.in_turns([screen.open for screen in screens], _KEY_ROUNDS)
        figure = at_most(1, f"opening a plan of {_LONG_PLAN:,} steps", size, long, against, short)
        yield figure._replace(target="", met=True)
        for measure, is_busy in (
            ("cursor key to screen in it", False),
            ("the same, as an agent works on it", True),
        ):
            rounds = bench.in_turns([partial(screen.scroll, is_busy) for screen in screens], _KEY_ROUNDS)
            long, short = ([median(times) for times in series] for series in rounds)
            yield at_most(1.25, measure, size, long, against, short)
        slow, slow_short = (quantiles(itertools.chain(*series), n=10)[-1] for series in rounds)
        beside = f"{against}: {duration(slow_short)}"
        yield Figure("the same, 90th percentile", size, duration(slow), beside, f"{slow / slow_short:.2f}x")


class _PlanScreen:
    """The Plans screen, on a plan in three strands that is done but for its last steps."""

    def __init__(self, stack, bench, count):
        project = workload.project(bench.sizes[0], bench.scratch / f"plan-of-{count}")
        self._agent = agent = stack.enter_context(Session.open(project, "planner"))
        agent.run(tasks.create, "Voyage to come", type="epic", priority=0, description="Uncharted")
        plan, steps = agent.run(tasks.create, "Voyage", type="epic", priority=0).id, []
        for number in range(count):
            fields = {"description": f"Milepost {number - count + _STEPS_LEFT}.", "deps": steps[-3:-2]}
            steps.append(agent.run(tasks.create, f"Leg {number}", parent=plan, **fields).id)
        for step in steps[:-_STEPS_LEFT]:
            agent.run(claims.claim, step)
            agent.run(status.close, [step], reason="Done")
        self._front, self._count = steps[-_STEPS_LEFT], count
        self._terminal = stack.enter_context(opened(project))
        _press_at_rest(self._terminal, "3", "Why")  # from a task, the screen would open on that task's plan
        _press_at_rest(self._terminal, "6", "Timeline")
        _press_at_rest(self._terminal, "/Voyage\r", "2 matches")

    def open(self):
        """From the empty plan above it, until its steps show."""
        self._terminal.press(_DOWN, "")
        _press_at_rest(self._terminal, _UP, "Uncharted")
        return _press_at_rest(self._terminal, _DOWN, f"Steps {self._count:,}")

    def scroll(self, is_busy):
        """Time the keys that go down the unfinished steps and back. A busy agent writes before each."""
        _press_at_rest(self._terminal, "\r", "Milepost 0.")
        down, up = range(1, _STEPS_LEFT), range(_STEPS_LEFT - 2, -1, -1)
        work, times = itertools.cycle((claims.claim, claims.release)), []
        for key, row in (*((_DOWN, row) for row in down), *((_UP, row) for row in up)):
            if is_busy:
                self._agent.run(next(work), self._front)
            time.sleep(random.uniform(0.02, 0.08))
            times.append(self._terminal.press(key, f"Milepost {row}."))
        self._terminal.press("\x1b", "new plan")
        self._terminal.settle()
        return times


def _press_at_rest(terminal, keys, shows):
    terminal.settle()
    return terminal.press(keys, shows)


def _rare_word(project):
    """The longest word in the title of a task far down the list. The longer words are the rarer."""
    with Session.open(project) as session:
        (task,) = session.run(listing.page, "all", "", 1, 500).items
    return max(task.title.split()[2:], key=len)


@benchmark
def left_open(bench):
    size = bench.sizes[-1]
    project = workload.project(size, bench.scratch / "left-open")  # its own, as it grows by a lot
    with opened(project) as terminal, crowd.Crowd(project, 2) as agents:
        for key, shows in _SCREENS.items():
            terminal.press(key, shows)
            terminal.settle()
        terminal.press("1", "Claims")
        terminal.settle()

        before = terminal.cpu_seconds()
        time.sleep(_IDLE_SECONDS)
        share = (terminal.cpu_seconds() - before) / _IDLE_SECONDS
        met = share < _MOST_IDLE_SHARE
        yield Figure("idle", size, f"{share:.1%} of a core", target=f"< {_MOST_IDLE_SHARE:.0%}", met=met)

        warm, after = (_megabytes_after(terminal, agents, writes) for writes in (_WARMING_WRITES, _WRITES))
        peak = terminal.megabytes(peak=True)
    met = peak < _MOST_MEGABYTES
    yield Figure("peak memory", size, f"{peak:.1f} MB", target=f"< {_MOST_MEGABYTES} MB", met=met)
    yield Figure(
        f"memory after {_WRITES:,} writes",
        size,
        *(f"{after:.1f} MB", f"before: {warm:.1f} MB", f"{after / warm:.3f}x", f"≤ {1 + _MOST_GROWTH}x"),
        met=after <= warm * (1 + _MOST_GROWTH),
    )


def first_rows(project):
    """The first two rows of the Board. The detail shows the first, so only the list shows the second."""
    with Session.open(project) as session:
        return session.run(listing.page, "ready", "", 2).items


@contextmanager
def opened(project, command=(WAYPOST,)):
    with Terminal(command, project) as terminal:
        terminal.seconds_to(TITLE_MARK, terminal.started)
        terminal.settle()
        yield terminal


def _new_names():
    """Each differs from the last in every cell, for a program that draws only the cells that change."""
    for number, letters in enumerate(itertools.product("qwxyz", repeat=4)):
        name = "zq" + "".join(letters)
        yield name if number % 2 else name.upper()


def renaming(terminal, rename):
    names = _new_names()

    def stopwatch():
        time.sleep(random.uniform(0, 0.05))  # out of step with any timer
        rename(name := next(names))
        seconds = terminal.seconds_to(name, time.perf_counter())
        terminal.settle()
        return seconds

    return stopwatch


def renaming_ours(stack, project):
    session, task = stack.enter_context(Session.open(project, "renamer")), first_rows(project)[1]
    stack.callback(session.run, tasks.update, task.id, title=task.title)
    terminal = stack.enter_context(opened(project))
    return renaming(terminal, lambda name: session.run(tasks.update, task.id, title=name))


def _renaming_theirs(stack, backlog, repo):
    files = (repo / "backlog" / "tasks").iterdir()
    second = sorted(files, key=lambda file: int(re.search(r"\d+", file.name)[0]))[1]
    text = second.read_text()
    stack.callback(second.write_text, text)
    terminal = stack.enter_context(opened(repo, [backlog, "board"]))
    return renaming(
        terminal, lambda name: second.write_text(re.sub("(?m)^title: .*", f"title: {json.dumps(name)}", text))
    )


def _top_of_detail(project, task):
    with Session.open(project) as session:
        checkpoint = session.run(queries.show, task.id).checkpoint
    return (checkpoint.next if checkpoint else task.description)[:30]


def _pressing(terminal, presses):
    """Each time is until the detail shows the task that the cursor went to."""
    times, end = [], time.perf_counter() + _ROUND_SECONDS
    while time.perf_counter() < end:
        times.append(terminal.press(*next(presses)))
        time.sleep(random.uniform(0.05, 0.12))
    return times


def _megabytes_after(terminal, agents, writes):
    with agents.writing(writes):
        pass
    if crowd.TITLE not in terminal.drawn(time.perf_counter() - 5):
        raise Failed("The workstation stopped following the agents' work.")
    terminal.settle()
    return terminal.megabytes()
