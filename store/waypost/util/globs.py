"""Path patterns, from the repository's top. A pattern that matches a folder covers its files.

A pattern with a `**` part is read as gitignore reads it: `**` stands for whole folders, and `*` and `?` stay
within one name. In any other, they also cross folders, as in `git log -- 'src/*.py'`. Brackets match one of
their characters or themselves, since web frameworks name folders `[id]`.

The tool hook imports this, so it does without `re`, whose backtracking a stored pattern could also exploit.
"""

from collections.abc import Iterable, Iterator

_WILD = "*?["
_FOLDERS = "**/"
_FEW = 8
_CLUE_LENGTH = 5


def matches(pattern: str, path: str) -> bool:
    """Whether the pattern covers the path."""
    pattern, path = _bare(pattern), _bare(path)
    head = _head(pattern)
    if head == pattern:
        return not pattern or f"{path}/".startswith(f"{pattern}/")
    if head.endswith("/") and pattern == f"{head}**":  # the commonest kind needs no parsing
        return path.startswith(head)
    return path.startswith(head) and _Pattern(pattern).covers(f"{path}/")


def start(pattern: str) -> str:
    """What every covered path begins with, once a slash is put after it."""
    pattern = _bare(pattern)
    return f"{pattern}/" if pattern and _head(pattern) == pattern else _head(pattern)


def stem(pattern: str) -> str:
    """The whole names that the pattern begins with, each followed by a slash."""
    begun = start(pattern)
    return begun[: begun.rfind("/") + 1]


def stems_above(path: str) -> list[str]:
    """The stems that a pattern which covers this path can have, from the empty one to the path's own."""
    stems = [""]
    for name in _bare(path).split("/") if _bare(path) else ():
        stems.append(f"{stems[-1]}{name}/")
    return stems


def clue(pattern: str) -> str:
    """The longest text that every covered path has beyond the stem, once a slash is put after it."""
    rest = _bare(pattern)[len(stem(pattern)) :].partition("[")[0].replace(_FOLDERS, "*")
    return max(rest.replace("?", "*").split("*"), key=len)


def specificity(pattern: str) -> int:
    """A rank that rises as a pattern is likely to cover fewer files. A file's own path has the highest."""
    pattern = _bare(pattern)
    is_plain = _head(pattern) == pattern
    if is_plain and not _may_be_folder(pattern):
        return 1_000_000
    return stem(pattern).count("/") * 1000 + min(len(clue(pattern)), 999)


class Index:
    """Many patterns, arranged so that each path is tried against only the few that might cover it."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._plain: dict[str, list[str]] = {}
        self._wild: dict[str, _Group] = {}
        for given in dict.fromkeys(patterns):
            pattern = _bare(given)
            head = _head(pattern)
            if head == pattern:
                self._plain.setdefault(pattern and f"{pattern}/", []).append(given)
            else:
                self._wild.setdefault(head[: head.rfind("/") + 1], _Group()).patterns.append(given)

    def matching(self, path: str) -> list[str]:
        """The patterns that cover the path, as they were given."""
        path = f"{_bare(path)}/"
        found: list[str] = []
        end = 0
        while True:
            folder = path[:end]
            found += self._plain.get(folder, ())
            if folder in self._wild:
                found += self._wild[folder].matching(path)
            if not (end := path.find("/", end) + 1):
                return found

    def files_by_pattern(self, paths: Iterable[str]) -> dict[str, list[str]]:
        """The paths that each pattern covers. A pattern that covers none is left out."""
        found: dict[str, list[str]] = {}
        for path in paths:
            for pattern in self.matching(path):
                found.setdefault(pattern, []).append(path)
        return found


class _Group:
    """The patterns that start in one folder. If many, each is filed under a rare piece of its plain text."""

    def __init__(self) -> None:
        self.patterns: list[str] = []
        self._by_clue: dict[str, list[tuple[str, _Pattern]]] = {}
        self._lengths: set[int] = set()

    def matching(self, path: str) -> list[str]:
        if not self._by_clue:
            self._arrange()
        text = f"/{path}"
        pieces = {text[at : at + length] for length in self._lengths for at in range(len(text))}
        clues = sorted(self._by_clue.keys() & (pieces | {""}))
        return [given for clue in clues for given, pattern in self._by_clue[clue] if pattern.covers(path)]

    def _arrange(self) -> None:
        parsed = [(given, _Pattern(_bare(given))) for given in self.patterns]
        offered = [set(pattern.clues()) if len(parsed) > _FEW else set() for _, pattern in parsed]
        uses: dict[str, int] = {}
        for clues in offered:
            for clue in clues:
                uses[clue] = uses.get(clue, 0) + 1
        for entry, clues in zip(parsed, offered, strict=True):
            rarest = min(clues, key=lambda clue: (uses[clue], -len(clue), clue), default="")
            self._by_clue.setdefault(rarest, []).append(entry)
        self._lengths = {len(clue) for clue in self._by_clue if clue}


class _Pattern:
    """A pattern as a row of steps. They end in a slash, and so must the path that they are tried on."""

    def __init__(self, pattern: str) -> None:
        names = pattern.split("/")
        self._crosses = "**" not in names
        if names[-1] == "**":
            names[-1] = "*"  # whatever is inside, and a folder covers the rest
        self._steps: list[tuple[str, str]] = []  # a wildcard or "", and the text
        for name in names:
            for wildcard, text in [(_FOLDERS, "")] if name == "**" else _steps(f"{name}/"):
                if self._steps and wildcard == self._steps[-1][0] and wildcard in ("", "*", _FOLDERS):
                    text = self._steps.pop()[1] + text
                self._steps.append((wildcard, text))
        self._plain = [text for wildcard, text in self._steps if not wildcard]

    def clues(self) -> Iterator[str]:
        """Pieces of text that every covered path has, once it is put between slashes."""
        before = _FOLDERS
        for wildcard, text in self._steps:
            if not wildcard:
                whole = f"/{text}" if before == _FOLDERS else text
                yield from (
                    whole[at : at + _CLUE_LENGTH] for at in range(max(len(whole) - _CLUE_LENGTH, 0) + 1)
                )
            before = wildcard

    def covers(self, path: str) -> bool:
        for text in self._plain:
            if text not in path:
                return False
        places = [0]
        for wildcard, text in self._steps:
            places = self._after(wildcard, text, path, places)
            if not places:
                return False
        return True

    def _after(self, wildcard: str, text: str, path: str, places: list[int]) -> list[int]:
        """Where in the path a step can end, given where it can start. Both are in order."""
        if not wildcard:
            return [at + len(text) for at in places if path.startswith(text, at)]
        if wildcard == _FOLDERS:
            return [places[0], *(at + 1 for at in range(places[0], len(path)) if path[at] == "/")]
        if wildcard == "*":
            ends: list[int] = []
            for at in places:
                if not ends or at > ends[-1]:
                    ends += range(at, len(path) if self._crosses else path.find("/", at) + 1)
            return ends
        ends = [
            at + 1
            for at in places
            if at < len(path)
            and (self._crosses or path[at] != "/")
            and (not text or _is_among(path[at], text))
        ]
        return sorted({*ends, *self._after("", text, path, places)}) if text else ends


def _steps(name: str) -> Iterator[tuple[str, str]]:
    while name:
        if text := _head(name):
            yield "", text
        elif name[0] != "[":
            text = name[0]
            yield text, ""
        else:
            text = name[: name.find("]", 3 if name[1] in "!^" else 2) + 1]
            yield ("[", text) if text else ("", "[")
        name = name[len(text) or 1 :]


def _is_among(character: str, brackets: str) -> bool:
    is_negated = brackets[1] in "!^"
    members = brackets[1 + is_negated : -1]
    while members:
        width = 3 if members[1:2] == "-" and len(members) > 2 else 1
        if members[0] <= character <= members[width - 1]:
            return not is_negated
        members = members[width:]
    return is_negated


def overlap(some: Iterable[str], others: Iterable[str]) -> bool:
    """Whether one file could match a pattern on each side. A name with an extension is taken for a file's."""
    theirs = [_bare(other) for other in others]
    return any(_overlap(_bare(one), other) for one in some for other in theirs)


def _overlap(one: str, other: str) -> bool:
    heads = _head(one), _head(other)
    if not _agree(*heads):
        return False
    if matches(one, other) or matches(other, one):
        return True
    if heads[0] == one or heads[1] == other:
        literal, pattern = (one, other) if heads[0] == one else (other, one)
        return _may_be_folder(literal) and _agree(f"{literal}/", _head(pattern)) and _head(pattern) != pattern
    return _may_be_folder(one) or _may_be_folder(other) or _agree(_end(one), _end(other))


def _may_be_folder(pattern: str) -> bool:
    return "." not in pattern.rpartition("/")[2]


def _end(pattern: str) -> str:
    """What comes after the last wildcard, backwards."""
    return _head(pattern.replace(_FOLDERS, "*")[::-1], "*?]")


def _agree(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def _head(pattern: str, wild: str = _WILD) -> str:
    """What comes before the first wildcard."""
    for mark in wild:
        pattern = pattern.partition(mark)[0]
    return pattern


def _bare(path: str) -> str:
    path = path.removeprefix("./").strip("/")
    return "" if path == "." else path
