"""A tmux server of the test's own, whose windows run in a host's environment."""

import subprocess
import time

PATIENCE_SECONDS = 120


class Terminal:
    """A context manager. It keeps the windows that were typed in."""

    def __init__(self, host, size=(120, 40)):
        self.host, self.typed_in = host, set()
        self._size = size
        self._socket = str(host.home / "tmux")

    def __enter__(self):
        columns, rows = map(str, self._size)
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", columns, "-y", rows, "cat")
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")
        self.host.shut_down()

    def tmux(self, *arguments):
        environ = self.host.environ | {"TERM": "xterm-256color", "SHELL": "/bin/sh"}
        command = ["tmux", "-S", self._socket, *arguments]
        return subprocess.check_output(command, cwd=self.host.repo, env=environ, text=True, timeout=60)

    def open(self, *command):
        """Run the command in a new window, and return its pane."""
        return self.tmux("new-window", "-d", "-P", "-F", "#{pane_id}", "env", *command).strip()

    def panes(self):
        return self.tmux("list-panes", "-a", "-F", "#{pane_id}").split()

    def screen(self, pane):
        return self.tmux("capture-pane", "-p", "-t", pane)

    def press(self, pane, *keys):
        self.typed_in.add(pane)
        self.tmux("send-keys", "-t", pane, *keys)

    def until(self, condition):
        """The condition's first true value. If none comes, the failure shows every window."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            assert time.monotonic() < deadline, "\n".join(map(self.screen, self.panes()))
            time.sleep(0.5)
        return found

    def until_shown(self, pane, text):
        self.until(lambda: text in self.screen(pane))
