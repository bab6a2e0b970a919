"""The agent hosts that Waypost can connect to: their names, where their hooks go, and which are here."""

import os
import shutil

TITLES = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "cursor": "Cursor"}
HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}
_PROGRAMS = {"cursor": ("cursor", "cursor-agent")}


def is_present(host: str, root: str | os.PathLike[str]) -> bool:
    """Whether its program is on the PATH, or the project has its folder of settings. Nothing is run."""
    has_folder = os.path.isdir(os.path.join(root, os.path.dirname(HOOK_FILES[host])))
    return has_folder or any(map(shutil.which, _PROGRAMS.get(host, (host,))))
