"""A real tmux server on a socket of its own, and stand-ins for the agent hosts."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import WAYPOST

_PATIENCE_SECONDS = 60
# Each part would make the file `ran`, or lose its end, if a shell or tmux took it for more than text.
AWKWARD = (
    """--help it's "q" $(touch ran) `touch ran` #(touch ran) #{pane_id} {id} ; touch ran\nline two \\;"""
)

# It notes its arguments, runs the project's start hook as a host would, and stays open.
_HOST = """\
#!{python} -S
import json, os, subprocess, sys, time
host, seen = os.path.basename(sys.argv[0]), {{"arguments": sys.argv[1:], "folder": os.getcwd()}}
name = {{"claude": "settings.json", "codex": "hooks.json", "gemini": "settings.json"}}[host]
command = json.load(open(f".{{host}}/{{name}}"))["hooks"]["SessionStart"][0]["hooks"][0]["command"]
event = {{"hook_event_name": "SessionStart", "source": "startup", "session_id": f"s{{os.getpid()}}"}}
given = json.dumps(event | {{"cwd": os.getcwd()}})
os.environ["CLAUDE_PID"] = str(os.getpid())
seen["briefing"] = subprocess.check_output(command, shell=True, input=given, text=True)
print("\\033[31mThinking\\033[0m [b]hard[/b]", flush=True)
with open({log!r}, "a") as log:
    log.write(json.dumps(seen) + "\\n")
time.sleep(600)
"""


def until(condition):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "Gave up waiting."
        time.sleep(0.02)
    return found


class Tmux:
    def __init__(self, socket, environ):
        self.socket, self._environ = socket, environ

    def __call__(self, *arguments):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *arguments]
        return subprocess.check_output(command, env=self._environ, text=True).strip()

    def windows(self):
        return self("list-windows", "-a", "-F", "#{window_name}").split("\n")

    def front(self):
        return self("display-message", "-p", "-t", "main:", "#{window_name}")


@contextmanager
def server(environ=None):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed.")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        tmux = Tmux(os.path.join(folder, "s"), environ)
        tmux("new-session", "-d", "-s", "main", "-n", "first", "-x", "120", "-y", "40", "sleep", "3600")
        try:
            yield tmux
        finally:
            tmux("kill-server")


class StandIns:
    """Programs on the PATH that bear the hosts' names."""

    def __init__(self, folder, monkeypatch):
        self.folder, self._log = folder, folder / "log"
        folder.mkdir()
        self._log.touch()
        monkeypatch.setenv(
            "PATH", os.pathsep.join((str(folder), str(Path(WAYPOST).parent), os.environ["PATH"]))
        )
        for host in ("claude", "codex", "gemini"):
            self.write(host, _HOST.format(python=sys.executable, log=str(self._log)))

    def write(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o755)

    def seen(self, count=1):
        """What the last of so many hosts was given."""
        until(lambda: self._log.read_text().count("\n") >= count)
        return json.loads(self._log.read_text().split("\n")[count - 1])
