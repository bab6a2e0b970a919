"""Adding to JSON text and taking from it, in place, so that its layout and comments stay."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from waypost.hosts.setup.files import Unreadable, newline_of

Keys = Sequence[str | int]

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf'{_STRING}|{_COMMENT}|[\[\]{{}}:,]|[^\s\[\]{{}}:,"/]+', re.DOTALL)
_SPACE = " \t\r\n"


@dataclass
class _Node:
    start: int  # of its key, if it has one
    opening: int
    end: int
    comma: int | None = None  # the one after it
    children: dict[str | int, "_Node"] = field(default_factory=dict)


def load(text: str, *, comments: bool = True) -> dict[str, Any]:
    def blanked(token: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", token[0]) if token[0].startswith("/") else token[0]

    bare = _TOKEN.sub(blanked, text) if "/" in text else text
    try:
        value = json.loads(bare if comments else text, object_pairs_hook=_unique) if bare.strip() else {}
    except json.JSONDecodeError as error:
        cause = "its host allows no comments" if text[error.pos :].startswith(("//", "/*")) else error.msg
        raise Unreadable(f"line {error.lineno} is not valid JSON ({cause})") from None
    except ValueError as error:
        raise Unreadable(str(error)) from None
    if not isinstance(value, dict):
        raise Unreadable("it must hold one JSON object")
    return value


def get(text: str, keys: Sequence[str], kind: type) -> Any:
    """The value at `keys`, which must be of that kind. None when it is missing."""
    value: Any = load(text)
    for depth, key in enumerate(keys, 1):
        if key not in value:
            return None
        value, wanted = value[key], kind if depth == len(keys) else dict
        if not isinstance(value, wanted):
            raise Unreadable(
                f"{'.'.join(keys[:depth])} must be {'a list' if wanted is list else 'an object'}"
            )
    return value


def put(text: str, keys: Sequence[str], value: object, *, append: bool = False) -> str:
    """Set a missing key, or `append` to the list there. Whatever leads to it is made."""
    if not any(_tokens(text)):
        text += newline_of(text) * bool(text.strip()) + "{}" + newline_of(text)
    node, rest = _tree(text), list(keys)
    while rest and rest[0] in node.children:
        node = node.children[rest.pop(0)]
    if rest and append:
        value = [value]
    for key in reversed(rest[1:]):
        value = {key: value}
    return _insert(text, node, f"{json.dumps(rest[0])}: " if rest else "", value)


def extend(text: str, keys: Sequence[str], items: Sequence[str]) -> str:
    """Append these to the list at `keys`, as `put` would one by one, but parse the text only twice."""
    if not items:
        return text
    text = put(text, keys, items[0], append=True)
    node = _trail(text, keys)[-1]
    for item in items[1:]:
        longer = _insert(text, node, "", item)
        node.end += len(longer) - len(text)
        text, end = longer, len(longer[: node.end - 1].rstrip(_SPACE))
        start = end - len(json.dumps(item))
        node.children[len(node.children)] = _Node(start, start, end)
    return text


def drop_items(text: str, keys: Sequence[str], places: Sequence[int]) -> str:
    """Take these items, given in rising order, out of the list at `keys`. Neighbours go in one cut."""
    items = _trail(text, keys)[-1].children if places else {}
    joined: list[int] = []  # those that follow another that goes, with no comment between
    for place in reversed(places):
        if place - 1 in places and text[items[place - 1].end : items[place].start].strip() == ",":
            text = text[: items[place - 1].end] + text[items[place].end :]
            joined.append(place)
    for place in reversed(places):
        if place not in joined:
            text = drop(text, [*keys, place - sum(other < place for other in joined)])
    return text


def drop(text: str, keys: Keys) -> str:
    """Take out the value, and each container that held nothing else. An emptied document is ""."""
    trail = _trail(text, keys)
    while len(trail) > 2 and _holds_only(text, trail[-2], trail[-1]):
        trail.pop()
    node, siblings = trail[-1], list(trail[-2].children.values())
    start = len(text[: node.start].rstrip(_SPACE))
    last_line = re.split("[\r\n]", text[:start])[-1]
    after = node.end + (node.comma == node.end)
    has_comment = any(token[0].startswith("//") for token in _TOKEN.finditer(last_line))
    if has_comment and not text[after:].startswith(("\r", "\n")):
        start = node.start  # or what follows would join a comment
    cuts = [(start, node.end)]
    comma = node.comma if node.comma is not None or len(siblings) == 1 else siblings[-2].comma
    if comma is not None:
        cuts.append((comma, comma + 1))
    for begin, end in sorted(cuts, reverse=True):
        text = text[:begin] + text[end:]
    return "" if "".join(text.split()) == "{}" else text


def _trail(text: str, keys: Keys) -> list[_Node]:
    """The nodes from the document down to the value at `keys`."""
    trail = [_tree(text)]
    for key in keys:
        trail.append(trail[-1].children[key])
    return trail


def _holds_only(text: str, parent: _Node, child: _Node) -> bool:
    return not (text[parent.opening + 1 : child.start] + text[child.end : parent.end - 1]).strip()


def _insert(text: str, parent: _Node, label: str, value: object) -> str:
    newline, last = newline_of(text), next(reversed(parent.children.values()), None)
    closing = parent.end - 1
    place = len(text[:closing].rstrip(_SPACE))
    is_one_line = not re.search("[\r\n]", text[parent.opening : closing])
    if last and is_one_line:
        added = f" {label}{json.dumps(value)}"
    else:
        found = re.search(r'[\r\n]([ \t]+)"', text)
        step, outer = found[1] if found else "  ", _indent_at(text, parent.opening)
        indent = _indent_at(text, last.start) if last else outer + step
        added = f"\n{label}{json.dumps(value, indent=step)}".replace("\n", newline + indent)
        added += (newline + outer) * is_one_line
    head = f"{text[: last.end]},{text[last.end : place]}" if last else text[:place]
    return head + added + text[place:]


def _indent_at(text: str, place: int) -> str:
    line = text[max(text.rfind("\n", 0, place), text.rfind("\r", 0, place)) + 1 : place]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text) if not token[0].startswith("/"))


def _tree(text: str) -> _Node:
    """Where each value lies, in text that `load` accepts."""
    tokens = _tokens(text)

    def parse(first: re.Match[str], start: int) -> _Node:
        node = _Node(start, first.start(), first.end())
        if first[0] not in ("{", "["):
            return node
        while (token := next(tokens))[0] not in ("}", "]"):
            if token[0] == ",":
                next(reversed(node.children.values())).comma = token.start()
            elif first[0] == "[":
                node.children[len(node.children)] = parse(token, token.start())
            else:
                next(tokens)  # the colon
                node.children[json.loads(token[0])] = parse(next(tokens), token.start())
        node.end = token.end()
        return node

    first = next(tokens)
    return parse(first, first.start())


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise Unreadable(f"the key {key[:60]!r} is there twice")
        found[key] = value
    return found
