"""Which agent of a Claude Code session runs a shell command.

Subagents' shells carry their parent's session id and nothing else. So the hook before a command notes who
asked for it, and the command finds the note that matches its own shell's command line. The hook loads this
module, so it imports nothing that is slow to load.
"""

import json
import os
import re
import time
from binascii import crc32
from collections.abc import Iterable

PARENT = ""  # in place of a subagent's id
_FOLDER = "shell-commands"
_SECONDS_KEPT = 3600  # a command may wait long for the person's permission
_MOST_CHARACTERS = 20_000


def note(folder: str, session: str, subagent: str, command: str) -> None:
    """Note that this agent is about to run the command, in place of its last one."""
    os.makedirs(os.path.join(folder, _FOLDER), exist_ok=True)
    path = _path(folder, session, subagent)
    with open(path + ".new", "w") as file:
        file.write(json.dumps([session, subagent, _words(command[:_MOST_CHARACTERS])]))
    os.replace(path + ".new", path)
    for other in _paths(folder):
        if _is_old(other):
            _remove(other)


def forget(folder: str, session: str, subagent: str) -> None:
    """Drop the agent's note, since its command is over or was refused."""
    _remove(_path(folder, session, subagent))


def runners(folder: str, session: str, shells: Iterable[str]) -> set[str]:
    """The agents whose noted command best fits the nearest of these command lines that holds one."""
    notes = _notes(folder, session)
    for line in shells if notes.keys() - {PARENT} else ():
        words = _words(line)
        fits = {agent: len(noted) for agent, noted in notes.items() if _is_among(noted, words)}
        if fits:
            return {agent for agent, length in fits.items() if length == max(fits.values())}
    return set()


def _notes(folder: str, session: str) -> dict[str, list[int]]:
    notes = {}
    for path in _paths(folder):
        try:
            with open(path, "rb") as file:
                noted_in, agent, words = json.loads(file.read())
        except (OSError, ValueError, TypeError):
            continue  # it was forgotten or is being written just now
        if noted_in == session and not _is_old(path):
            notes[agent] = words
    return notes


def _words(command: str) -> list[int]:
    """A checksum of each word: the host quotes a command anew, and its text may hold a credential."""
    return [crc32(word.encode()) for word in re.findall("[A-Za-z0-9]+", command)]


def _is_among(noted: list[int], words: list[int]) -> bool:
    """Whether the noted words all come, in order. The host adds words of its own."""
    rest = iter(words)
    return all(word in rest for word in noted)


def _path(folder: str, session: str, subagent: str) -> str:
    return os.path.join(folder, _FOLDER, f"{crc32(session.encode()):08x}{crc32(subagent.encode()):08x}")


def _paths(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, _FOLDER, name) for name in os.listdir(os.path.join(folder, _FOLDER))]
    except OSError:
        return []


def _is_old(path: str) -> bool:
    try:
        return time.time() - os.stat(path).st_mtime > _SECONDS_KEPT
    except OSError:
        return True


def _remove(path: str) -> None:
    try:  # noqa: SIM105 (contextlib is one more import)
        os.remove(path)
    except OSError:
        pass
