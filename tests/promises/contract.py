"""contract.txt: what has been promised. `python -m tests.promises.contract` takes nothing back."""

import re
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.promises import surface, tour
from tests.support import isolate, repository
from waypost.system import postgres

FILE = Path(__file__).with_name("contract.txt")


def read(file=FILE):
    lines = (line.split(": ", 1) for line in file.read_text().splitlines())
    return {f"{subject}: {promise}" for subject, promises in lines for promise in promises.split(", ")}


def broken(promised, now):
    """The promises that no longer hold. To need less than before, or take more, breaks none."""
    needs = {one.split(": ")[0]: _needs(one) for one in now if _needs(one) is not None}

    def is_eased(promise):
        before, after = _needs(promise), needs.get(promise.split(": ")[0])
        return before is not None and after is not None and after <= before

    return {promise for promise in promised - now if not (is_eased(promise) or f"{promise} repeats" in now)}


def _needs(promise):
    """Each name, flag and argument's place that a "needs" line asks for; None for any other line."""
    found = re.fullmatch(r"[^:]+: needs (?:(\d+) arguments ?|nothing$)?(.*)", promise)
    return found and {*range(int(found[1] or 0)), *found[2].split()}


def write(promises):
    by_subject = defaultdict(list)
    for subject, promise in (one.split(": ", 1) for one in sorted(promises)):
        by_subject[subject].append(promise)
    FILE.write_text("".join(f"{subject}: {', '.join(listed)}\n" for subject, listed in by_subject.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        isolate(Path(scratch))
        answers = tour.take(repository(Path(scratch, "shop")))
        with postgres.throwaway() as server:
            answers += tour.take_team(repository(Path(scratch, "team")), server.url(), "pg_monitor")
        now = surface.promises(answers)
        write(now | broken(read(), now))
