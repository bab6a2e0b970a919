"""The review of a diff of 500 files and 50,000 lines, in a real pseudo-terminal."""

import itertools
from contextlib import contextmanager
from functools import partial

from tests.benchmarks.harness import at_most, benchmark
from tests.benchmarks.terminal import Terminal
from tests.benchmarks.timing import to_exit
from tests.support import WAYPOST, commit, repository, waypost, worktree
from waypost.operations import claims, handoffs, tasks
from waypost.session import Session

_FILES, _CHANGED_A_FILE = 500, 100
_FIRST_LINE = "renewed_0_0"


@benchmark
def large_diff(bench):
    large, small = (_submitted(bench.scratch / f"review-{files}", files) for files in (_FILES, 1))
    with _at_inbox(large) as big, _at_inbox(small) as little:
        git_diff = partial(to_exit, ["git", "diff", "HEAD", f"{large.name}-work"], large, _FIRST_LINE)
        ours, gits, paints = bench.in_turns([partial(_opening, big), git_diff, partial(_painting, big)])
        allowed = [git + paint for git, paint in zip(gits, paints, strict=True)]
        yield at_most(2, "first file of a 50,000-line diff", None, ours, "`git diff` and one paint", allowed)
        ours, theirs = bench.in_turns([_stepping(big), _stepping(little)])
        yield at_most(2, "cursor key in that diff", None, ours, "in a diff of one file", theirs)


def _submitted(path, files):
    """A project with work in review that replaces every fourth line of so many files."""

    def text(file, word):
        names = (f"{'kept' if line % 4 else word}_{file}_{line}" for line in range(2 * _CHANGED_A_FILE))
        return "".join(f"{name} = compute('{name}', limit=10)  # as agreed\n" for name in names)

    def written(word):
        return {f"part_{file // 20:02}/file_{file:03}.py": text(file, word) for file in range(files)}

    commit(repository(path), written("old"))
    waypost("init", cwd=path)
    tree = worktree(path, f"{path.name}-work")
    with Session.open(tree, "amber") as amber:
        task = amber.run(tasks.create, "Renew").id
        amber.run(claims.claim, task)
        commit(tree, written("renewed"))
        amber.run(handoffs.submit, task, done="Renewed them all")
    return path


@contextmanager
def _at_inbox(project):
    with Terminal([WAYPOST], project) as terminal:
        terminal.seconds_to("Inbox", terminal.started)
        terminal.settle()
        terminal.press("5", "Renewed them all")
        terminal.settle()
        yield terminal


def _opening(terminal):
    seconds = terminal.press("d", _FIRST_LINE)
    terminal.settle()
    terminal.press("q", "Renewed them all")
    terminal.settle()
    return seconds


def _painting(terminal):
    """One screen's paint, as a key that shows another screen which is already built."""
    seconds = terminal.press("1", "Memories")
    terminal.settle()
    terminal.press("5", "Renewed them all")
    terminal.settle()
    return seconds


def _stepping(terminal):
    terminal.press("d", _FIRST_LINE)
    terminal.settle()
    terminal.press("jjj", "▶  2 ")
    terminal.settle()
    presses = itertools.cycle([("j", "▶  3 "), ("k", "▶  2 ")])

    def step():
        seconds = terminal.press(*next(presses))
        terminal.settle()
        return seconds

    return step
