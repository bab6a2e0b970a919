"""Noting who runs a `waypost` command in a shell. Hooks do this without Peewee, so it stays light."""

import os

from waypost.callers import shell_commands
from waypost.db import location


def expect(cwd: str, session_id: str, subagent: str | None, command: str | None) -> None:
    """Note the command that the agent is about to run, or with None that it runs none now."""
    folder, exists = location.find(cwd, os.environ.get("WAYPOST_DIR"))
    if exists and command:
        shell_commands.note(folder, session_id, subagent or shell_commands.PARENT, command)
    elif exists:
        shell_commands.forget(folder, session_id, subagent or shell_commands.PARENT)
