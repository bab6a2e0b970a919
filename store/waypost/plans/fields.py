"""Reading the labelled fields of a step, or of the plan. What is no field stays as its text."""

import re
from collections.abc import Sequence
from dataclasses import replace

from waypost.plans import values, vocabulary
from waypost.plans.markdown import Node, plain, prose
from waypost.plans.outline import Said
from waypost.plans.parts import Part, Passage
from waypost.plans.vocabulary import Label, key, label

_PROSE = ("prompt", "description", "objective")
_DIVIDER = re.compile(r"(\s[|·•]\s|[;,.]\s)")


def read(part: Part, nodes: Sequence[Node], warnings: list[Said], *, is_step: bool) -> None:
    """Cuts a part's blocks into passages. In a step, every checkbox outside its Prompt is a criterion."""
    nodes = [piece for node in nodes for piece in _apart(node)]
    place, target, opener, is_comparison = 0, "", None, False
    while place < len(nodes):
        node, end = nodes[place], place + 1
        said, field = node.label, node.gives
        if not is_step and field in ("prompt", "description", "type", "blocks"):
            field = None
        if said and key(said.word) in ("before", "after"):
            field, is_comparison = None if is_comparison else field, key(said.word) == "before"
        if opener and (node.level or field or _is_past(opener, nodes[place - 1], node)):
            target, opener = "", None
        if said and field in _PROSE and (is_step or not any(texts(part, is_step=False))):
            target, opener = field, node
            indent = node.children[0].indent if node.kind == "item" and node.children else node.indent
            source = ["", " " * indent + said.value, *[""] * node.has_gap]
            passage = Passage([replace(plain(node.line), source=source)], target)
        elif said and field and field not in _PROSE:
            end = _extent(nodes, place, said)
            passage = _field(said, field, nodes[place:end], warnings, is_step)
        elif is_step and node.ticked is not None and target != "prompt":
            while end < len(nodes) and _is_wrapped(node, nodes[end - 1], nodes[end]):
                end += 1
            own = list(nodes[place:end])
            passage = Passage(own, "acceptance", _items(own), is_text=False)
        else:
            passage = Passage([node], target)
            if said and not field and is_step and vocabulary.misspelt(said.word):
                doubt = f"{said.word!r} is not a field, so it was kept as text. Is it misspelt?"
                warnings.append(Said(node.line, doubt))
        part.passages.append(passage)
        place = end
    if is_step:
        _keep_in_place([one for one in part.passages if one.nodes and one.nodes[0].kind != "rule"])


def texts(part: Part, *, is_step: bool) -> tuple[str, str]:
    """The description and the prompt. In a step, unlabelled text is what to do, unless a Prompt says that."""
    has_prompt = any(one.field == "prompt" and prose(one.nodes) for one in part.passages)
    description: list[Node] = []
    prompt: list[Node] = []
    for one in part.passages:
        is_prompt = one.field == "prompt" or (is_step and not has_prompt and one.field not in _PROSE)
        gap = [plain(0) for node in one.nodes[-1:] if node.has_gap]
        (prompt if is_prompt else description).extend(one.nodes if one.is_text else gap)
    return prose(description), prose(prompt)


def _field(said: Label, field: str, nodes: Sequence[Node], warnings: list[Said], is_step: bool) -> Passage:
    """Its blocks leave the text only if they say nothing but the field."""
    at = nodes[0].line
    first = replace(nodes[0], text=said.value, kind="item", end=nodes[-1].end)
    items = _items([first, *nodes[1:]])
    items = items or [Said(at, "yes")] * (field == "parallel")
    # A plan's Dependencies are as often libraries as tasks.
    is_loose = said.is_loose or (field == "after" and not is_step)
    if is_loose and not all(values.is_reference(item.text, steps=is_step) for item in items):
        words = {key(word).removesuffix("s") for item in items for word in item.text.split()}
        if is_step or any(word in ("step", "task", "phase") or word.isdecimal() for word in words):
            warnings.append(
                Said(at, f"{said.word!r} was kept as text. To order a step, write After inside it.")
            )
        return Passage([*nodes])
    if not items:
        warnings.append(Said(at, f"{said.word!r} has no value or list after it, so it was kept as text."))
        return Passage([*nodes])
    found, is_whole = [], all(node.text for node in nodes)
    for line, text in items:
        named, is_all = values.split(field, text)
        found += [Said(line, one) for one in named]
        is_whole &= is_all
        if not named and not is_all:
            warnings.append(Said(line, f"This names no {field.removesuffix('s')}, so it was kept as text."))
    return Passage([*nodes], field, found, said.word, is_text=not is_whole)


def _extent(nodes: Sequence[Node], place: int, said: Label) -> int:
    """Where a field's value ends: it is what its item holds, or else the list or lines that follow it."""
    opener = held = nodes[place]
    for at in range(place + 1, len(nodes)):
        node, last = nodes[at], nodes[at - 1]
        is_first = last is opener and not said.value
        if node.level or node.kind == "rule" or (node.kind == "text" and node.gives):
            return at
        if node.ticked is not None and said.field != "acceptance" and not is_first:
            return at
        if held.kind == "item" and node.line < held.end:
            is_own = node.kind == "item" or not said.value or said.field == "acceptance"
        elif node.kind == "item":
            # Among criteria, `- Docs: updated` is one of them.
            is_sibling = node.gives in ("after", "paths", "prompt", "acceptance", "priority")
            is_list = node.ticked is not None or not (opener.kind == "item" or said.value)
            is_own, held = node.indent > opener.indent or (is_list and not is_sibling), node
        else:
            is_next = last.kind in ("text", "code") and not last.has_gap and not said.value
            is_own = node.kind == "text" and (is_first or is_next or _is_wrapped(opener, last, node))
        if not is_own and not (node.kind == "code" and node.indent > opener.indent and not said.value):
            return at
    return len(nodes)


def _items(nodes: Sequence[Node]) -> list[Said]:
    """One for each list item or line, with an item's wrapped lines joined."""
    items: list[Said] = []
    first = nodes[0]
    for last, node in zip([first, *nodes], nodes, strict=False):
        if items and first.text and _is_wrapped(first, last, node):
            items[-1] = Said(items[-1].line, f"{items[-1].text} {node.text}")
        elif node.text:
            items.append(Said(node.line, node.text))
            first = node
    return items


def _is_wrapped(item: Node, last: Node, node: Node) -> bool:
    is_held = item.kind == "item" and node.line < item.end
    is_held |= item.gives == "acceptance" and node.indent > item.indent and not item.level
    return is_held and node.kind == "text" and not (last.has_gap or node.gives or node.text.startswith("##"))


def _is_past(opener: Node, last: Node, node: Node) -> bool:
    """Whether the text that a label opened has ended. A goal on its own line is one paragraph."""
    if opener.kind == "item":
        return node.line >= opener.end and node.kind != "code"
    return last.has_gap and opener.gives == "objective" and bool(opener.label and opener.label.value)


def _keep_in_place(passages: Sequence[Passage]) -> None:
    """A field stays in the text too where taking it out would part blocks from their heading or item."""
    boxes = [at for at, one in enumerate(passages) if one.nodes[0].ticked is not None and one.values]
    are_headings = any(not one.field for one in passages[boxes[0] : boxes[-1]]) if boxes else False
    held_until = 0
    for one, following in zip(passages, [*passages[1:], None], strict=False):
        node = one.nodes[0]
        if one.values and node.ticked is not None:
            has_more = following and not following.field and following.nodes[0].line < node.end
            are_headings |= bool(has_more or node.name.word == "step")
        one.is_text |= node.line < held_until and not node.level
        if node.level or (node.kind == "item" and not one.field):
            held_until = node.end * one.is_text if node.level else max(held_until, node.end)
    for at in boxes:
        passages[at].is_text |= are_headings


def _apart(node: Node) -> list[Node]:
    """`After: 1 | Priority: 0` is two fields."""
    if node.level or node.gives in (None, "acceptance", *_PROSE):
        return [node]
    start, *rest = _DIVIDER.split(node.text)
    pieces = [start]
    for divider, piece in zip(rest[::2], rest[1::2], strict=True):
        if (said := label(piece)) and said.field and said.value and len(pieces) < len(vocabulary.FIELDS):
            pieces.append(piece)
        else:
            pieces[-1] += divider + piece
    apart = [plain(node.line, " " * node.indent + piece) for piece in pieces]
    apart[-1].source += [""] * node.has_gap
    return apart if pieces[1:] else [node]
