"""`python -m tests.benchmarks.recall SET...`: how often a claim's answer holds the decisions it needs.

docs/performance.md describes a set's format. Also here is the speed of a briefing among much knowledge.
"""

import json
import tempfile
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from statistics import mean

import click
from click.testing import CliRunner

from tests.benchmarks import commands, workload
from tests.benchmarks.harness import at_most, benchmark
from tests.support import isolate, repository
from waypost import Agent
from waypost.db import events, journal, location, schema
from waypost.db.tables import DecisionRow, MemoryRow, TaskRow
from waypost.operations import claims
from waypost.session import Session
from waypost_tui.launch import root

BUDGET = 8000
RECORDS = 10_000


@benchmark
def much_knowledge(bench):
    repo = project_with_knowledge(bench.scratch / "knowledge")
    ours = [partial(stopwatch, repo) for stopwatch in (commands.time_claim, commands.time_prime)]
    baseline, *times = bench.in_turns([commands.import_peewee(bench), *ours])
    for name, series in zip(("claim", "prime"), times, strict=True):
        measure = f"`{name}` among {RECORDS:,} decisions and memories"
        yield at_most(2, measure, None, series, "`import peewee`", baseline)


def project_with_knowledge(repo):
    """Half of the records are anchored, some files far more often. Tasks are long and have paths."""
    made = workload.Generator(0)
    files = [f"src/p{n % 40}/f{n}.py" for n in range(2000) for _ in range(max(60 // (n + 1), 1))]

    def paths(count):
        chosen = set(made.random.choices(files, k=count))
        if made.random.random() < 0.2:
            chosen.add(f"src/p{made.random.randrange(40)}/**")
        return events.element_changes("paths", (), sorted(chosen))

    def lines():
        for number in range(RECORDS // 2):
            decision = {"choice": made.text(8), "why": made.text(40), "when": made.text(15)}
            memory = {"text": made.text(25), "when": made.text(15)}
            if number % 2:
                decision, memory = decision | paths(3), memory | paths(1)
            yield made.event(DecisionRow, made.record_id(), "decide", decision)
            yield made.event(MemoryRow, f"memory-{number}", "remember", memory)
        for number in range(200):
            task = made.record_id()
            fields = {
                "title": f"{workload.TITLE_MARK} {number} {made.text(6)}",
                "description": made.text(300),
            }
            yield made.event(TaskRow, task, "create", fields | paths(4), task)

    folder = location.find(str(repository(repo)), None)[0]
    schema.create(folder)
    with closing(schema.open_store(folder)) as store:
        journal.receive(store, lines())
    return repo


def decided(repo, decisions, *, with_when):
    """Store the decisions, and return the id that each got."""
    ids = {}
    with Agent("writer", repo, create=True, allow_secret=True) as writer:
        for one in decisions:
            ids[one["id"]] = writer.decide(
                one["choice"],
                why=one.get("why") or "Not stated",
                rejected=one.get("rejected", ()),
                paths=one.get("paths", ()),
                when=one.get("when") if with_when else None,
            ).id
    return ids


def answered(repo, ids, questions):
    """The share of the questions for which `search` has an answer among its first ten."""
    with Agent("asker", repo) as asker:
        return mean(
            any(hit.id in map(ids.get, one["relevant"]) for hit in asker.search(one["text"], limit=10).items)
            for one in questions
        )


def recalls(repo, ids, tasks):
    """Without the tasks' paths and with them, the share of each task's decisions that its claim names."""
    with Agent("writer", repo, allow_secret=True) as writer:
        for with_paths in (False, True):
            shares = []
            for number, one in enumerate(tasks):
                paths = one.get("paths", ()) if with_paths else ()
                task = writer.create(one["title"], description=one.get("description", ""), paths=paths).id
                text = _claimed(repo, f"reader-{with_paths:d}-{number}", task)
                shares.append(mean(ids[wanted] in text for wanted in one["relevant"]))
            yield with_paths, shares


def _claimed(repo, name, task):
    with chdir(repo):
        done = CliRunner().invoke(root.with_click(), ["--as", name, "claim", task], catch_exceptions=False)
    if done.exit_code:
        raise click.ClickException(done.output)
    with Session.open(repo, name) as session:
        session.run(claims.release, task)
    text = done.stdout
    if len(text.encode()) > BUDGET:
        raise click.ClickException(f"The claim of {task} answered with more than {BUDGET:,} bytes.")
    return text


@click.command()
@click.argument("sets", nargs=-1, required=True, type=click.File(encoding="utf-8"))
def main(sets):
    """Store the decisions of all the SETS, then claim the tasks and search the questions of the last."""
    loaded = [json.load(one) for one in sets]
    decisions, tasks = [one for each in loaded for one in each["decisions"]], loaded[-1]["tasks"]
    questions, searched = loaded[-1].get("questions", ()), []
    print(f"{len(decisions):,} decisions, {len(tasks):,} tasks\n")
    print("| `when` lines | Tasks' paths | Recall | Odd tasks | Even tasks |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory(prefix="waypost-benchmark-") as scratch:
        isolate(Path(scratch))
        for with_when in (False, True)[: 1 + any(one.get("when") for one in decisions)]:
            repo = repository(Path(scratch, f"project-{with_when:d}"))
            ids = decided(repo, decisions, with_when=with_when)
            for with_paths, shares in recalls(repo, ids, tasks):
                figures = (f"{mean(part or shares):.1%}" for part in (shares, shares[::2], shares[1::2]))
                cells = (*("with" if given else "without" for given in (with_when, with_paths)), *figures)
                print(f"| {' | '.join(cells)} |", flush=True)
            if questions:
                share = answered(repo, ids, questions)
                searched.append(f"{share:.1%} {'with' if with_when else 'without'} `when` lines")
    if questions:
        print(f"\nOf {len(questions):,} questions, `search` answers in its first ten: {', '.join(searched)}")


if __name__ == "__main__":
    main()
