"""`make soak`: a team races for tasks through one hub, under faults. See docs/architecture.md."""

import argparse
import os
import sys
import tempfile
from contextlib import ExitStack, chdir
from pathlib import Path

from tests.soak.team import claimers
from tests.soak.team.acts import ACTS, Team
from tests.support import isolate
from waypost.system import postgres


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak.team", description=__doc__)
    parser.add_argument("--stores", type=int, default=8)
    parser.add_argument("--agents", type=int, default=32)
    parser.add_argument("--tasks", type=int, default=1000, help="in the calm, and again in the storm")
    parser.add_argument("--seed", type=int, default=1, help="fixes the faults; the scheduler has its own")
    parser.add_argument("--acts", nargs="+", choices=ACTS, default=list(ACTS))
    parser.add_argument("--sabotage", action="store_true", help="break the hub's arbitration, to see it fail")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    claimers.prepare()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="waypost-soak-"))).resolve()
        stack.enter_context(chdir(scratch))
        isolate(scratch)
        del os.environ["PYTHONPYCACHEPREFIX"]  # or every library is compiled anew
        team = Team(stack, scratch, stack.enter_context(postgres.throwaway()), options)
        problems = team.play(options.acts)
    for problem in problems[:20]:
        print("FAILED:", problem)
    print(f"{len(problems):,} problems" if problems else "Every check passed.")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
