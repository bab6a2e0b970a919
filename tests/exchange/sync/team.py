"""Real clones of one bare remote, each with its own store."""

from contextlib import closing, contextmanager

from tests.db.clones import Clone
from tests.support import git
from waypost.operations import sync, tasks
from waypost.session import Session
from waypost.views import listing


class Member:
    def __init__(self, path, clock):
        self.path = path
        self.clock = clock
        self.session = Session.create(path, clock=clock)
        self.run = self.session.run

    def create(self, title, **fields):
        return self.run(tasks.create, title, **fields).id

    def sync(self, *args, **options):
        reply = self.session.ask(sync.sync, *args, **options)
        self.warnings = " ".join(reply.warnings)
        return reply.value

    def titles(self):
        return sorted(task.title for task in self.run(listing.page, "all", limit=0).items)

    def state(self):
        """The journal and every table."""
        copy = Clone(str(self.session.folder), self.clock)
        with closing(copy.store):
            return set(copy.lines()), copy.tables()


class Team:
    def __init__(self, repo, clock):
        self.root = repo.parent
        self.remote = self.root / "remote.git"
        self.clock = clock
        self.members = []
        git(self.root, "clone", "--bare", repo, self.remote)
        git(self.remote, "config", "uploadpack.allowFilter", "true")

    def clone(self, name, *options):
        git(self.root, "clone", *options, f"file://{self.remote}", name)
        return self.root / name

    def join(self, name, *options, clock=None):
        return self.adopt(self.clone(name, *options), clock)

    def adopt(self, path, clock=None):
        self.members.append(Member(path, clock or self.clock))
        return self.members[-1]

    @contextmanager
    def tampering(self, name="tamperer"):
        """A checkout of the branch, whose changes are then pushed."""
        path = self.clone(name, "--branch", "waypost")
        yield path
        git(path, "add", "-A")
        git(path, "commit", "-m", "Tamper")
        git(path, "push")


def hook(git_dir, name, script):
    path = git_dir / "hooks" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path
