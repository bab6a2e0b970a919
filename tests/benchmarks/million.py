"""A million tasks against a thousand. It is run only when asked for, since the store takes long to build."""

from contextlib import ExitStack
from functools import partial

from tests.benchmarks import commands, workload, workstation
from tests.benchmarks.harness import at_most, benchmark
from tests.benchmarks.terminal import to_screen
from tests.support import WAYPOST

_SMALL, _LARGE = 1000, 1_000_000


@benchmark
def million(bench):
    repos = [workload.project(size, bench.scratch / f"million-{size}") for size in (_SMALL, _LARGE)]

    def compare(measure, stopwatches):
        small, large = bench.in_turns(stopwatches)
        return at_most(1.25, measure, _LARGE, large, f"{_SMALL:,} tasks", small)

    for name, stopwatch in commands.EVERYDAY.items():
        yield compare(name, [partial(stopwatch, repo) for repo in repos])
    titles = [workstation.first_rows(repo)[1].title[:20] for repo in repos]
    paints = [partial(to_screen, [WAYPOST], repo, title) for repo, title in zip(repos, titles, strict=True)]
    yield compare("first paint", paints)
    with ExitStack() as stack:
        writes = [workstation.renaming_ours(stack, repo) for repo in repos]
        yield compare("another process's commit to the screen", writes)
