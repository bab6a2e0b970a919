"""The workstation and the demo on a team's store, with real relays."""

import os

import pytest

from tests.demo.test_processes import processes_in, start, temp, until  # noqa: F401
from tests.support import commit, git
from tests.team.fleet import fleet
from tests.team.proxy import Proxy
from tests.tui.conftest import anyio_backend, unhurried  # noqa: F401
from tests.tui.driver import running
from waypost.operations import claims, handoffs, queries, tasks
from waypost.session import Session
from waypost.team import claiming
from waypost_tui import terminal
from waypost_tui.live import refresh


@pytest.mark.anyio
async def test_a_day_with_another_machine(tmp_path, hub_url, repo, monkeypatch):
    monkeypatch.setattr(refresh, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(terminal, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(claiming, "PATIENCE_SECONDS", 120)
    for name in ("laptop", "box"):
        git(tmp_path, "clone", repo, name)
    with Proxy(hub_url) as proxy, fleet(tmp_path, hub_url, relays=True) as team:
        laptop, box = team.add("laptop", proxy.url), team.add("box")
        git(box.home, "checkout", "-b", "vat")
        (box.home / ".git/info/exclude").write_text(".waypost\n")
        with box.here(WAYPOST_DIR=box.folder):
            task = box.run(tasks.create, "Add VAT").id
            box.run(claims.claim, task, by="amber")
            commit(box.home, {"vat.py": "RATE = 20\n"})
        with laptop.here(WAYPOST_DIR=laptop.folder), Session.open(laptop.home) as person:
            async with running(person, (100, 24)) as ui:
                await ui.sees("@box")
                await ui.sees("1 agent")
                laptop.kill_relay()  # the open app starts another
                await ui.until(lambda: laptop.status().connected)
                await ui.press("2", "W")
                await ui.sees("amber runs on box")
                await ui.press("exclamation_mark")
                await ui.sees("the work is on box")
                await ui.press("escape")

                with box.here(WAYPOST_DIR=box.folder):
                    box.run(handoffs.submit, task, done="Added it", by="amber")
                await ui.sees("Inbox (1)")
                await ui.press("5", "d")
                await ui.sees("Its commits are not in this repository")
                await ui.press("f")
                await ui.sees("never pushed to origin")
                git(box.home, "push", "origin", "vat")
                await ui.press("f")
                await ui.sees("RATE = 20")
                await ui.press("escape", "1")

                ready = person.run(tasks.create, "Round totals").id
                await ui.sees("Round totals")
                proxy.stall()
                ui.send("c")
                await ui.sees("Asking the hub")
                ui.send("question_mark")
                await ui.until(lambda: ui.in_dialog)
                assert any(worker.group == "write" for worker in ui.app.workers)  # the claim still waits
                proxy.refuse()
                await ui.press("escape")
                person.run(tasks.create, "Written offline")
                await ui.sees("hub offline ↑1")
                assert person.run(queries.task, ready).claim is None


def test_the_demo_shows_two_machines_and_its_server_goes_with_a_killed_workstation(server, start, temp):  # noqa: F811
    temp.chmod(0o755)
    shown = start("import sys; from waypost_tui import demo; sys.exit(demo.run(with_team=True))")
    shown.runs_until(lambda: shown.shows(b"@ci-box"))
    (root,) = temp.glob("waypost-demo-*")
    port = (root / "hub").read_text().split(":")[-1].split("/")[0]
    assert processes_in(f"--port={port}")
    assert (root / "agents.log").read_text() == ""

    shown.process.kill()
    until(lambda: not (processes_in(temp) or processes_in(f"--port={port}")))
    assert os.listdir(temp) == []
