import pytest
from textual._compositor import Compositor
from textual.css.stylesheet import Stylesheet

from tests.support import git
from tests.tui import shop
from tests.tui.driver import Driver
from waypost.operations import tasks
from waypost_tui import terminal
from waypost_tui.app import Workstation


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session", autouse=True)
def styles_parsed_once():
    """Textual parses every stylesheet anew for each app, and the same text always gives the same rules."""
    parse, parsed = Stylesheet._parse_rules, {}

    def parse_once(sheet, css, **options):
        key = css, frozenset(options.items()), frozenset(sheet._variables.items())
        if key not in parsed:
            parsed[key] = parse(sheet, css, **options)
        return parsed[key]

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(Stylesheet, "_parse_rules", parse_once)
        yield


@pytest.fixture(autouse=True)
def drawn_when_read(monkeypatch):
    """With no terminal, Textual draws each frame only to drop it. A test draws what it reads."""
    draw = Compositor.render_update

    def draw_if_whole(compositor, full=False, **options):
        return draw(compositor, full, **options) if full else compositor._dirty_regions.clear()

    monkeypatch.setattr(Compositor, "render_update", draw_if_whole)


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """On a busy machine, keys would stop waiting for a write, and a toast would go before it was read."""
    notify = Workstation.notify
    monkeypatch.setattr(terminal, "_PATIENCE_SECONDS", 20)
    monkeypatch.setattr(
        Workstation, "notify", lambda *words, **options: notify(*words, **options | {"timeout": 600})
    )


@pytest.fixture
def add(person, clock):
    """`add("Title")` makes a task, later than the last, and returns its id."""

    def create(title, **fields):
        clock.advance(seconds=1)
        return person.run(tasks.create, title, **fields).id

    return create


@pytest.fixture
def dated_repo(repo, monkeypatch):
    """Reviews and stale documents name commits, whose ids depend on their dates."""
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, f"{shop.START:.0f} +0000")
    git(repo, "commit", "--amend", "--allow-empty", "--reset-author", "--no-edit")
    return repo


@pytest.fixture
def matches_snapshot(snap_compare):
    """Whether the app, after these keys, looks as this test's snapshot does."""

    def compare(session, size, keys):
        async def press(pilot):
            ui = Driver(pilot.app, pilot)
            await ui.settle()
            await ui.press(*keys.split())

        return snap_compare(Workstation(session), terminal_size=size, run_before=press)

    return compare
