import subprocess
import sys

import pytest

from tests.soak import checks
from tests.soak.writers import Ledger
from waypost.operations import claims, tasks


@pytest.mark.skipif(sys.platform != "linux", reason="forks loaded interpreters, which only Linux makes safe")
def test_a_short_soak(pytestconfig, disk_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(disk_path))
    command = [sys.executable, "-m", "tests.soak", "--writers", "8", "--kills", "25"]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0 and "Every check passed" in done.stdout, done.stdout + done.stderr


def test_the_checks_notice_lost_writes_and_a_second_holder(person, agent):
    task = person.run(tasks.create, "Ship").id
    agent("amber").run(claims.claim, task)
    agent("birch").run(claims.claim, task, take=True)
    ledger = Ledger({task: "Ship", "wp-gone": "Gone"}, {"Unsaid"}, [(task, "cedar")], {task}, {"s1": "dune"})
    stored = checks.Stored.read(person.folder)
    assert len(list(checks.lost(ledger, stored))) == 5
    assert list(checks.shared(ledger, stored)) == [f"{task} had two holders"]
