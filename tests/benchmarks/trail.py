"""The tool hook while it records, and the room that its trail takes."""

import json
from functools import partial

from tests.benchmarks import past
from tests.benchmarks.commands import a_minute_ago, python
from tests.benchmarks.harness import Figure, at_most, benchmark
from tests.benchmarks.timing import Failed, to_exit
from tests.support import WAYPOST, repository
from waypost.hosts.hook_input import Signal
from waypost.operations import claims, heartbeat
from waypost.session import Arrival, Session
from waypost.work import trails

_SESSION = "recording"
_OUTPUT = "tests/test_price.py::test_vat PASSED\n"


def arrive(repo):
    """The hook's agent, last seen a minute ago, so that the hook has a lease to renew."""
    return Session.open(repo, clock=a_minute_ago, arrival=Arrival("hook", "claude", _SESSION))


def tool_call(repo, number, tool, output_bytes=2_500):
    asked = {"command": f"pytest -q -k case_{number:06}"}
    if tool == "Edit":
        asked = {"file_path": f"{repo}/src/shop/module_{number:06}.py"}
    response = {"stdout": _OUTPUT * (output_bytes // len(_OUTPUT))}
    given = {"tool_name": tool, "tool_input": asked, "tool_response": response}
    return json.dumps({"session_id": _SESSION, "cwd": str(repo), **given})


def fill(repo):
    """Claim a task, and bring every part of its trail to its bound."""
    with arrive(repo) as session:
        task = session.run(claims.claim_next)
        past.fill_trail(session.folder, task.claim.holder, task.id)
    return task.id


def time_recording(repo, task, tool, output_bytes):
    with arrive(repo) as session:
        session.run(claims.heartbeat)
        said, before = tool_call(repo, 0, tool, output_bytes), session.run(trails.on, task)
        seconds = to_exit([WAYPOST, "hook", "tool", "--host", "claude"], repo, said=said)
        if session.run(trails.on, task) == before:
            raise Failed("The hook recorded nothing.")
    return seconds


@benchmark
def recording_hook(bench):
    size = bench.sizes[-1]
    task = fill(repo := bench.project(size))
    cases = (
        ("tool hook recording a command", 2.5, "Bash", 2_500),
        ("tool hook recording an edit", 2.5, "Edit", 2_500),
        ("tool hook recording a 5 MB result", 4, "Bash", 5_000_000),
    )
    ours = [partial(time_recording, repo, task, *case[2:]) for case in cases]
    baseline, *times = bench.in_turns([python(bench, "pass"), *ours])
    with arrive(repo) as session:
        session.run(claims.release, task)
    for (measure, target, *_), series in zip(cases, times, strict=True):
        yield at_most(target, measure, size, series, "`python -c pass`", baseline)


def trail_bytes(repo, folder, calls):
    """The trail's size after these calls of the tool hook, made in this process."""
    for number in calls:
        signal = Signal("tool", "claude", tool_call(repo, number, ("Bash", "Edit")[number % 2]).encode())
        heartbeat.all_quiet(signal.cwd, signal.host, signal.session_id, signal.subagent, signal.seen)
        if signal.seen:
            raise Failed("The hook recorded nothing.")
    return sum(file.stat().st_size for file in (folder / "trail").iterdir())


@benchmark
def trail_size(bench):
    repo = repository(bench.scratch / "trail")
    Session.create(repo).close()
    with arrive(repo) as session:
        session.run(claims.heartbeat)
    early = trail_bytes(repo, session.folder, range(10_000))
    late = trail_bytes(repo, session.folder, range(10_000, 100_000))
    sizes = f"{late:,} bytes", f"after 10,000: {early:,} bytes", f"{late / early:.2f}x"
    yield Figure("trail after 100,000 hook calls", None, *sizes, "≤ 1x", late <= early)
