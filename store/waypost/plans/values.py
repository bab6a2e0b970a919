"""What a field's text says: paths, labels, documents, a priority, a type."""

import re

from waypost.db.events import ID_PREFIX
from waypost.errors import BadInput
from waypost.plans.markdown import CODE_SPAN, unbold
from waypost.plans.variables import has_placeholder

_NOTHING = ("none", "nothing", "n/a", "na", "no dependencies", "[]", "-", "–", "—")
_QUOTED, _IN_REMARK = "\udb03", "\udb04"  # lone surrogates, which no valid text holds
_LINK = re.compile(r"\[[^\]\[]*\]\(<?([^\s()<>]+)>?\)")
_REMARK = re.compile(r"\s[-–—#]\s.*|:\s.*|\s\([^()]*\)")
_COMMA = re.compile(r"[,;](?![^{}]{0,200}\})|\s(?:and|&)\s")
_LINE_RANGE = re.compile(r"(:\d+(-\d+)?|#L\d+(-L?\d+)?)$")
_BRACES = re.compile(r"(?<!\{)\{([^{},]*(?:,[^{},]*)+)\}")
_PRIORITIES = {"critical": 0, "urgent": 0, "high": 1, "medium": 2, "normal": 2, "low": 3, "backlog": 4}
_PRIORITIES |= {f"{mark}{level}": level for level in range(5) for mark in ("", "p")}
_SPACED = str.maketrans(dict.fromkeys("0123456789,#.&–-", " "))


def is_nothing(text: str) -> bool:
    """`None`, with or without a remark after it."""
    for remark in (" (", " - ", " – ", " — "):
        text = text.partition(remark)[0]
    return word(text.strip("()")) in _NOTHING


def is_reference(text: str, *, steps: bool) -> bool:
    """Whether it can only mean tasks or, with `steps`, steps."""
    words = text.replace(",", " ").replace("`", " ").split()
    are_ids = all(word.startswith(ID_PREFIX) or has_placeholder(word) for word in words)
    prefix, _, rest = text.strip("`").replace(".", "").partition("-")
    is_imported_id = text.islower() and prefix.isalpha() and rest.isalnum() and not rest.isalpha()
    are_steps = {*text.lower().translate(_SPACED).split()} <= {"step", "steps", "task", "tasks", "and"}
    return bool(is_nothing(text) or are_ids or is_imported_id or (steps and are_steps))


def split(field: str, text: str) -> tuple[list[str], bool]:
    """The values in one item of a field, and whether they are all that it says."""
    if field in ("after", "blocks", "parallel", "priority", "type"):
        return [text], True
    if is_nothing(text):
        return [], True
    if field == "acceptance":
        return [text[4:].lstrip() if text[:4].lower() in ("[ ] ", "[x] ") else text], True
    if field == "labels":
        parts = text.strip("[]").replace(";", ",").replace(" #", ",").replace(" `", ",").split(",")
        return [label for part in parts if (label := part.strip().strip("`#\"'"))], True
    found, is_all = _paths(text)
    if field == "documents":
        named = [one.partition("#")[0] for one in found if set(one) & set("./{-0123456789")]
        return named, is_all and named == found
    return [path for one in found for path in _expanded(one)], is_all


def _paths(text: str) -> tuple[list[str], bool]:
    text = _LINK.sub(r"`\1`", text)
    spans = [span[2].strip() for span in CODE_SPAN.finditer(text)]
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    # A name in backticks can hold spaces and commas, so it is set aside while the rest is split.
    masked = CODE_SPAN.sub(_QUOTED, text)
    action, colon, rest = masked.partition(": ")
    listed = rest if colon and action.isalpha() else masked
    bare = _REMARK.sub(lambda remark: "," + _IN_REMARK * remark[0].count(_QUOTED) + ",", listed)
    found, is_all, waiting = [], bare == masked, iter(spans)
    for part in _COMMA.split(bare):
        words = unbold(part).split()
        are_paths = all(set(one) & {*"/.*", _QUOTED} for one in words)
        for word in words:
            quoted = [next(waiting) for mark in word if mark in (_QUOTED, _IN_REMARK)]
            path = (
                quoted[0]
                if quoted
                else (word.removesuffix(".") if word[-2:-1] not in "." else word).strip("\"'")
            )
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
    """Without symbols, such as a red dot before High. Some tools count on past P4, the lowest here."""
    said = word("".join(one for one in text.partition(" (")[0] if one < "\u2600" or one.isalnum()))
    is_past = said[:1] == "p" and said[1:].isdecimal() and said not in _PRIORITIES and said[1] != "0"
    return "p4" if is_past else said
