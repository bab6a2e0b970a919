"""Reading the labelled fields of a step, or of the plan. What is no field stays as its text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from waypost.db.events import ID_PREFIX
from waypost.errors import SecretFound
from waypost.plans.markdown import Node, is_listed, plain, prose, unbold, walk
from waypost.plans.outline import BadPlan, Said
from waypost.plans.parts import Part
from waypost.plans.variables import has_placeholder
from waypost.plans.vocabulary import LOOSE, Label, is_nothing, key, label, misspelt

_PROSE = ("prompt", "description", "objective")
_STEPS = re.compile(r"(?i)(?:steps?|tasks?|and|[\d\s,#.&–-])+")
_DIVIDER = re.compile(r"(?:\s[|·•]|[;,.])\s(?=[*_]*\w[\w ]{0,30}[*_]*:)")
_TASK = re.compile(rf"`?(?:{ID_PREFIX}.*|[a-z]+-[a-z]*\d[\w.]*`?)")  # ours, or an imported one
_LINK = re.compile(r"\[[^\]\[]*\]\(<?([^\s()<>]+)>?\)")
_PIECE = re.compile(
    r"(?P<remark>\s\((?:[^()]|\([^()]*\))*\)|（.*|\s[-–—#]\s.*|:\s.*)|(?P<comma>[,;]|\s(?:and|&)\s)"
    r"|`+(?P<quoted>[^`]+)`+\.?|(?P<word>(?:\{[^{}\s]*\}|[^\s,;`:]|:(?!\s))+)"
)
_LINE_RANGE = re.compile(r"(:\d+(-\d+)?|#L\d+(-L?\d+)?)$")
_BRACES = re.compile(r"(?<!\{)\{([^{},]*(?:,[^{},]*)+)\}")


class Fields:
    """`accept` is given each field's name and value, and raises BadPlan at a value that it cannot have."""

    def __init__(self, part: Part, accept: Callable[[str, Said], None], *, is_epic: bool) -> None:
        self._part, self._accept, self._is_epic = part, accept, is_epic
        self._text: list[tuple[str, Node]] = []  # each block, after the field that it is in
        self.warnings: list[Said] = []
        self._read(part.body, "", is_nested=False)

    def texts(self) -> tuple[str, str]:
        """The description and the prompt. A step's unlabelled text is its prompt, unless it has one."""
        written = [(name, node) for name, node in self._text if prose([node])]
        has_prompt = any(name == "prompt" for name, _ in written)
        # Checkboxes leave the text, unless that would part some text from the checkbox above it.
        has_between = sum(is_box for is_box, _ in groupby(name == "acceptance" for name, _ in written)) > 1
        keeps_boxes = has_between or any(name == "checkbox" for name, _ in written)
        texts: tuple[list[Node], list[Node]] = ([], [])
        for name, node in self._text:
            is_prompt = name == "prompt" or not (has_prompt or self._part.parts or name in _PROSE)
            texts[is_prompt].append(_gap(node) if name == "acceptance" and not keeps_boxes else node)
            texts[not is_prompt].append(_gap(node))
        return prose(texts[0]), prose(texts[1])

    def _read(self, nodes: Sequence[Node], target: str, *, is_nested: bool) -> None:
        """A field that `is_nested` under some other heading or item stays in the text too, in its place."""
        nodes, is_bullet, takes_boxes = [piece for node in nodes for piece in apart(node)], False, False
        for last, node in zip([plain(0), *nodes], nodes, strict=False):
            said, name = node.label, self._name(last, node, is_nested)
            # The plan's own checkboxes are criteria only straight after its Acceptance.
            is_run = last.label.field == "acceptance" or (takes_boxes and last.ticked is not None)
            takes_boxes = not self._is_epic or (is_run and node.is_tight)
            # A goal is one paragraph, and a bullet's text goes on only in code.
            is_past = (target == "objective" and not node.is_tight) or (is_bullet and node.kind != "code")
            if name or node.level or is_past:
                target, is_bullet = "", False
            if name in _PROSE:
                indent = node.children[0].indent if node.kind == "item" and node.children else node.indent
                self._text += [
                    (name, one) for one in (plain(0), plain(0, " " * indent + said.value), _gap(node))
                ]
                name = name if name == "prompt" or said.value else "description"
                self._read(node.children, name, is_nested=is_nested)
                target, is_bullet = "" if node.level else name, node.kind == "item"
            elif name:
                held = _held(node)
                rest = node.children[len(held) :]
                is_whole = self._field(said, replace(node, text=said.value, children=held))
                stays = is_nested or not is_whole or (self._is_epic and node.level and prose(rest))
                self._text += [("", one if stays else _gap(one)) for one in (node, *walk(held))]
                self._read(rest, "", is_nested=is_nested)
            elif node.ticked is not None and takes_boxes and target != "prompt":
                rest = node.children[len(held := _wrapped(node)) :]
                is_whole = self._field(Label("", "acceptance"), replace(node, children=held))
                heads_text = node.name.word == "step" or any(map(_is_text, rest))
                name = "" if is_nested or not is_whole else "checkbox" if heads_text else "acceptance"
                self._text += [(name, one) for one in (node, *held)]
                self._read(rest, target, is_nested=is_nested)
            else:
                if said.word and not said.field and not self._is_epic and misspelt(said.word):
                    self._warn(node.line, f"{said.word!r} is not a field. Is it misspelt?")
                self._text.append((target, node))
                self._read(node.children, target, is_nested=True)

    def _name(self, last: Node, node: Node, is_nested: bool) -> str:
        """The field that a label gives here. The After of a Before and After is none."""
        name = node.label.field
        if self._is_epic and name == "objective":
            return "" if any(prose([one]) for _, one in reversed(self._text)) else name
        if self._is_epic and name in (*_PROSE, "type", "blocks"):
            return ""
        is_comparison = key(last.label.word) == "before" and key(node.label.word) == "after"
        return "" if is_comparison or (is_nested and name in _PROSE[1:]) else name

    def _field(self, said: Label, node: Node) -> bool:
        """Accept its values. Returns whether they are all that it says, so that it can leave the text."""
        items = list(_items([node])) or [Said(node.line, "yes" * (said.field == "parallel"))]
        split = [(line, *_split(said.field, text)) for line, text in items]
        is_whole = all(one.text for one in walk(node.children)) and all(is_all for *_, is_all in split)
        is_read = is_whole and key(said.word) == "read"
        doubts = [
            Said(line, f"{said.word!r} names nothing that it can take.")
            for line, named, is_all in split
            if not (named or is_all)
        ]
        for line, named, _ in split:
            for text in named:
                try:
                    self._accept(said.field, Said(line, text))
                except BadPlan as bad:
                    # A step's number or an id can only be a mistake, and so can a lone name after Read.
                    is_meant = is_read or self._is_reference(said, text) or has_placeholder(text)
                    if is_meant or bad.kind is SecretFound:
                        raise
                    doubts.append(Said(line, bad.cause))
        if doubts and said.word and not (self._is_epic and key(said.word) in LOOSE):
            self._warn(*doubts[0])
        return is_whole and not doubts

    def _is_reference(self, said: Label, text: str) -> bool:
        is_sure = key(said.word) == "after" or not (self._part.is_listed or key(said.word) in LOOSE)
        is_named = _TASK.fullmatch(text) or (_STEPS.fullmatch(text) and not self._is_epic)
        return said.field in ("after", "blocks") and is_sure and bool(is_named)

    def _warn(self, line: int, cause: str) -> None:
        self.warnings.append(Said(line, f"This was kept as text: {cause}"))


def apart(node: Node) -> list[Node]:
    """`After: 1 | Priority: 0` is two fields."""
    pieces = _DIVIDER.split(node.text) if node.label.field not in ("", "acceptance", *_PROSE) else []
    if node.level or not pieces[1:] or not all(label(piece).field for piece in pieces):
        return [node]
    *found, last = (plain(node.line, " " * node.indent + piece) for piece in pieces)
    return [*found, replace(last, source=last.source + _gap(node).source, children=node.children)]


def _is_text(node: Node) -> bool:
    return node.ticked is None and not node.label.field


def _gap(node: Node) -> Node:
    """What is left of a block that leaves the text: the blank line after it, if it had one."""
    return Node("text", node.line, node.line, source=["" for last in node.source[-1:] if not last.strip()])


def _held(node: Node) -> list[Node]:
    """The blocks under a label that are its value."""
    held: list[Node] = []
    for child in node.children:
        is_more = child.kind == "item" and child.ticked is None
        is_open = not child.label.field and (node.label.field == "acceptance" or not node.label.value)
        if not (is_listed(node, held, child) if node.level else is_more or is_open):
            break
        held.append(child)
    return held


def _wrapped(node: Node) -> list[Node]:
    """The lines that an item's own text runs on to."""
    lines = takewhile(lambda one: one.kind == "text" and one.is_tight and not one.children, node.children)
    return list(takewhile(lambda one: node.text and not one.label.field, lines))


def _items(nodes: Sequence[Node]) -> Iterator[Said]:
    """One for each list item or line."""
    for node in nodes:
        if node.text:
            yield Said(node.line, " ".join(one.text for one in (node, *_wrapped(node))))
        yield from _items(node.children[len(_wrapped(node)) :])


def _split(name: str, text: str) -> tuple[list[str], bool]:
    """The values in one item of a field, and whether they are all that it says."""
    if not text or (is_nothing(text) and name not in ("after", "priority", "type")):
        return [], bool(text)
    if name == "labels":
        labels = (one.strip().strip("`#\"'") for one in re.split(r"[,;]| (?=[#`])", text.strip("[]")))
        return list(filter(None, labels)), True
    if name not in ("paths", "documents"):
        return [text[4:] if text[:4].lower() in ("[ ] ", "[x] ") else text], True
    found, is_all = _paths(text)
    if name == "documents":
        named = [one.partition("#")[0] for one in found if set(one) & set("./{-0123456789")]
        return named, is_all and named == found
    # `src/{a,b}.py` is two paths, since patterns here have no braces.
    while len(found) < 1_000 and (braces := next(filter(None, map(_BRACES.search, found)), None)):
        path, at = braces.string, found.index(braces.string)
        found[at : at + 1] = [path.replace(braces[0], one, 1) for one in braces[1].split(",")]
    return found, is_all


def _paths(text: str) -> tuple[list[str], bool]:
    """Among other words, only backticks make a path. What a remark names is none."""
    text = unbold(_LINK.sub(r"`\1`", text))
    action, colon, rest = text.partition(": ")
    listed = rest if colon and action.isalpha() else text[1:-1] if text[:1] + text[-1:] == "[]" else text
    found, is_all = [], listed is not rest
    for is_between, run in groupby(_PIECE.finditer(listed), lambda one: one.lastgroup in ("remark", "comma")):
        pieces = list(run)
        are_paths = len(pieces) == 1 or all(one["quoted"] or set(one[0]) & set("/.*") for one in pieces)
        for one in pieces:
            path = (one["quoted"] or re.sub(r"(?<=[^.])\.$", "", one[0]).strip("\"'")).strip()
            if not is_between and (one["quoted"] or are_paths) and "://" not in path and "()" not in path:
                found.append(_LINE_RANGE.sub("", path))
            is_all &= bool(one["comma"]) or found[-1:] == [path]
    return found, is_all
