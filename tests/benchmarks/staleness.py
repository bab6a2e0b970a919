"""The briefing in a large repository with much anchored knowledge."""

import itertools
import random
import subprocess

from tests.benchmarks.harness import at_most, benchmark
from tests.benchmarks.timing import to_exit
from tests.support import WAYPOST, git
from waypost.operations import knowledge
from waypost.session import Session

RECORDS, FILES, COMMITS, ANCHORS = 5000, 50_000, 3000, 10


def add_commits(repo, changes):
    """Move main without touching the checkout, which would take far longer."""
    stream = []
    for place, files in enumerate(changes):
        stream.append("commit refs/heads/main\ncommitter dev <dev@example.com> now\ndata 6\nChange")
        stream += ["from refs/heads/main^0"] * (place == 0)
        text = f"{random.getrandbits(64):016x}"
        stream += [f"M 644 inline {path(file)}\ndata 16\n{text}" for file in files]
    command = ["git", "fast-import", "--quiet", "--date-format=now"]
    subprocess.run(command, cwd=repo, input="\n".join([*stream, ""]), text=True, check=True)


def path(file):
    return f"{folder(file % RECORDS)}/f{file}.py"


def folder(record):
    return f"src/p{record % 70}/m{record}"


@benchmark
def staleness(bench):
    repo, dice, numbers = bench.scratch / "anchored", random.Random(1), itertools.count()
    git(bench.scratch, "init", repo)
    git(repo, "commit", "--allow-empty", "-m", "Start")
    add_commits(repo, [range(FILES)])
    with Session.create(repo, "amber") as amber:

        def remember(record):
            amber.run(
                knowledge.remember, f"w{next(numbers)}", key=f"k{record}", paths=[f"{folder(record)}/**"]
            )

        for first in range(ANCHORS):
            for record in range(first, RECORDS, ANCHORS):
                remember(record)
            add_commits(repo, [dice.sample(range(FILES), 3) for _ in range(COMMITS // ANCHORS)])
        to_exit([WAYPOST, "stale"], repo, "Change")

        def after(change):
            return lambda: to_exit([WAYPOST, "prime", "--as", "amber"], change() or repo, "## Memories")

        def switch():
            git(repo, "branch", name := f"b{next(numbers)}", "main~5")
            git(repo, "symbolic-ref", "HEAD", f"refs/heads/{name}")

        def new_worktree():
            git(repo, "worktree", "add", "--no-checkout", there := bench.scratch / f"w{next(numbers)}")
            return there

        changes = {
            "after a commit": lambda: add_commits(repo, [dice.sample(range(FILES), 3)]),
            "after an anchored write": lambda: remember(dice.randrange(RECORDS)),
            "after a branch switch": switch,
            "in a new worktree": new_worktree,
        }
        cached, *others = bench.in_turns([after(lambda: None), *map(after, changes.values())])
    for when, times in zip(changes, others, strict=True):
        yield at_most(2, f"`prime` {when}, {RECORDS:,} anchored records", None, times, "cached", cached)
