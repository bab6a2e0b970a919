"""Whether the person's login shell finds `waypost`. Codex runs commands in one, which may reset PATH."""

import os
import pwd
import shlex
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

PATIENCE_SECONDS = 3.0
# Codes of our own, since a profile that ends the shell early may exit with 0 or 1.
_FOUND, _MISSING = 40, 41


def program() -> str:
    with suppress(KeyError):  # a container's user may have no entry
        return pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"
    return "/bin/sh"


def finds_waypost(shell: str) -> bool | None:
    """None when the shell did not say in time."""
    command, nowhere = f"command -v waypost && exit {_FOUND} || exit {_MISSING}", subprocess.DEVNULL
    try:
        child = subprocess.Popen(
            [shell, "-lc", command], stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
    except OSError:
        return None
    try:
        with suppress(subprocess.TimeoutExpired):
            child.wait(PATIENCE_SECONDS)
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
    return {_FOUND: True, _MISSING: False}.get(child.wait())


def fix(shell: str, folder: str) -> str:
    """How to put the folder on that shell's PATH."""
    name, quoted = os.path.basename(shell), shlex.quote(folder)
    if name == "fish":
        return f"Run `fish_add_path {quoted}`."
    # Bash reads only the first of its files that exists.
    first = (one for one in (".bash_profile", ".bash_login") if (Path.home() / one).exists())
    profile = {"zsh": ".zprofile", "bash": next(first, ".profile")}.get(name, ".profile")
    return f'Add `export PATH="$PATH":{quoted}` to ~/{profile}.'
