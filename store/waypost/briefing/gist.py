"""The gist of a trail, most useful first, and whose trail a reader may be given."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from waypost.briefing import quoting
from waypost.briefing.budget import Entry, Need
from waypost.callers import presence
from waypost.db import trail as stored
from waypost.db.call import Call
from waypost.records import Task, Verification
from waypost.render.layout import joined
from waypost.results import Captured, Run, Trail
from waypost.util.text import counted, one_line
from waypost.util.times import age
from waypost.views import last_words
from waypost.work import trails

_FILES, _COMMANDS, _TODOS, _PROMPTS = 15, 6, 12, 3


def on_task(call: Call, task: Task) -> Sequence[Trail]:
    """The task's trails, unless another agent is seen to be at work on it."""
    holder = task.claim.holder if task.claim else None
    if holder and holder != call.caller.name and presence.of(call, holder) == "running":
        return ()
    found = trails.on(call, task.id)
    if holder and all(one.agent != holder for one in found):
        # What it did before the claim moves to the task only with the next thing that it does.
        found = (*(one for one in trails.of(call, holder) if one.task is None), *found)
    return last_words.added_to(call, found)


def without_task(call: Call, *, or_left_here: bool) -> Trail | None:
    """The caller's trail on no task; or else that of the last session in this worktree, if it is gone."""
    if not stored.has_taskless(call.store.folder):
        return None
    own = next((one for one in trails.of(call, call.caller.name) if one.task is None), None)
    if own or not or_left_here:
        return own and last_words.added_to(call, [own])[0]
    for one in trails.in_worktree(call):
        # Only a subagent works without a prompt or a start of its own.
        is_session = one.prompts or presence.has_started(call, one.agent)
        if is_session and presence.of(call, one.agent) == "gone":
            return None if one.task else last_words.added_to(call, [one])[0]
    return None


def entries(found: Sequence[Trail], now: datetime, verified: Sequence[Verification] = ()) -> Iterator[Entry]:
    """Several agents' trails on one task are told as one. `found` has the latest first.

    `verified` has the latest run of each of the task's checks, which no hook need have seen.
    """
    if not found:
        return
    agents = one_line(", ".join(dict.fromkeys(one.agent for one in found)), 120)
    seen = f"  The hooks saw this of {agents}, last {age(found[0].at, now)} ago. {quoting.NOTICE}"
    top = Entry(seen, Need.RESUMING, counts=False)
    # A subagent's report and todo list must not hide those of the agent that the person spoke to.
    leading = sorted(found, key=lambda one: not one.prompts)
    commands = sorted((run for one in found[::-1] for run in one.commands), key=lambda run: run.at)
    failure = last_failure(found)
    parts = [
        *(_failure(failure, commands, verified, now) if failure else ()),
        *_said("Last message", [one.message for one in leading], 700, Need.RESUMING, now),
        *_files(found),
        *_todos(leading),
        *_prompts(found, now),
        *_said("Approved plan", [one.plan for one in leading], 1200, Need.BINDING, now),
        *_commands(commands, failure),
        *_said("Summary at compaction", [one.summary for one in leading], 1200, Need.USEFUL, now),
    ]
    for part in parts:
        part.under = top
    yield from (top, *parts) if parts else ()


def last_failure(found: Sequence[Trail]) -> Run | None:
    return max((one.failure for one in found if one.failure), key=lambda run: run.at, default=None)


def since(found: Sequence[Trail], moment: datetime) -> str:
    """The edits and failures after that moment, in a few words."""
    files = {file.path for one in found for file in one.files if file.at > moment}
    failed = sum(run.failed and run.at > moment for one in found for run in one.commands)
    edited = files and f"{counted(len(files), 'file')} edited ({quoting.names(sorted(files), 3)})"
    return joined(edited, failed and counted(failed, "failed command"), by=", ")


def _failure(
    run: Run, commands: Sequence[Run], verified: Sequence[Verification], now: datetime
) -> Iterator[Entry]:
    again = [one for one in commands if one.command == run.command and one.at > run.at]
    checked = (one for one in verified if one.command == run.command and one.created_at > run.at)
    is_fixed = run.fixed or any(not one.failed for one in again) or any(one.passed for one in checked)
    facts = (
        _result(run),
        run.times > 1 and f"{run.times} times in a row",
        f"{age(run.at, now)} ago",
        "it has passed since" if is_fixed else "not seen to pass since",
    )
    label = f"Last failure: {quoting.inline(run.command, 300)} ({joined(*facts, by=', ')})"
    if is_fixed:
        yield Entry(f"  {label}", Need.BINDING)
    else:
        whole, short = (quoting.block(label, run.output, length, tail=True) for length in (800, 200))
        yield Entry(whole, Need.RESUMING, short=short)


def _said(
    label: str, texts: Sequence[Captured | None], length: int, need: Need, now: datetime
) -> Iterator[Entry]:
    if said := next(filter(None, texts), None):
        label = f"{label}, {age(said.at, now)} ago"
        yield Entry(quoting.block(label, said.text, length), need, short=quoting.block(label, said.text, 240))


def _files(found: Sequence[Trail]) -> Iterator[Entry]:
    edits = sorted((file for one in found for file in one.files[::-1]), key=lambda f: f.at, reverse=True)
    if paths := [*dict.fromkeys(file.path for file in edits)]:
        whole, short = (f"  Edited, latest first: {quoting.names(paths, most)}" for most in (_FILES, 3))
        yield Entry(whole, Need.RESUMING, short=short)


def _todos(found: Sequence[Trail]) -> Iterator[Entry]:
    if todos := next((one.todos for one in found if one.todos), None):
        left = [one for one in todos if one.state != "completed"]
        label = f"Todo list, {len(todos) - len(left)} of {len(todos)} completed"
        whole, short = (
            "\n".join(f"[{one_line(one.state)}] {one_line(one.text, 120)}" for one in items)
            for items in (todos if len(todos) <= _TODOS else left, left)
        )
        yield Entry(quoting.block(label, whole, 900), Need.RESUMING, short=quoting.block(label, short, 240))


def _prompts(found: Sequence[Trail], now: datetime) -> Iterator[Entry]:
    prompts = sorted((prompt for one in found[::-1] for prompt in one.prompts), key=lambda one: one.at)
    for place, prompt in enumerate(prompts[::-1][:_PROMPTS]):
        label, need = ("Before that", Need.BINDING) if place else ("The person's last prompt", Need.RESUMING)
        yield from _said(label, [prompt], 300 if place else 600, need, now)


def _commands(commands: Sequence[Run], failure: Run | None) -> Iterator[Entry]:
    """Each command once, with its last result. What Waypost's own recorded is in the briefing already."""
    told = failure.command if failure else None
    last = {run.command: run for run in commands}
    recent = [
        last[command]
        for command in dict.fromkeys(run.command for run in commands[::-1])
        if command != told and not command.startswith("waypost ")
    ]
    if runs := [f"\n    {quoting.inline(run.command)} ({_result(run)})" for run in recent[:_COMMANDS]]:
        label = "  Recent commands, latest first:"
        yield Entry(label + "".join(runs), Need.USEFUL, short=label + "".join(runs[:2]))


def _result(run: Run) -> str:
    if run.exit_code is None:
        return "failed" if run.failed else "no failure seen"
    return f"exit {run.exit_code}"
