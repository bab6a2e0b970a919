"""The agents' everyday commands and the tool hook, each as a whole process."""

import json
import sys
import time
from functools import partial
from itertools import count

from tests.benchmarks import past
from tests.benchmarks.harness import at_most, benchmark
from tests.benchmarks.timing import to_exit
from tests.benchmarks.workload import COMMON_WORD, DESCRIPTION_WORDS, TITLE_MARK, Generator
from tests.support import WAYPOST
from waypost.operations import claims, status, tasks
from waypost.session import Arrival, Session
from waypost.views import listing

_NEW_AGENTS = (f"claude-amber{number}" for number in count())
_WORDS = Generator(0)


def command(repo, *arguments, prints, agent=None):
    # Calls in quick succession share a lease renewal. A new name pays for it, as a real agent mostly does.
    return to_exit([WAYPOST, "--as", agent or next(_NEW_AGENTS), *arguments], repo, prints)


def first_ready(repo):
    with Session.open(repo) as session:
        return session.run(listing.page, "ready", limit=1).items[0].id


def a_minute_ago():
    return time.time() - 60


def time_ready(repo):
    return command(repo, "ready", prints=TITLE_MARK)


def time_show(repo):
    return command(repo, "show", first_ready(repo), prints=TITLE_MARK)


def time_create(repo):
    return command(repo, "create", f"{TITLE_MARK} to time", "-d", "word " * 60, prints="wp-")


def time_claim(repo):
    task = first_ready(repo)
    seconds = command(repo, "claim", task, prints=task)
    with Session.open(repo) as session:
        session.run(claims.release, task)
    return seconds


def time_close(repo):
    agent = next(_NEW_AGENTS)
    with Session.open(repo, agent, clock=a_minute_ago) as session:
        task = session.run(claims.claim_next).id
    return command(repo, "close", task, "--reason", "Done", prints=task, agent=agent)


def time_prime(repo):
    agent = next(_NEW_AGENTS)
    with Session.open(repo, agent, clock=a_minute_ago) as session:
        task = session.run(claims.claim_next).id
        seconds = command(repo, "prime", prints=task, agent=agent)
        session.run(claims.release, task)
    return seconds


def new_task(repo):
    """A task that nobody has worked on, worded like the project's others."""
    with Session.open(repo) as session:
        fields = {"description": _WORDS.text(DESCRIPTION_WORDS), "paths": _WORDS.random.sample(past.FILES, 2)}
        return session.run(tasks.create, f"{TITLE_MARK} {_WORDS.text(6)}", **fields).id


def time_first_claim(repo):
    task, agent = new_task(repo), next(_NEW_AGENTS)
    seconds = command(repo, "claim", task, prints="## Decisions", agent=agent)
    with Session.open(repo, agent) as session:
        session.run(status.close, [task])
    return seconds


def time_first_prime(repo):
    task, agent = new_task(repo), next(_NEW_AGENTS)
    with Session.open(repo, agent, clock=a_minute_ago) as session:
        session.run(claims.claim, task)
    seconds = command(repo, "prime", prints=task, agent=agent)
    with Session.open(repo, agent) as session:
        session.run(status.close, [task])
    return seconds


def time_cold_prime(repo):
    return command(repo, "prime", prints="## Ready to claim")


def time_search(repo):
    return command(repo, "search", COMMON_WORD, prints=COMMON_WORD)


def time_tool_hook(repo):
    said = json.dumps({"session_id": (session_id := next(_NEW_AGENTS)), "tool_response": "word " * 500})
    # Last seen a minute ago, so that the hook has a lease to renew.
    with Session.open(repo, clock=a_minute_ago, arrival=Arrival("hook", "claude", session_id)) as session:
        session.run(claims.heartbeat)
    return to_exit([WAYPOST, "hook", "tool", "--host", "claude"], repo, said=said)


# Closing comes last, so that the others meet the tasks with the longest histories.
EVERYDAY = {
    "`ready`": time_ready,
    "`show`": time_show,
    "`create`": time_create,
    "`prime` with no claim": time_cold_prime,
    "`claim` of a new task": time_first_claim,
    "`prime` on a new task": time_first_prime,
    "`claim` of a long task": time_claim,
    "`prime` on a long task": time_prime,
    "`close`": time_close,
}
IMPORT_PEEWEE = "import sys; sys.modules['psycopg'] = None; import peewee"


def python(bench, code):
    return partial(to_exit, [sys.executable, "-c", code], bench.scratch)


def import_peewee(bench):
    """The baseline. Peewee would load psycopg too, which would make every target far easier."""
    return python(bench, IMPORT_PEEWEE)


@benchmark
def everyday(bench):
    for name, stopwatch in EVERYDAY.items():
        ours = [partial(stopwatch, bench.project(size)) for size in bench.sizes]
        baseline, *times = bench.in_turns([import_peewee(bench), *ours])
        for size, series in zip(bench.sizes, times, strict=True):
            yield at_most(1.7, name, size, series, "`import peewee`", baseline)
        if len(times) > 1:
            yield at_most(1.25, name, bench.sizes[-1], times[-1], f"{bench.sizes[0]:,} tasks", times[0])


@benchmark
def digest(bench):
    """A week's digest, which should take no longer in an old project than in a young one."""
    asked = ("digest", "--since", "7d")
    times = bench.in_turns(
        [partial(command, bench.project(size), *asked, prints="What happened") for size in bench.sizes]
    )
    yield at_most(1.25, "`digest`", bench.sizes[-1], times[-1], f"{bench.sizes[0]:,} tasks", times[0])


@benchmark
def search(bench):
    size = bench.sizes[-1]
    ours, theirs = bench.in_turns([partial(time_search, bench.project(size)), import_peewee(bench)])
    yield at_most(2.5, "`search` for a common word", size, ours, "`import peewee`", theirs)


@benchmark
def tool_hook(bench):
    size = bench.sizes[-1]
    ours, theirs = bench.in_turns([partial(time_tool_hook, bench.project(size)), python(bench, "pass")])
    yield at_most(2.5, "tool hook with nothing to say", size, ours, "`python -c pass`", theirs)
