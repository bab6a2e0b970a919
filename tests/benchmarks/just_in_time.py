"""How often the prompt hook speaks, and what the hooks cost in a store with much knowledge.

`python -m tests.benchmarks.just_in_time SET.json...` counts the first. A set has `decisions`, and `tasks` or
`questions` that each name the `relevant` ones. The idle prompts were written and labelled by a model.
"""

import json
import random
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.commands import a_minute_ago, import_peewee, python
from tests.benchmarks.harness import at_most, benchmark
from tests.benchmarks.timing import Failed, to_exit
from tests.support import WAYPOST, isolate, repository
from waypost.db import deliveries
from waypost.db.events import random_id
from waypost.db.tables import DecisionRow, MemoryRow
from waypost.operations import claims, hooks, recalling
from waypost.session import Arrival, Session

IDLE = Path(__file__).with_name("idle_prompts.txt").read_text().splitlines()
_RECORDS = 10_000
_SMALL = 20


def add(call, records):
    """Write the records, without the checks that would make ten thousand slow. Returns their ids."""
    ids = []
    with call.writing():
        for one in records:
            fields = {name: one[name] for name in ("choice", "why", "text", "paths", "when") if name in one}
            table, action = (MemoryRow, "remember") if "text" in one else (DecisionRow, "decide")
            ids.append(f"d-{random_id(10)}")
            call.emit(table, ids[-1], action, fields)
    return ids


def rates(repo, decisions, groups, *, with_when):
    """For each group of prompts: their count, and on how many the hook was right and wrong to speak."""
    with Session.create(repository(repo)) as person:
        given = [one if with_when else one | {"when": ""} for one in decisions]
        labels = dict(
            zip(person.allowing_secrets().run(add, given), (one["id"] for one in given), strict=True)
        )
    with Session.open(repo, "listener") as agent:
        for name, prompts in groups.items():
            told = [(agent.run(recalling.recall, (), text, ())[1].records, set(ids)) for text, ids in prompts]
            right = sum(bool(ids.intersection(map(labels.get, records))) for records, ids in told)
            yield name, len(told), right, sum(bool(records) for records, _ in told) - right


def main(paths):
    sets = {Path(path).stem: json.loads(Path(path).read_text()) for path in paths}
    groups = {"idle prompts": [(text, ()) for text in IDLE]}
    for name, one in sets.items():
        groups[f"{name} tasks"] = [(f"{t['title']}\n{t['description']}", t["relevant"]) for t in one["tasks"]]
        if "questions" in one:
            groups[f"{name} questions"] = [(q["text"], q["relevant"]) for q in one["questions"]]
    stores = {name: random.Random(1).sample(one["decisions"], _SMALL) for name, one in sets.items()}
    stores["all"] = [decision for one in sets.values() for decision in one["decisions"]]
    print("| Store | `when` | Prompts | Count | Right | Wrong |\n|---|---|---|--:|--:|--:|")
    is_met = True
    with tempfile.TemporaryDirectory(prefix="waypost-benchmark-") as scratch:
        isolate(Path(scratch))
        for name, decisions in stores.items():
            for with_when in (True, False):
                repo = Path(scratch, f"{name}-{with_when}")
                for group, count, right, wrong in rates(repo, decisions, groups, with_when=with_when):
                    store = f"{len(decisions):,} of {name} | {'yes' if with_when else 'no'}"
                    print(f"| {store} | {group} | {count} | {right} | {wrong} |", flush=True)
                    is_met &= group != "idle prompts" or wrong * 10 <= count
    return 0 if is_met else 1


def knowing_project(repo):
    """Decisions and memories whose words are as unevenly common as real ones. Half are anchored."""
    chance = random.Random(1)
    words = [*dict.fromkeys(" ".join(IDLE).lower().split()), *(f"term{number}" for number in range(5000))]
    weights = [1 / (place + 20) for place in range(len(words))]

    def said(length):
        return " ".join(chance.choices(words, weights, k=length))

    def record(number):

        folder, file = f"src/part{chance.randrange(100)}", f"file{chance.randrange(10)}"
        pattern = chance.choices(
            [f"{folder}/{file}.py", folder, f"{folder}/*.py", f"**/{file}_{number}.*"], [7, 1, 1, 1]
        )
        text = {"text": said(30)} if number % 4 > 1 else {"choice": said(8), "why": said(40)}
        return text | {"when": said(10), "paths": pattern * (number % 2)}

    with Session.create(repository(repo)) as person:
        person.run(add, map(record, range(_RECORDS)))
        person.run(add, [{"choice": "Ledger amounts are whole cents", "why": "Floats round."}])
    return repo


def _hear_all(call, file):
    while records := recalling.recall(call, [file], "", ())[1].in_full:
        with call.store.writing(durable=False):
            deliveries.learn(call.store.sql, call.caller.name, records, deliveries.last_event(call.store.sql))


def time_hook(repo, stage, given, says=""):
    with Session.open(repo, clock=a_minute_ago, arrival=Arrival("hook", "claude", "s")) as session:
        session.run(claims.heartbeat)
        if says:
            session.run(hooks.lose_context)
        elif stage == "tool":
            session.run(_hear_all, "src/part7/file3.py")
        said = json.dumps({"session_id": "s", "cwd": str(repo), **given})
        seconds = to_exit([WAYPOST, "hook", stage, "--host", "claude"], repo, says, said=said)
        if stage == "tool" and session.run(recalling.recall, ["src/part7/file3.py"], "", ())[0]:
            raise Failed("The hook had something to say.")
    return seconds


@benchmark
def just_in_time(bench):
    repo = knowing_project(bench.scratch / "knowing")
    (repo / "src/part7").mkdir(parents=True)
    (repo / "src/part7/file3.py").touch()
    tools = {
        "a file with no records": ("Read", {"file_path": f"{repo}/docs/guide.md"}),
        "reading a file whose records it has heard": ("Read", {"file_path": f"{repo}/src/part7/file3.py"}),
        "editing that file": ("Edit", {"file_path": f"{repo}/src/part7/file3.py"}),
        "that file through the shell": ("Bash", {"command": "cd src && sed -n 1,80p part7/file3.py"}),
    }
    ours = [partial(time_hook, repo, "tool", {"tool_name": a, "tool_input": b}) for a, b in tools.values()]
    baseline, *times = bench.in_turns([python(bench, "pass"), *ours])
    for name, series in zip(tools, times, strict=True):
        yield at_most(
            2.5, f"tool hook, {_RECORDS:,} records: {name}", None, series, "`python -c pass`", baseline
        )
    prompts = {
        "a short prompt": ("run the tests again and fix whatever fails", ""),
        "a long prompt": (" ".join(IDLE), ""),
        "giving a record": ("Can ledger amounts be floats rather than cents?", "whole cents"),
    }
    ours = [partial(time_hook, repo, "prompt", {"prompt": text}, says) for text, says in prompts.values()]
    baseline, *times = bench.in_turns([import_peewee(bench), *ours])
    for name, series in zip(prompts, times, strict=True):
        yield at_most(
            2, f"prompt hook, {_RECORDS:,} records: {name}", None, series, "`import peewee`", baseline
        )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
