"""What a record's thousandth write costs, against its tenth."""

import time
from tempfile import mkdtemp

from tests.benchmarks.harness import at_most, benchmark
from tests.db.clones import Clone
from waypost.operations import claims, documents, handoffs, knowledge, messages, status, tasks


def _cycle(run, task, n):
    run(tasks.update, task, title=f"Title {n}")
    run(status.close, [task])
    run(status.reopen, task)
    run(claims.claim, task)


def _handed_on(run, task, n):
    run(handoffs.hand_off, task, done=f"Part {n}", next="The rest")
    run(claims.claim, task)


WRITES = {
    "a memory rewritten": lambda run, task, n: run(knowledge.remember, f"Status {n}", key="status"),
    "a task edited, closed, reopened and claimed": _cycle,
    "a task relabelled": lambda run, task, n: run(tasks.update, task, labels=[f"round-{n}"]),
    "a task handed off and claimed": _handed_on,
    "a note": lambda run, task, n: run(messages.note, task, f"Note {n}"),
    "a checkpoint": lambda run, task, n: run(handoffs.checkpoint, task, done=f"Part {n}", next="More"),
    "a document revised": lambda run, document, n: run(documents.edit, document, text=f"Revision {n}"),
}


def prepare(name, run):
    """A function that makes the nth such write to one new record."""
    if "document" in name:
        record = run(documents.add, "Spec", text="First").id
    else:
        record = run(tasks.create, "Hot").id
        run(claims.claim, record)
    return lambda n: WRITES[name](run, record, n)


@benchmark
def aging(bench):
    def stopwatch(name, age):
        def aged():
            copy = Clone(mkdtemp(dir=bench.scratch), time.time)
            write = prepare(name, copy.session("amber").run)
            for n in range(age - 1):
                write(n)
            return write

        old, ages = aged(), iter(range(age, age + 1000))

        def watch():
            write = old if age > 10 else aged()  # a young record would not stay young
            start = time.process_time()
            write(next(ages))
            return time.process_time() - start

        return watch

    for name in WRITES:
        late, early = bench.in_turns([stopwatch(name, 1000), stopwatch(name, 10)])
        yield at_most(2, f"Write 1,000 of {name} (CPU)", None, late, "write 10", early)
