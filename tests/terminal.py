"""The real `waypost` in a real pseudo-terminal."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time

from tests.support import WAYPOST

_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_MODE = re.compile(rb"\x1b\[\?(\d+)([hl])")
_NORMALLY_ON = (b"25", b"7")  # the cursor, and wrapping
_PATIENCE_SECONDS = 60


class Terminal:
    def __init__(self, *arguments, size=(200, 50), prepare=None, program=(WAYPOST,)):
        self.master, self._slave = os.openpty()
        self.output = b""
        self._looked_at = 0
        self._settings = termios.tcgetattr(self.master)
        self.resize(*size)

        def take_over():
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)
            if prepare:
                prepare()

        environ = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        self.process = subprocess.Popen(
            [*program, *map(str, arguments)],
            **dict.fromkeys(("stdin", "stdout", "stderr"), self._slave),
            env=environ | {"TERM": "xterm-256color"},
            start_new_session=True,
            preexec_fn=take_over,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.hang_up()
        self.process.wait()

    def hang_up(self):
        """What closing the window does."""
        if self.master is not None:
            os.close(self.master)
            os.close(self._slave)
            self.master = None

    def resize(self, columns, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def type(self, keys):
        os.write(self.master, keys.encode())

    def read(self, seconds=0.05):
        is_ready = select.select([self.master], [], [], seconds)[0]
        if is_ready:
            self.output += os.read(self.master, 1 << 16)
        return bool(is_ready)

    def forget(self):
        """From here on, `sees` looks only at what is drawn next."""
        while self.read(0):
            pass
        self._looked_at = len(self.output)

    @property
    def text(self):
        return " ".join(_ESCAPE.sub("", self.output[self._looked_at :].decode(errors="replace")).split())

    def sees(self, text):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while text not in self.text:
            is_alive = self.process.poll() is None
            has_more = self.read()
            assert (is_alive or has_more) and time.monotonic() < deadline, f"no {text!r}: {self.text[-3000:]}"

    def wait(self):
        """The exit code, once the process has ended and left the terminal as it found it."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self.process.poll() is None:
            assert time.monotonic() < deadline, f"still running: {self.text[-3000:]}"
            self.read()
        while self.read(0):
            pass
        assert "Traceback" not in self.text, self.text[-6000:]
        assert termios.tcgetattr(self.master) == self._settings, "the terminal was left in raw mode"
        # The alternate screen, the mouse and the like are off again.
        modes = dict(_MODE.findall(self.output))
        assert not [mode for mode, state in modes.items() if (state == b"h") != (mode in _NORMALLY_ON)]
        return self.process.returncode
