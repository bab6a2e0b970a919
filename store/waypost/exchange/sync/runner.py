"""Running git for sync, where a failure must be explained and a prompt may not be possible."""

import os
import re
import signal
import subprocess
from contextlib import suppress
from typing import IO, NamedTuple

from waypost.errors import SyncFailed
from waypost.system import git
from waypost.util.text import one_line

_TRANSFER_SECONDS = 600
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}
_USER_INFO = re.compile(r"(?<=://)[^/@\s]+@")


class Outcome(NamedTuple):
    failed: bool
    out: str
    complaint: str


class Runner(NamedTuple):
    """Git may ask for a password only when `interactive`; otherwise it has a deadline instead."""

    cwd: str
    interactive: bool = False

    def attempt(
        self,
        *arguments: str,
        stdin: IO[bytes] | None = None,
        stdout: IO[bytes] | None = None,
        seconds: float = _TRANSFER_SECONDS,
    ) -> Outcome:
        try:
            process = subprocess.Popen(
                ["git", *arguments],
                cwd=self.cwd,
                env=git.environment() | ({} if self.interactive else _NO_PROMPTS),
                stdin=stdin or subprocess.DEVNULL,
                stdout=stdout or subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=not self.interactive,  # ssh would prompt on the terminal
            )
        except OSError as error:
            raise SyncFailed(f"Sync needs git, which did not start ({error.strerror}). Install it.") from None
        with process:
            try:
                out, err = process.communicate(timeout=None if self.interactive else seconds)
            except subprocess.TimeoutExpired:
                self._end(process)
                return Outcome(True, "", f"no answer in {seconds:g} s")
            except BaseException:
                self._end(process)
                raise
        return Outcome(process.returncode != 0, (out or b"").decode(errors="replace").strip(), _worded(err))

    def run(self, *arguments: str, stdin: IO[bytes] | None = None, stdout: IO[bytes] | None = None) -> str:
        done = self.attempt(*arguments, stdin=stdin, stdout=stdout)
        if done.failed:
            raise SyncFailed(f"`git {arguments[0]}` failed: {done.complaint}. Mend that, then sync again.")
        return done.out

    def answer(self, *arguments: str) -> str | None:
        done = self.attempt(*arguments)
        return None if done.failed else done.out

    def _end(self, process: "subprocess.Popen[bytes]") -> None:
        # Not SIGKILL, which would leave git's lock files behind.
        with suppress(ProcessLookupError):
            (os.kill if self.interactive else os.killpg)(process.pid, signal.SIGTERM)


def without_password(text: str) -> str:
    return _USER_INFO.sub("", text)


def _worded(stderr: bytes) -> str:
    lines = (line.strip() for line in stderr.decode(errors="replace").splitlines())
    said = " ".join(line.removeprefix("fatal: ") for line in lines if not line.startswith("hint:"))
    return one_line(without_password(said), 600).rstrip(".") or "it gave no reason"
