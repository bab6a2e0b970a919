"""Journal lines that pass the envelope's check and are otherwise as strange as they can be."""

import json
from contextlib import suppress

from waypost.db.tables import RECORD_TABLES, STATE_KEYS
from waypost.errors import BadInput
from waypost.exchange import envelope, ingest
from waypost.records import STATUSES
from waypost.util.times import LAST_MOMENT

_SCALARS = (
    *(None, True, False, 0, 1, -1, 7, 2**31, 2**62, -(2**62), 2**63, 10**30, LAST_MOMENT, 1.5, 1e308),
    *(float("nan"), float("inf")),
    *(
        "",
        " ",
        "\n",
        "\0",
        "x",
        "a/b",
        "..",
        "/",
        "-x",
        "[",
        "[/b]",
        "**[",
        "%s{0}",
        "\x1b[2J",
        "🎉",
        "w" * 3000,
    ),
    *STATUSES,
    *("epic", "blocks", "handoff", "submission", "rejection", "proposed", "diagram", "all", "amber", "dev"),
    *RECORD_TABLES,
)
_SPECIAL = (
    "state",
    "state",
    "anchor",
    "deleted",
    "redacted",
    "labels/1",
    "paths/1",
    "acceptance/1",
    "tasks/1",
)


def journal_of(call):
    return [json.loads(line) for (line,) in call.store.sql("SELECT line FROM events ORDER BY seq")]


def odd_value(random, ids, depth=0):
    def inner():
        return odd_value(random, ids, depth + 1)

    match random.randrange(10 if depth < 3 else 6):
        case 0 | 1:
            return random.choice(ids)
        case 6:
            return [inner() for _ in range(random.randrange(3))]
        case 7:
            return [random.choice((0, -1, 10**30)), inner()]
        case 8 | 9:
            return {random.choice((*STATE_KEYS, "at")): inner() for _ in range(random.randrange(4))}
    return random.choice(_SCALARS)


def odd_event(random, journal):
    ids = [event["record"] for event in journal]
    kind = random.choice(sorted({event["kind"] for event in journal}) + ["task"] * 3)
    model = random.choice([event for event in journal if event["kind"] == kind])
    event = model | {
        "id": f"{random.getrandbits(80):x}",
        "clock": journal[-1]["clock"] + random.randrange(999),
    }
    names = [*RECORD_TABLES.get(kind, RECORD_TABLES["task"])._meta.fields, *_SPECIAL, *model["fields"]]
    fields = event["fields"] = dict(model["fields"]) if random.random() < 0.6 else {}
    for name in random.choices([*names, *list(model["fields"]) * 3], k=random.randrange(4)):
        fields[name] = odd_value(random, ids)
    if kind == "task" and random.random() < 0.4:
        state = {key: odd_value(random, ids) for key in random.sample(STATE_KEYS, 6)}
        fields["state"] = state | {"status": random.choice(STATUSES)}
    if random.random() < 0.3:
        event["record"] = f"wp-{event['id'][:10]}"
    for key in random.sample(sorted(event.keys() - {"id", "fields"}), random.randrange(3)):
        event[key] = random.choice((random.choice(journal).get(key), random.choice(_SCALARS)))
    return event


def receive_odd_events(call, random, count):
    journal, lines = journal_of(call), []
    while len(lines) < count:
        line = json.dumps(odd_event(random, journal))
        with suppress(BadInput):
            envelope.check(line)
            lines.append(line)
    new = []
    ingest.take(call, lines, on_step=lambda step: new.extend(step.new))
    return new
