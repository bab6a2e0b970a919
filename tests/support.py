"""Helpers that tests of every part share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import click

from waypost_tui.launch import root

WAYPOST = str(Path(sys.executable).parent / "waypost")
GIT_CONFIG = "[user]\nname = dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"


class Clock:
    """Starts at the real time, so that processes started by a test agree with it."""

    def __init__(self, start=None):
        self.time = time.time() if start is None else start

    def __call__(self):
        return self.time

    def advance(self, *, seconds=0, minutes=0, hours=0, days=0):
        self.time += seconds + 60 * (minutes + 60 * (hours + 24 * days))


def git(cwd, *arguments):
    return subprocess.run(
        ["git", *arguments], cwd=cwd, check=True, capture_output=True, text=True, errors="replace"
    ).stdout.strip()


def repository(path):
    path.mkdir()
    git(path, "init")
    git(path, "commit", "--allow-empty", "-m", "Start")
    return path


def isolate(home):
    """For a script, what conftest.py does for a test. Bytecode is cached, as for an installed program."""
    kept = {name: os.environ[name] for name in ("PATH", "TMPDIR", "LANG") if name in os.environ}
    os.environ.clear()
    os.environ.update(kept, HOME=str(home), TERM="xterm-256color", COLORTERM="truecolor")
    os.environ.update(GIT_CONFIG_NOSYSTEM="1", PYTHONPYCACHEPREFIX=str(home / "bytecode"))
    (home / ".gitconfig").write_text(GIT_CONFIG)


def every_command(group=None, path=()):
    """Each as Click's command, with the words that name it."""
    group = group or root.with_click()
    context = click.Context(group)
    for name in group.list_commands(context):
        found = group.get_command(context, name)
        if isinstance(found, click.Group):
            yield from every_command(found, (*path, name))
        else:
            yield (*path, name), found


def commit(cwd, files, message="Change"):
    for name, text in files.items():
        path = Path(cwd) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    git(cwd, "add", "-A")
    git(cwd, "commit", "-m", message)
    return git(cwd, "rev-parse", "HEAD")


def worktree(repo, branch):
    path = repo.parent / branch
    git(repo, "worktree", "add", "-b", branch, path)
    return path


def waypost(*arguments, cwd=None, env=None, input=""):
    """Run the real command as a process of its own."""
    command = [WAYPOST, *map(str, arguments)]
    environ = {**os.environ, **(env or {})}
    return subprocess.run(
        command, cwd=cwd, env=environ, input=input, capture_output=True, text=True, timeout=120
    )


def waypost_json(*arguments, **options):
    done = waypost("--json", *arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)
