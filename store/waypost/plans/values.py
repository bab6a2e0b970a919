"""What a field's text says: paths, labels, documents, a priority, a type."""

import re

from waypost.db.events import ID_PREFIX
from waypost.errors import BadInput
from waypost.plans.markdown import CODE_SPAN, unbold
from waypost.plans.variables import has_placeholder

_NOTHING = re.compile(
    r"[(_*`]*(none|nothing|n/?a|no dependencies|\[\]|[-–—])[)_*`.]*( \(.*\)| [-–—] .*)?", re.I
)
_QUOTED, _IN_REMARK = "\udb03", "\udb04"  # lone surrogates, which no valid text holds
_LINK = re.compile(r"\[[^\]\[]*\]\(<?([^\s()<>]+)>?\)")
_ACTION = re.compile(r"[A-Za-z]+:\s+")
_REMARK = re.compile(r"\s[-–—#]\s.*|:\s.*|\s\([^()]*\)")
_COMMA = re.compile(r"[,;](?![^{}]{0,200}\})|\s(?:and|&)\s")
_LINE_RANGE = re.compile(r"(:\d+(-\d+)?|#L\d+(-L?\d+)?)$")
_BRACES = re.compile(r"(?<!\{)\{([^{},]*(?:,[^{},]*)+)\}")
_PRIORITIES = {"critical": 0, "urgent": 0, "high": 1, "medium": 2, "normal": 2, "low": 3, "backlog": 4}
_PRIORITIES |= {f"{mark}{level}": level for level in range(5) for mark in ("", "p")}
_SYMBOLS = re.compile(r"[\u2600-\u2bff\ufe0f\U0001f300-\U0001faff]")  # as in a red dot before High
_STEP_NUMBERS = re.compile(r"((steps?|tasks?|and)\b|[\d\s,#.&–-])+", re.I)


def is_nothing(text: str) -> bool:
    return _NOTHING.fullmatch(text) is not None


def is_reference(text: str, *, steps: bool) -> bool:
    """Whether it can only mean tasks or, with `steps`, steps."""
    words = text.replace(",", " ").replace("`", " ").split()
    are_ids = all(word.startswith(ID_PREFIX) or has_placeholder(word) for word in words)
    is_imported_id = re.fullmatch(r"`?[a-z]+-[a-z0-9.]*\d[a-z0-9.]*`?", text)
    return bool(is_nothing(text) or are_ids or is_imported_id or (steps and _STEP_NUMBERS.fullmatch(text)))


def split(field: str, text: str) -> tuple[list[str], bool]:
    """The values in one item of a field, and whether they are all that it says."""
    if field in ("after", "blocks", "parallel", "priority", "type"):
        return [text], True
    if is_nothing(text):
        return [], True
    if field == "acceptance":
        return [re.sub(r"^\[[ xX]\]\s+", "", text)], True
    if field == "labels":
        parts = re.split(r"[,;]|\s(?=[#`])", text.strip("[]"))
        return [label for part in parts if (label := part.strip().strip("`#\"'"))], True
    found, is_all = _paths(text)
    if field == "documents":
        named = [one.partition("#")[0] for one in found if re.search(r"[./{-]|\d", one)]
        return named, is_all and named == found
    return [path for one in found for path in _expanded(one)], is_all


def _paths(text: str) -> tuple[list[str], bool]:
    text = _LINK.sub(r"`\1`", text)
    spans = [span[2].strip() for span in CODE_SPAN.finditer(text)]
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    # A name in backticks can hold spaces and commas, so it is set aside while the rest is split.
    masked = CODE_SPAN.sub(_QUOTED, text)
    listed = masked[action.end() :] if (action := _ACTION.match(masked)) else masked
    bare = _REMARK.sub(lambda remark: "," + _IN_REMARK * remark[0].count(_QUOTED) + ",", listed)
    found, is_all, waiting = [], bare == masked, iter(spans)
    for part in _COMMA.split(bare):
        words = unbold(part).split()
        are_paths = all(re.search(f"[/.*{_QUOTED}]", one) for one in words)
        for word in words:
            quoted = [next(waiting) for mark in word if mark in (_QUOTED, _IN_REMARK)]
            path = quoted[0] if quoted else re.sub(r"(?<=[\w*/])\.$", "", word).strip("\"'")
            # Among other words, only backticks make a path.
            is_path = quoted or len(words) == 1 or are_paths
            if is_path and _IN_REMARK not in word and "://" not in path:
                found.append(_LINE_RANGE.sub("", path))
            is_all &= found[-1:] == [path]
    return found, is_all


def _expanded(path: str) -> list[str]:
    """`src/{a,b}.py` is two paths, since patterns here have no braces."""
    paths = [path]
    while len(paths) < 1_000 and (found := _BRACES.search(paths[0])):
        first = paths.pop(0)
        paths += [first[: found.start()] + one + first[found.end() :] for one in found[1].split(",")]
    return paths


def word(text: str) -> str:
    return text.strip(" `*_.\"'").casefold()


def is_priority(text: str) -> bool:
    return _priority_word(text) in _PRIORITIES


def priority(text: str) -> int:
    if not is_priority(text):
        raise BadInput(f"{text[:60]!r} is not a priority. Use 0 (most urgent) to 4, or high, medium or low.")
    return _PRIORITIES[_priority_word(text)]


def _priority_word(text: str) -> str:
    return word(_SYMBOLS.sub("", text.partition(" (")[0]))
