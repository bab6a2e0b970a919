"""The YAML block that can open a Markdown file.

Real files are often not valid YAML (`globs: *.py`, a title with a colon), so each key is read on its own,
and what YAML cannot read is taken as written. Nothing is converted: `1.10`, `no` and dates stay text.
"""

import re
from collections.abc import Sequence
from textwrap import dedent
from typing import Any, NamedTuple

_KEY = re.compile(r"""["']?([^\W\d][\w .-]*+)["']?:(?:\s+(.*)|$)""")
_COMMENT = re.compile(r"\s\s#|\s#\s")  # narrower than YAML's, so that "Fix #12" stays whole
_LONGEST = 100_000
_DEEPEST = 10


class Entry(NamedTuple):
    line: int  # the key's, from 1
    key: str
    value: Any  # text, or lists and dicts of text


def read(text: str) -> tuple[dict[str, Any], str]:
    """The front matter's values by key, and the text after it."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    found, length = entries(lines)
    return {entry.key: entry.value for entry in found}, "\n".join(lines[length:])


def entries(lines: Sequence[str]) -> tuple[list[Entry], int]:
    """The front matter's keys in order, and its last line's number: 0 when there is none."""
    start = next((place for place, line in enumerate(lines) if line.strip()), None)
    if start is None or lines[start].strip() != "---":
        return [], 0
    keys: list[tuple[int, str, list[str]]] = []
    for number, line in enumerate(lines[start + 1 :], start + 2):
        if line.rstrip() in ("---", "..."):
            return [Entry(at, key, _value(*rest)) for at, key, rest in keys], number if keys else 0
        if found := _KEY.match(line):
            keys.append((number, found[1].rstrip(), [(found[2] or "").strip()]))
        elif keys and line[:1] in " \t-]}":
            keys[-1][2].append(line)
        elif line.strip() and not line.startswith("#"):
            break  # the first line was only a divider
    return [], 0


def items(value: Any) -> list[str]:
    """A value as a list of texts, whether it was written as a list or as one."""
    if isinstance(value, dict):
        return [f"{key}: {', '.join(items(inner))}".rstrip() for key, inner in value.items()]
    if isinstance(value, list):
        return [text for inner in value for text in items(inner)]
    return [value] if value else []


def _value(first: str, *below: str) -> Any:
    import yaml  # slow to import, and most files have no front matter

    rest = dedent("\n".join(line.expandtabs(2).rstrip() for line in below)).strip("\n")
    source = "\n".join((f"key: {first}", *(f"  {line}" for line in rest.split("\n"))))
    if first[:1] in "\"'[{|>#" and len(source) <= _LONGEST:
        try:
            if _is_plain_data(source):
                value = yaml.load(source, yaml.BaseLoader)["key"]  # this loader builds only text
                return value.strip() if isinstance(value, str) else value
        except (yaml.YAMLError, ValueError, OverflowError):
            pass
    lines = [line.strip() for line in rest.split("\n") if line.strip()[:1] not in ("", "#")]
    if not first and lines:
        return [_as_written(line.removeprefix("- ")) for line in lines]
    text = _as_written(" ".join((first, *lines)))
    if text.startswith("[") and text.endswith("]"):
        return [_as_written(item) for item in re.findall(r"""\s*("[^"]*"|'[^']*'|[^,]+)""", text[1:-1])]
    return "" if text in ("~", "null") else text


def _is_plain_data(source: str) -> bool:
    """Aliases can multiply a small file, and deep nesting overflows the stack."""
    import yaml

    depth = 0
    for event in yaml.parse(source, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST or getattr(event, "anchor", None) or getattr(event, "tag", None):
            return False
    return True


def _as_written(text: str) -> str:
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" and text[0] not in text[1:-1]:
        return text[1:-1]
    return _COMMENT.split(text, maxsplit=1)[0].rstrip()
