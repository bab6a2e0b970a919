"""Codex's own way to give an idle session a prompt."""

import subprocess
from uuid import UUID

from waypost.util.text import one_line

_PATIENCE_SECONDS = 20


def queue(thread: str, prompt: str) -> str | None:
    """Queue the prompt for the thread. Returns what went wrong, if anything did."""
    try:
        command = ["codex", "queue", "--thread", str(UUID(thread)), "--message", prompt]
    except ValueError:
        return "Its session's id is not one that Codex gives."
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE_SECONDS,
            start_new_session=True,  # away from the workstation's terminal
            check=False,
        )
    except OSError as error:
        return f"Codex could not be run from here ({error.strerror})."
    except subprocess.TimeoutExpired:
        return f"Codex did not answer within {_PATIENCE_SECONDS} s."
    last_words = one_line(done.stderr.strip().rpartition("\n")[2], 200)
    return f"Codex refused ({last_words or f'exit code {done.returncode}'})." if done.returncode else None
