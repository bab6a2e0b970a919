"""Several projects in one workstation. The second starts as a copy of the first, so their ids repeat."""

import shutil
import sqlite3
import threading
from contextlib import ExitStack, closing

import pytest

from tests.support import git, repository
from tests.tui.driver import running
from tests.work.approved import approved, picture
from waypost.operations import claims, handoffs, messages, queries, tasks
from waypost.session import Session
from waypost.system import known_projects
from waypost_tui import projects
from waypost_tui.actions import catalogue

pytestmark = pytest.mark.anyio


@pytest.fixture
def twin(repo, person, clock):
    """`twin("blog")` copies the project as it stands, remembers the copy, and returns the person there."""
    with ExitStack() as stack:

        def copy(name):
            shutil.copytree(repo, repo.parent / name)
            session = stack.enter_context(Session.open(repo.parent / name, clock=clock))
            known_projects.remember(known_projects.of(session.folder, session.cwd))
            return session

        yield copy


@pytest.fixture
def claimed(agent, add):
    agent("amber").run(claims.claim, task := add("Add VAT"))
    return task


async def go(ui, name, opened=2):
    await ui.until(lambda: len(ui.app.projects.contexts) == opened)
    await ui.press("P")
    await ui.type(name)
    await ui.press("enter")


def inbox(session):
    return [item.title for item in session.run(queries.page, "inbox").items]


def remembered():
    return [one.checkout.rpartition("/")[2] for one in known_projects.every()]


async def test_another_project_rings_is_counted_gone_to_and_forgotten(person, twin, agent, claimed):
    blog, rung = twin("blog"), []
    blog.run(tasks.create, "Write the post")
    async with running(person, (80, 24)) as ui:
        ui.app.bell = lambda: rung.append(True)
        await ui.until(lambda: [one.live.agents_at_work for one in ui.app.projects.contexts] == [1, 1])
        await ui.settle()
        agent("amber", blog.cwd).run(messages.ask, "Publish?", hold=True)
        await ui.sees("P (+1)")
        assert rung and remembered() == ["blog", "shop"]
        assert (
            sum(one.name.startswith(("waypost-read", "waypost-watch")) for one in threading.enumerate()) == 2
        )
        await ui.press("P")
        await ui.sees("1 holds work · 1 in the Inbox · 1 agent")
        await ui.press(*"blog", "enter")
        await ui.sees("Write the post")
        await ui.press("5")
        await ui.sees("Publish?")
        await go(ui, "shop")
        await ui.press("5")
        await ui.sees("Nothing needs you")
        await ui.press("P", "down", "ctrl+x")
        await ui.sees("Forgot blog")
        await ui.press("escape")
        await ui.loses("(+1)")
    assert remembered() == ["shop"] and inbox(blog) == ["Publish?"]


async def test_keys_act_on_the_rows_own_project_and_undo_on_the_last_one(person, twin, agent, claimed, clock):
    agent("amber").run(messages.ask, "Keep SMS?", options=["Keep", "Drop"], hold=True)
    blog = twin("blog")
    blog.run(tasks.update, claimed, title="Write the post")
    clock.advance(seconds=1)
    async with running(person) as ui:
        await go(ui, "all")
        await ui.sees("Inbox 2")
        await ui.press("a")
        await ui.sees("blog · amber asks")
        await ui.press("2")
        assert (inbox(blog), inbox(person)) == ([], ["Keep SMS?"])
        clock.advance(seconds=1)
        await ui.press("A")
        assert [one.run(queries.count, "decisions") for one in (blog, person)] == [1, 0]
        await ui.press("u", "u")
        assert inbox(blog) == inbox(person) == ["Keep SMS?"]

        await ui.press("g", "f", *"post", "enter")
        await ui.sees("waypost · blog")
        assert "Write the post" in ui.text and "Add VAT" not in ui.text
        await ui.press("escape", "2", "j")
        assert ui.app.screen.detail.record.title == "Add VAT"
        await ui.press("m")
        await ui.type("Only here")
        await ui.press("ctrl+s", "k", "t")
        await ui.type("Hello")
        await ui.press("ctrl+s")
        await ui.press("1")
        await ui.sees("waypost · blog")
    assert [len(one.run(queries.show, claimed).notes) for one in (blog, person)] == [0, 1]
    heard = [str(agent("amber", one.cwd).news().items) for one in (blog, person)]
    assert ["Hello" in one for one in heard] == [True, False]


async def test_marks_span_projects_and_one_undo_takes_all_back(person, twin, claimed, clock):
    sessions = (twin("blog"), twin("docs"), person)

    def each(name):
        return [getattr(one.run(queries.task, claimed), name) for one in sessions]

    clock.advance(seconds=1)
    async with running(person) as ui:
        await go(ui, "all", 3)
        await ui.sees("Claims 3")
        await ui.press("2", "space", "j", "space", "r")
        await ui.sees("blog · Release 1 task")
        await ui.press("escape")
        assert all(each("claim")) and "2 marked" in ui.text
        await ui.press("r", "y")
        await ui.sees("shop · Release 1 task")
        await ui.press("y")
        assert list(map(bool, each("claim"))) == [False, True, False]
        await ui.press("u")
        await ui.sees("Undone in 2 projects")
        assert all(each("claim"))


async def test_every_action_is_given_the_project_of_its_row(person, twin, claimed, monkeypatch):
    twin("blog")
    given = {}

    async def perform(action, ctx, record):
        given.setdefault(action.id, []).append((ctx.project, record.id))

    monkeypatch.setattr(catalogue.Action, "perform", perform)
    on_the_row = catalogue.ACTIONS.keys() - {"app.undo", "inbox.clear-all"}
    async with running(person) as ui:
        await go(ui, "all")
        await ui.sees("Claims 2")
        for key in "2j":
            await ui.press(key)
            for action in on_the_row:
                await ui.app.screen.action_act(action)
    assert given == {action: [("blog", claimed), ("shop", claimed)] for action in on_the_row}


async def test_work_is_sent_back_in_one_project_and_approved_in_two(person, twin, agent, claimed):
    agent("amber").run(handoffs.submit, claimed, done="It works.")
    sessions = (twin("blog"), twin("docs"), person)
    async with running(person) as ui:
        await go(ui, "all", 3)
        await ui.sees("Inbox 3")
        await ui.press("j", "R")
        await ui.sees("docs · Send")
        await ui.type("Not yet")
        await ui.press("ctrl+s", "g", "space", "space")
        await ui.sees("a approve 2")
        await ui.press("a")
        for name in ("blog", "shop"):
            await ui.sees(f"{name} · Approve 1 record")
            await ui.press("y")
        await ui.sees("Inbox 0")
    assert [one.run(queries.task, claimed).status == "closed" for one in sessions] == [True, False, True]


async def test_my_own_command_runs_in_the_rows_checkout(repo, person, twin, agent, home):
    blog = twin("blog")
    agent("amber", blog.cwd).run(claims.claim, task := blog.run(tasks.create, "Write the post").id)
    (settings := home / ".config" / "waypost").mkdir(parents=True)
    (settings / "commands.toml").write_text('[stamp]\nrun = ["touch", "{id}"]\nbackground = true\n')
    async with running(person) as ui:
        await go(ui, "all")
        await ui.sees("Claims 1")
        await ui.press("2", "exclamation_mark")
        await ui.type("stamp")
        await ui.press("enter")
        await ui.sees("blog: stamp has finished")
    assert [path.parent.name for path in repo.parent.glob(f"*/{task}")] == ["blog"]


async def test_work_is_reviewed_and_merged_in_its_own_checkout(repo, person, twin, agent):
    blog = twin("blog")
    there, before = repo.parent / "blog", picture(repo)
    work = approved(there, blog, agent, "login", {"a.txt": "Only in the blog\n"})
    async with running(person) as ui:
        await go(ui, "all")
        await ui.sees("M merge")
        await ui.press("d")
        await ui.sees("Only in the blog")
        await ui.press("escape", "M")
        await ui.sees("goes into main")
        await ui.press("enter")
        await ui.sees("Nothing was pushed")
    assert git(there, "merge-base", "main", work.commit) == work.commit and picture(repo) == before


def _newer(folder):
    with closing(sqlite3.connect(folder / "waypost.db")) as database:
        database.execute("PRAGMA user_version = 99")
    (folder / "changed").write_text(".")


async def test_a_store_that_cannot_be_read_is_marked_and_harms_no_other(person, twin, claimed, monkeypatch):
    monkeypatch.setattr(projects, "_OPENING_SECONDS", 0.05)
    folders = {}
    for name in ("broken", "locked", "moved", "newer", "later-gone", "later-newer"):
        with twin(name) as session:
            folders[name] = session.folder
    (folders["broken"] / "waypost.db").write_text("junk" * 2000)
    (moved := folders["moved"].parents[1]).rename(moved.with_name("elsewhere"))
    _newer(folders["newer"])
    with closing(sqlite3.connect(folders["locked"] / "waypost.db")) as holder:
        holder.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        async with running(person) as ui:
            await go(ui, "all", 3)
            await ui.sees("Claims 3")
            shutil.rmtree(folders["later-gone"])
            _newer(folders["later-newer"])
            await ui.sees("Claims 1")
            await ui.sees("cannot read 6 projects")
            person.run(tasks.update, claimed, title="Still live")
            await ui.sees("Still live")
            await ui.press("P", *"moved", "enter")
            await ui.sees("moved: Its store has moved")
            await ui.press("escape")
            holder.close()
            await ui.sees("Claims 2")


async def test_outside_any_project_the_known_ones_are_offered(twin, claimed, home, monkeypatch):
    twin("blog")
    monkeypatch.chdir(home)
    async with running(None) as ui:
        await ui.sees("1 agent")
        await ui.press("down", "enter")
        await ui.sees("Add VAT")


async def test_projects_of_one_name_are_told_apart(person, repo):
    (repo.parent / "old").mkdir()
    with Session.create(repository(repo.parent / "old" / "shop")) as other:
        known_projects.remember(known_projects.of(other.folder, other.cwd))
    async with running(person) as ui:
        await ui.press("P")
        await ui.sees("old/shop")


async def test_an_app_that_is_alone_as_the_demo_is_neither_remembered_nor_shown_others(person, twin):
    twin("blog")
    async with running(person, alone=True) as ui:
        await ui.press("P")
        assert "shop" in ui.text and "blog" not in ui.text
    assert remembered() == ["blog"]
