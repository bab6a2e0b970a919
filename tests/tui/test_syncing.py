"""Two clones and a bare remote, with the workstation open on one of them."""

import pytest

from tests.exchange.sync.team import Team, hook
from tests.support import git
from tests.tui.driver import running
from waypost.operations import claims, knowledge, links, settings
from waypost.views import conflicts

pytestmark = pytest.mark.anyio


@pytest.fixture
def team(repo, clock):
    team = Team(repo, clock)
    yield team
    for member in team.members:
        member.session.close()


async def test_the_first_push_is_asked_for_and_the_header_keeps_count(team, clock):
    desk = team.join("desk")
    desk.create("Ship")
    async with running(desk.session, size=(80, 24)) as ui:
        assert "sync" not in ui.text.splitlines()[0]
        await ui.press("S")
        await ui.sees("Push to origin?")
        await ui.press("escape")
        assert "waypost" not in git(team.remote, "branch")
        await ui.press("S")
        await ui.sees("Push to origin?")
        await ui.press("y")
        await ui.sees("Sent 1 event to origin")
        clock.advance(minutes=5)
        desk.create("Later")
        await ui.sees("synced 5m")
        await ui.until(lambda: "1 unsent" in ui.text or "↑1" in ui.text)
        assert "9 Briefing" in ui.text.splitlines()[0]
        team.remote.rename(team.root / "moved.git")
        await ui.press("S")
        await ui.sees("Not synced.")
        await ui.sees("sync failed")


async def test_automatic_sync_waits_for_a_first_push(team, clock):
    desk = team.join("desk")
    desk.create("Ship")
    desk.run(settings.change, "auto_sync_minutes", 5)
    desk.sync(send=False)
    async with running(desk.session) as ui:
        clock.advance(minutes=6)
        await ui.app.ctx.live.tick()
        await ui.until(lambda: not ui.app.ctx.live.is_syncing)
        assert "waypost" not in git(team.remote, "branch") and not ui.in_dialog
        desk.sync()
        laptop = team.join("laptop")
        laptop.create("From afar")
        laptop.sync()
        clock.advance(minutes=6)
        await ui.app.ctx.live.tick()
        await ui.sees("Received 1 event")
        await ui.sees("From afar")


async def test_a_stuck_remote_holds_up_neither_keys_nor_quitting(team):
    desk = team.join("desk")
    desk.create("Ship")
    desk.sync()
    desk.create("Later")
    stuck = team.root / "stuck"
    hook(team.remote, "pre-receive", f"touch {stuck}; while [ -e {stuck} ]; do sleep 0.05; done")
    try:
        async with running(desk.session) as ui:
            await ui.press("S")
            await ui.until(stuck.exists)
            await ui.press("c")
            await ui.sees("Claimed")
            assert "syncing…" in ui.text
            ui.send("q")
            await ui.until(lambda: ui.app.return_code == 0)
    finally:
        stuck.unlink(missing_ok=True)


async def test_every_kind_of_conflict_is_settled_with_a_digit(team, clock, monkeypatch):
    desk, laptop = team.join("desk"), team.join("laptop")
    ship, hen, egg = map(desk.create, ("Ship", "Hen", "Egg"))
    old = desk.run(knowledge.decide, "Use files", why="Simple").id
    desk.sync(), laptop.sync()
    for member, name, pair in ((desk, "desk", (hen, egg)), (laptop, "laptop", (egg, hen))):
        monkeypatch.setenv("WAYPOST_MACHINE", name)
        clock.advance(seconds=1)
        member.run(knowledge.remember, f"Port of the {name}", key="port")
        member.run(claims.claim, ship)
        member.run(links.add, *pair)
        member.run(knowledge.decide, f"Use the {name}", why="Near", supersedes=old)
    monkeypatch.setenv("WAYPOST_MACHINE", "third")
    laptop.sync(), desk.sync()
    found = desk.run(conflicts.conflicts).items
    assert {one.type for one in found} == {"field", "double claim", "fork", "loop"}
    async with running(desk.session, size=(80, 24)) as ui:
        assert "@desk" in ui.text or "@laptop" in ui.text
        await ui.press("5")
        for _ in found:
            await ui.press("a")
            await ui.sees("dev on laptop")
            assert "dev on desk" in ui.text
            await ui.press("2")
        await ui.sees("Nothing needs you")
    assert desk.run(conflicts.conflicts).total == 0


async def test_a_new_store_picks_up_the_branch(team, monkeypatch, installed_hosts):
    desk = team.join("desk")
    desk.create("Ship it")
    desk.sync()
    monkeypatch.chdir(team.clone("fresh"))
    async with running(None) as ui:
        await ui.press("enter")
        await ui.sees("Ship it")
        await ui.sees("Received 1 event")
