"""Photograph the real app: `python -m tests.tui.screenshots FOLDER`."""

import asyncio
import os
import re
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support import Clock, git
from tests.tui import migration, recording, shop, shop_documents
from tests.tui.driver import Driver
from waypost.db.events import ids
from waypost.operations import comments, evidence
from waypost.session import Session
from waypost.views import listing
from waypost_tui.app import Workstation
from waypost_tui.demo import opening, steps
from waypost_tui.demo.project import Project

SIZE = (132, 38)
# Each of these fills a window of its own size better.
SIZES = {
    "review": (160, 40),
    "diff": (132, 36),
    "revisions": (132, 22),
    "inbox": (132, 34),
    "plans": (164, 38),
}
# Each picture, with the keys that lead to it.
PICTURES = {"board": "2 j", "hand-off": "2 j h down", "briefing": "9 ]", "board-light": "T 2 j"}
REVIEW_PICTURES = {"review": "5 enter d ] ] ] ] ] d", "diff": "5 d ] ] ] ] ] ] ]"}
DOCS_PICTURES = {"docs": "7", "revisions": "7 d"}


async def photograph(session, keys, size):
    app = Workstation(session)
    async with app.run_test(size=size) as pilot:
        ui = Driver(app, pilot)
        await ui.settle()
        await ui.press(*keys.split())
        await ui.loses("Reading…")
        await pilot.pause(0.3)
        return app.export_screenshot(title="waypost")


def add_evidence(dev, repo):
    (login,) = dev.run(listing.page, "all", "status:review").items
    with Session.open(repo.parent / "passkeys", "claude-amber", Clock(dev.now().timestamp() - 200)) as amber:
        amber.run(evidence.report, login.id, "pytest tests/test_passkey.py", exit_code=0, output="6 passed")
        amber.run(evidence.check, login.id, [1, 2])


def demo(repo):
    """The demo's project as it opens."""
    project = Project(repo.parent / "demo")
    project.root.mkdir()
    ids.seed(7)
    opening.build(project, Clock(shop.START))
    return project


def demo_review(repo):
    """The demo with comments drafted on its first review."""
    project = demo(repo)
    dev = Session.open(project.repo, clock=Clock(shop.START))
    for path, line, text in (
        ("shop/coupons.py", 25, "This ends a day early."),
        ("shop/coupons.py", 35, "No floats, and round down."),
        ("shop/views.py", 9, "Showing the cart should not change it.\nDrop the code at checkout instead."),
    ):
        place = comments.Place(path, line, line, False)
        dev.run(comments.draft, steps.id_of(project, "coupons"), text, place)
    return dev


@contextmanager
def scratch_repository():
    with tempfile.TemporaryDirectory() as scratch:
        # Nothing of the caller's name, agent host or colour settings may reach the pictures.
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=scratch, GIT_CONFIG_NOSYSTEM="1")
        os.environ.update(dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{shop.START:.0f} +0000"))
        Path(scratch, ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")
        repo = Path(scratch, "shop").resolve()
        git(scratch, "init", "-b", "main", repo)
        git(repo, "commit", "--allow-empty", "-m", "Start")
        yield repo


def save(folder, name, picture):
    path = Path(folder, f"{name}.svg")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(picture, encoding="utf-8")
    print(path)


def main(folder, pictures, needy, fill=None, build=None):
    with scratch_repository() as repo, build(repo) if build else shop.build(repo, needy) as session:
        if fill:
            fill(session, repo)
        for name, keys in pictures.items():
            picture = asyncio.run(photograph(session, keys, SIZES.get(name, SIZE)))
            # Without web fonts the picture loads nothing from the network.
            picture = re.sub(r"@font-face \{.*?\}\s*", "", picture, flags=re.DOTALL)
            picture = picture.replace("Fira Code,", "Fira Code, Menlo, DejaVu Sans Mono, Consolas,")
            save(folder, name, picture.replace("<svg ", '<svg xml:space="preserve" ', 1))


def record(folder):
    with scratch_repository() as repo:
        project, clock = demo(repo), Clock(shop.START)
        with Session.open(project.repo, clock=clock) as dev:
            save(folder, "recording", asyncio.run(recording.record(project, dev, clock)))


if __name__ == "__main__":
    record(sys.argv[1])
    main(sys.argv[1], PICTURES, needy=False)
    main(sys.argv[1], {"inbox": "5"}, needy=True, fill=add_evidence)
    main(sys.argv[1], REVIEW_PICTURES, needy=False, build=demo_review)
    main(sys.argv[1], DOCS_PICTURES, needy=False, fill=shop_documents.fill)
    main(sys.argv[1], {"plans": "6 k k k"}, needy=False, build=migration.build)
