"""The team soak at its smallest, and that its checks can fail. What depends on chance is in `make soak`."""

import subprocess
import sys

import pytest

from tests.soak.team import oracle
from tests.soak.team.claimers import Ledger, record
from waypost.operations import claims, tasks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks loaded interpreters")


def soak(pytestconfig, *arguments):
    command = [sys.executable, "-m", "tests.soak.team", "--stores", "2", "--agents", "4", *arguments]
    return subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, timeout=280)


@pytest.mark.usefixtures("server")  # skips where there is none
def test_a_short_team_soak(pytestconfig):
    done = soak(pytestconfig, "--tasks", "12", "--acts", "calm", "restore")
    assert done.returncode == 0 and "Every check passed" in done.stdout, done.stdout + done.stderr


def test_the_oracle_notices_lost_writes_and_a_second_claim(person, agent, tmp_path):
    task = person.run(tasks.create, "Ship").id
    agent("amber").run(claims.claim, task)
    before = oracle.journal(person.folder)
    agent("birch").run(claims.claim, task, take=True)
    after, ledger = oracle.journal(person.folder), Ledger(tmp_path / "ledger")
    for what, subject in {"holds": task, "created": "wp-gone", "noted": "Unsaid", "closed": task}.items():
        record(ledger.path, what, "amber", subject)
    assert len([*oracle.lost(ledger.catch_up(), "here", person.folder)]) == 3
    assert [len([*oracle.two_holders(ledger, lines)]) for lines in (before, after)] == [0, 1]
    (problem,) = oracle.unequal({"behind": before, "ahead": after})
    assert problem.startswith("The journal of behind lacks 1 of")
