"""The files that a shell command read or changed, as far as its text shows. Nothing is run or evaluated.

The hook comes after the command, so a word counts when it names a file that is there now.
"""

import os
import time

_LONGEST = 20_000
_MOST_WORDS = 300
_BREAKS = "\n;&|()`"
_PREFIXES = ("sudo", "env", "time", "command", "exec", "nohup", "do", "then", "else", "if", "while", "{", "!")
# These name files without looking inside them.
_ONLY_NAMING = ("echo", "printf", "ls", "find", "stat", "test", "[", "which", "mkdir", "waypost", "gh")
_GIT_READS = ("diff", "show", "blame", "log", "grep")
_SHELLS = ("sh", "bash", "zsh")
_SCRIPTED = ("python", "perl", "ruby", "node", "php", "ed", "ex", "vi", "vim", "nvim", "awk", "uv")
_PATCH_MARKS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_SCRIPT_MARKS = str.maketrans(dict.fromkeys("\"'`(),;=<>{}", " "))
_JUST_WRITTEN_SECONDS = 3


def patched(patch: str) -> list[str]:
    """The paths in a patch of Codex's form."""
    return [line.partition(": ")[2].strip() for line in patch.split("\n") if line.startswith(_PATCH_MARKS)]


class Touched:
    """`files` says of each absolute path whether it was changed.

    Claude Code gives the folder that the command ended in, so with `may_have_moved` that is tried too.
    """

    def __init__(self, command: str, cwd: str, *, may_have_moved: bool = False) -> None:
        self.files: dict[str, bool] = {}
        self._here = cwd
        self._given = [cwd] * may_have_moved
        self._tries = _MOST_WORDS
        self._script(command[:_LONGEST].encode(errors="replace").decode().replace("\0", ""), depth=0)

    def _script(self, text: str, depth: int) -> None:
        outer: list[str] = []
        for words, body, end in _commands(text):
            self._command(self._without_redirects(words), body, depth)
            if end == "(":
                outer.append(self._here)
            elif end == ")" and outer:
                self._here = outer.pop()

    def _without_redirects(self, words: list[str]) -> list[str]:
        rest: list[str] = []
        for before, word in zip(["", *words], words, strict=False):
            if before in ("\0>", "\0<"):
                self._add(word, changed=before == "\0>")
            elif word[:1] != "\0" and before != "\0<<" and (rest or not (word in _PREFIXES or "=" in word)):
                rest.append(word)
        return rest

    def _command(self, words: list[str], body: str, depth: int) -> None:
        if words[:1] == ["git"] and words[1:2] in (["rm"], ["mv"], ["apply"]):
            words = words[1:]
        name = words[0].rpartition("/")[2].rstrip("0123456789.") if words else "echo"
        flags = [word for word in words[1:] if word.startswith("-")]
        named = [word for word in words[1:] if not word.startswith("-")]
        if name in ("cd", "pushd"):
            target = os.path.join(self._here, os.path.expanduser(named[0] if named else "~"))
            self._here = os.path.normpath(target) if os.path.isdir(target) else self._here
        elif name in _SHELLS and depth < 2:
            here = self._here
            self._script(body or (named[0] if named and flags else ""), depth + 1)
            self._here = here
        elif name in ("apply_patch", "applypatch"):
            for path in patched("\n".join((body, *named))):
                self._add(path, changed=True, may_be_gone=True)
        elif name in ("patch", "apply"):
            for line in body.split("\n"):
                if line.startswith("+++ "):
                    self._add(line[4:].partition("\t")[0].removeprefix("b/"), changed=True)
        elif name == "git":
            for word in named[1:] if named and named[0] in _GIT_READS else ():
                self._add(word.rpartition(":")[2], changed=False)
        elif name not in _ONLY_NAMING:
            self._arguments(name, flags, named, body)

    def _arguments(self, name: str, flags: list[str], named: list[str], body: str) -> None:
        in_place = name in ("sed", "perl") and any(
            flag.startswith("--in-place") or (flag[1:2] != "-" and "i" in flag[:4]) for flag in flags
        )
        for place, word in enumerate(named, 1):
            is_copy = name == "cp" and place == len(named)
            changed = in_place or is_copy or name in ("tee", "touch", "rm", "mv", "truncate")
            self._add(word, changed=changed, may_be_gone=name in ("rm", "mv"))
        if name in _SCRIPTED:
            for word in dict.fromkeys(" ".join((*named, body)).translate(_SCRIPT_MARKS).split()):
                if "." in word or "/" in word:
                    self._add(word, changed=None)

    def _add(self, word: str, *, changed: bool | None, may_be_gone: bool = False) -> None:
        """With `changed` unknown, as in a script, the file's own time decides."""
        self._tries -= 1
        if self._tries < 0 or not word or len(word) > 1000 or "\n" in word:
            return
        word = os.path.expanduser(word).replace("$PWD/", "").replace("${PWD}/", "")
        paths = [os.path.normpath(os.path.join(folder, word)) for folder in (self._here, *self._given)]
        found = [path for path in paths if os.path.isfile(path)][:1] or _expanded(paths[0])
        if not found and may_be_gone and not os.path.isdir(paths[0]) and not {"*", "$"} & set(word):
            found = paths[:1]
        for path in found:
            self.files[path] = self.files.get(path) or (
                _is_just_written(path) if changed is None else changed
            )


def _is_just_written(path: str) -> bool:
    try:
        return time.time() - os.stat(path).st_mtime < _JUST_WRITTEN_SECONDS
    except OSError:
        return False


def _expanded(path: str) -> list[str]:
    """The files of one folder that a name with a star stands for."""
    folder, name = os.path.split(path)
    if "*" not in name or not os.path.isdir(folder):
        return []
    from waypost.util import globs

    try:
        names = sorted(one for one in os.listdir(folder) if one[0] != "." and globs.matches(name, one))
    except OSError:
        return []
    return [path for one in names[:20] if os.path.isfile(path := os.path.join(folder, one))]


def _commands(text: str) -> list[tuple[list[str], str, str]]:
    """Each simple command's words, its here-document, and the character that ends it.

    A redirection's sign is a word that begins with NUL, which no other word can hold.
    """
    found: list[tuple[list[str], str, str]] = []
    words: list[str] = []
    word, at, first_on_line, text = "", 0, 0, text + "\n"
    while at < len(text):
        character, at = text[at], at + 1
        if character in "'\"":
            end = _closing(text, at, character)
            word, at = word + text[at:end], end + 1
        elif character == "\\":
            word, at = word + text[at : at + 1].strip("\n"), at + 1
        elif character == "#" and not word:
            at = text.index("\n", at)
        elif character not in " \t<>" and character not in _BREAKS:
            word += character
        else:
            words += [word] * bool(word and not (character in "<>" and word.isdecimal()))
            word = ""
            if character in "<>":
                is_double = text[at] == character
                words.append("\0<<" if is_double and character == "<" else f"\0{character}")
                at += is_double
            elif character in _BREAKS:
                found.append((words, "", character))
                words = []
                if character == "\n":
                    at, first_on_line = _read_bodies(text, at, found, first_on_line), len(found)
    return found


def _closing(text: str, start: int, quote: str) -> int:
    end = text.find(quote, start)
    while quote == '"' and end > 0 and text[end - 1] == "\\":
        end = text.find(quote, end + 1)
    return len(text) - 2 if end < 0 and start < len(text) - 1 else max(end, start - 1)


def _read_bodies(text: str, at: int, found: list[tuple[list[str], str, str]], first: int) -> int:
    """Give the line's commands their here-documents, and return where the next line starts."""
    for place in range(first, len(found)):
        words, _, end = found[place]
        if "\0<<" in words[:-1] and (mark := words[words.index("\0<<") + 1].lstrip("-"))[:1] != "\0":
            body = text[at - 1 :].partition(f"\n{mark}\n")[0]
            found[place], at = (words, body, end), at + len(body) + len(mark) + 1
    return at
