"""What each release stored must open, whole, for ever."""

import json
import os
import re
import shutil
import time
from pathlib import Path

import pytest

from tests.promises import contract, host_settings, tour
from tests.promises.release import RELEASES, leaves, put_store, shown
from tests.support import WAYPOST, git, waypost, waypost_json
from waypost.db.tables import RECORD_TABLES
from waypost.hosts.hook_input import STAGES
from waypost.hosts.setup.check import findings
from waypost.hosts.setup.install import install, remove
from waypost.hosts.setup.layout import HOOK_FILES
from waypost.session import Session

KEPT = sorted(RELEASES.iterdir())
_YEARS_LATER = 3 * 365 * 24 * 3600  # so that nothing compared depends on when the test runs
every_release = pytest.mark.parametrize("release", KEPT, ids=lambda folder: folder.name)


def records(release):
    return json.loads((release / "records.json").read_text())


def narrowed(now, then):
    """Without the keys that later releases added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: narrowed(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [narrowed(*pair) for pair in zip(now, then, strict=True)]
    return now


def assert_whole(release):
    with Session.open(clock=lambda: time.time() + _YEARS_LATER) as session:
        now, then = session.run(shown), records(release)
    assert now.keys() == then.keys()
    assert dict(leaves(narrowed(now, then))) == dict(leaves(then))
    assert waypost_json("doctor")["ok"]
    assert waypost_json("search", "決済")["total"]
    assert waypost_json("create", "Work goes on")["ready"]


@every_release
def test_its_store_opens_whole(release, repo):
    put_store(release, repo)
    assert waypost_json("config", "get", "lease_minutes")["value"] == 45
    assert_whole(release)


@every_release
def test_its_sync_branch_opens_whole(release, repo):
    git(repo, "switch", "--orphan", "waypost")
    shutil.copytree(release / "branch", repo, dirs_exist_ok=True)
    git(repo, "add", "-A")
    git(repo, "commit", "-m", "Journal")
    git(repo, "switch", "main")
    assert waypost_json("init")["received"]
    assert_whole(release)


@every_release
def test_every_line_of_its_contract_still_holds(release):
    assert sorted(contract.broken(contract.read(release / "contract.txt"), contract.read())) == []


@pytest.fixture
def settings(release, repo, monkeypatch):
    """The project as that release set it up for every host. Gives the files before and after."""
    monkeypatch.setenv("PATH", f"{Path(WAYPOST).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CODEX_HOME", host_settings.codex_home(repo))
    put_store(release, repo)
    kept = json.loads((release / "hosts.json").read_text())
    host_settings.write(repo, kept["after"])
    return kept


@every_release
def test_its_host_settings_keep_working(settings):
    run = tour.Tour()
    assert run("doctor")["ok"]
    rules = run("rules")
    assert "AGENTS.md" in set(rules["files"]) - set(rules["outdated"])
    for host in host_settings.HOSTS:
        assert run(f"setup {host} --check")["ok"]
        stages = set(re.findall(rf'"waypost hook (\w+) --host {host}"', settings["after"][HOOK_FILES[host]]))
        assert {"start", "tool"} <= stages <= set(STAGES)
        assert "Passkeys" in waypost("hook", "start", "--host", host, input='{"session_id": "s1"}').stdout


@every_release
@pytest.mark.parametrize("permissions", [[], [True], [False], [True, False]], ids=str)
def test_setup_upgrades_its_host_settings_and_takes_them_out(settings, repo, permissions):
    def advised(host):
        return any(f"`waypost setup {host}` again" in one.message for one in findings(str(repo), host))

    for host in host_settings.HOSTS:
        for is_allowed in permissions:
            was_advised, changes = advised(host), install(str(repo), host, is_allowed)
            assert bool(changes) == was_advised or not is_allowed
            assert not advised(host)
    now = host_settings.read(repo)
    for name in settings["after"].keys() - {".git/waypost/setup.json"}:
        for once in ("waypost hook end", "## Waypost", "say done", '"db"}', '"mcp"', "Bash(make *)"):
            assert now.get(name, "").count(once) == settings["after"][name].count(once), (name, once)
    for host in host_settings.HOSTS:
        remove(str(repo), host)
    assert host_settings.read(repo) == settings["before"]


def test_every_kind_of_record_has_been_kept():
    kinds = {name.split()[0] for release in KEPT for name in records(release)}
    assert kinds == RECORD_TABLES.keys(), "Add the new kind to the tour, and run tests.promises.release."
